package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"annals/internal/memory/record"
	"annals/internal/testenv"
)

var (
	// program is the path of the annals command, which is a copy of the test binary.
	program string
	// passedOn is what commands get beyond a clean environment.
	passedOn []string
)

func TestMain(m *testing.M) {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "annals" {
		main()
	}
	bin, err := os.MkdirTemp("", "annals-bin-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	if err := install(bin); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

// install puts the annals command in bin, where any user may run it, and bin on the PATH.
func install(bin string) error {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		return err
	}
	passedOn = []string{"GOCACHE=" + strings.TrimSpace(string(cache)), "GOPROXY=off", "GOTOOLCHAIN=local", "GORACE=atexit_sleep_ms=0"}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	if program = filepath.Join(bin, "annals"); runtime.GOOS == "windows" {
		program += ".exe"
	}
	return errors.Join(os.WriteFile(program, binary, 0o755), os.Chmod(bin, 0o755),
		os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")))
}

// command returns annals, ready to run in dir with a clean environment.
func command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(testenv.Env(os.Getenv("HOME")), passedOn...)
	return cmd
}

// answer runs a command with --json, and returns its decoded answer and exit code.
func answer(t *testing.T, cmd *exec.Cmd) (any, int) {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Args, cmd.Stderr = append([]string{cmd.Args[0], "--json"}, cmd.Args[1:]...), &stderr
	out, err := cmd.Output()
	var v any
	if bad := json.Unmarshal(out, &v); bad != nil {
		t.Fatalf("%v: %v, and no JSON: %s%s", cmd.Args, err, out, &stderr)
	}
	return v, cmd.ProcessState.ExitCode()
}

// annals runs a command that must succeed, and returns its answer.
func annals(t *testing.T, dir string, args ...string) any {
	t.Helper()
	v, exit := answer(t, command(dir, args...))
	if exit != 0 {
		t.Fatalf("annals %v: exit %d: %v", args, exit, v)
	}
	return v
}

// initialized returns a new repository in which init has been run.
func initialized(t *testing.T) string {
	t.Helper()
	dir := testenv.Repo(t)
	annals(t, dir, "init")
	return dir
}

// addArgs returns the arguments that add a record. Each required field that
// flags do not give is "NAME of TITLE".
func addArgs(typ, title string, flags ...string) []string {
	args := append([]string{"add", typ, "--title", title}, flags...)
	for _, name := range record.Required(typ) {
		value := name + " of " + title
		if name == "status" {
			value = "current"
		}
		if !strings.Contains("\x00"+strings.Join(flags, "\x00"), "\x00"+name+"=") {
			args = append(args, "--field", name+"="+value)
		}
	}
	return args
}

// at returns the value at a dotted path in decoded JSON, as text. A number
// indexes a list, len is its length, and whatever is not there is "absent".
func at(v any, path string) string {
	for step := range strings.SplitSeq(path, ".") {
		found := false
		switch node := v.(type) {
		case map[string]any:
			v, found = node[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(node) {
				v, found = node[i], true
			} else if step == "len" {
				v, found = len(node), true
			}
		}
		if !found {
			return "absent"
		}
	}
	if s, ok := v.(string); ok {
		return s
	}
	text, _ := json.Marshal(v) // it came from JSON
	return string(text)
}

func expect(t *testing.T, v any, path string, want any) {
	t.Helper()
	if got := at(v, path); got != fmt.Sprint(want) {
		t.Errorf("%s is %s, want %v, in %v", path, got, want, v)
	}
}
