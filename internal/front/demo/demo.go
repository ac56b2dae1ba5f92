// Package demo builds a scratch repository by playing a scripted story through
// the real hooks, git, a test runner and the gate. Only what the people and
// agents say and type is scripted: all that Annals shows, it recorded itself.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"annals/internal/problem"
)

// File is the source file that the story is about.
const File = "refund.py"

// shop is the repository as it stands before the story.
//
//go:embed shop
var shop embed.FS

// Demo is a repository in which the story has been played.
type Demo struct {
	// Dir is the repository's root.
	Dir string
	// Env is the environment that it was built in, which has a home of its own
	// and none of the user's git configuration, agent settings or keys.
	Env []string

	scratch string
}

// Build plays the story in dir, which must be absent or empty, and names each
// chapter to progress. With no dir it takes a temporary one, which Close
// removes. After an error nothing that it wrote is left.
func Build(ctx context.Context, dir string, progress func(string)) (_ *Demo, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find this program: %w", err)
	}
	if _, err := exec.LookPath("git"); err != nil {
		return nil, problem.Unavailable("no_git", "the demo needs git, which is not on the PATH").WithHint("install git")
	}
	python, err := findPython(ctx)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "annals-demo-")
	if err != nil {
		return nil, fmt.Errorf("make a scratch folder: %w", err)
	}
	d := &Demo{Dir: dir, Env: environment(scratch, python), scratch: scratch}
	if dir == "" {
		d.Dir = filepath.Join(scratch, "shop")
	}
	undo, err := claim(d.Dir)
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	s := &stage{ctx: ctx, dir: d.Dir, env: d.Env, self: self, python: python}
	if err := s.play(progress); err != nil {
		return nil, errors.Join(err, undo(), d.Close())
	}
	return d, nil
}

// Close removes the scratch home, and the repository unless the caller chose its place.
func (d *Demo) Close() error { return os.RemoveAll(d.scratch) }

// Enter replaces this process's environment with Env, so that serving the
// repository can neither read nor write the user's own settings.
func (d *Demo) Enter() error {
	os.Clearenv()
	for _, entry := range d.Env {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("set %s: %w", name, err)
		}
	}
	return nil
}

// claim makes sure that dir is an empty folder, and returns what puts it back as it was.
func claim(dir string) (undo func() error, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(dir, 0o755); err == nil {
			return func() error { return os.RemoveAll(dir) }, nil
		}
	}
	if err != nil {
		return nil, problem.Invalid("bad_dir", "%w", err).WithHint("give --dir a new or empty folder")
	}
	if len(entries) > 0 {
		return nil, problem.Invalid("dir_not_empty", "%s is not empty", dir).
			WithHint("give --dir a new or empty folder; to see an earlier demo again, run `annals serve` in it")
	}
	return func() error {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
		return err
	}, nil
}

// findPython returns the path of a Python that can run the story's tests. It
// asks the interpreter where it is, since a version manager's shim may not
// work under another home.
func findPython(ctx context.Context) (string, error) {
	for _, name := range []string{"python3", "python", "py"} {
		cmd := exec.CommandContext(ctx, name, "-I", "-c", "import dataclasses, sys; print(sys.executable)")
		if out, err := cmd.Output(); err == nil && filepath.IsAbs(string(out)) {
			return strings.TrimSpace(string(out)), nil
		}
	}
	return "", problem.Unavailable("no_python", "the demo runs real tests, and found no Python 3.7 or later to run them with").
		WithHint("put python3 on the PATH; nothing else in Annals needs it")
}

func environment(home, python string) []string {
	env := []string{
		"HOME=" + home, "USERPROFILE=" + home, "APPDATA=" + home,
		"PATH=" + filepath.Dir(python) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1",
		// Python would take its cached code for an edit of the same size in the same second.
		"PYTHONDONTWRITEBYTECODE=1",
	}
	for _, name := range []string{"TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TZ", "GOCOVERDIR", "GORACE"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
