// Package testenv gives tests real git repositories in scratch folders, cut off
// from the machine's own home, git configuration and agents.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Env returns a clean environment whose home is the given folder.
func Env(home string) []string {
	env := []string{
		"HOME=" + home, "USERPROFILE=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=4",
	}
	for i, setting := range [][2]string{
		{"user.name", "Dev"}, {"user.email", "dev@example.com"}, {"init.defaultBranch", "main"}, {"gc.auto", "0"},
	} {
		n := string(rune('0' + i))
		env = append(env, "GIT_CONFIG_KEY_"+n+"="+setting[0], "GIT_CONFIG_VALUE_"+n+"="+setting[1])
	}
	for _, name := range []string{"TMPDIR", "SYSTEMROOT", "GOCOVERDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Main runs a package's tests with the process's environment replaced by Env. Call it from TestMain.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "annals-home-")
	if err != nil {
		panic(err)
	}
	env := Env(home)
	os.Clearenv()
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	defer os.RemoveAll(home)
	m.Run()
}

// Dir returns a new scratch folder, named without symlinks as git names it.
func Dir(tb testing.TB) string {
	tb.Helper()
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}

// Repo returns a new repository with no commits. The arguments go to git init.
func Repo(tb testing.TB, args ...string) string {
	tb.Helper()
	dir := Dir(tb)
	Git(tb, dir, append([]string{"init", "--quiet"}, args...)...)
	return dir
}

// Git runs git in dir and returns its trimmed output. The test fails if git does.
func Git(tb testing.TB, dir string, args ...string) string {
	tb.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = dir, Env(dir)
	out, err := cmd.CombinedOutput()
	if err != nil {
		tb.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Commit commits everything in dir's work tree.
func Commit(tb testing.TB, dir, message string) {
	tb.Helper()
	Git(tb, dir, "add", "--all")
	Git(tb, dir, "commit", "--quiet", "--allow-empty", "--message", message)
}

// Write writes a file below dir, creating folders as needed.
func Write(tb testing.TB, dir, name, content string) {
	tb.Helper()
	path := filepath.Join(dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		tb.Fatal(err)
	}
}

// started is the folder of the package under test, read before any test leaves it.
var started, _ = os.Getwd()

// Module returns the folder of this module's source.
func Module() string {
	dir := started
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// SharedData returns the path of a public data set that lies beside the
// checkout, in ../shared/data. The test is skipped if it is not there.
func SharedData(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(Module(), "..", "shared", "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("../shared/data/%s is not beside the checkout", name)
	}
	return path
}
