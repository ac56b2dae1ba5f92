package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/problem"
)

// The exit codes that the story expects of a command.
const (
	succeeds = 0
	fails    = 1
)

// stage is where the story is played. It keeps the first error, and does
// nothing after it, so that the story reads as a story.
type stage struct {
	ctx          context.Context
	dir          string
	env          []string
	self, python string
	err          error
}

// as returns the environment of a person's or an agent's shell.
func (s *stage) as(marks ...string) []string { return slices.Concat(s.env, marks) }

// do runs an action, unless an earlier one has failed.
func (s *stage) do(action func() error) {
	if s.err == nil {
		s.err = action()
	}
}

// run runs a program and returns what it printed. Any exit code but the wanted one ends the story.
func (s *stage) run(env []string, stdin []byte, want int, argv ...string) (stdout, stderr string) {
	s.do(func() error {
		var out, notes bytes.Buffer
		cmd := exec.CommandContext(s.ctx, argv[0], argv[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.dir, env, bytes.NewReader(stdin), &out, &notes
		err := cmd.Run()
		stdout, stderr = out.String(), notes.String()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			return fmt.Errorf("run %s: %w", argv[0], err)
		}
		if got := cmd.ProcessState.ExitCode(); got != want {
			return problem.Unavailable("demo_failed", "`%s %s` exited with %d, where the story needs %d: %s",
				filepath.Base(argv[0]), strings.Join(argv[1:], " "), got, want, strings.TrimSpace(stdout+stderr)).
				WithHint("please report this, with the versions of git and Python")
		}
		return nil
	})
	return stdout, stderr
}

func (s *stage) git(args ...string) {
	s.run(s.env, nil, succeeds, append([]string{"git"}, args...)...)
}

func (s *stage) commit(author, subject, body string) {
	s.git("add", "--all")
	s.git("commit", "--quiet", "--author", author, "--message", subject, "--message", body)
}

// annals runs a command as a person would.
func (s *stage) annals(want int, args ...string) (stdout string) {
	stdout, _ = s.run(s.env, nil, want, append([]string{s.self}, args...)...)
	return stdout
}

// item runs a command that answers with an item, and returns its id.
func (s *stage) item(args ...string) string {
	var answer struct{ ID string }
	out := s.annals(succeeds, append(args, "--json")...)
	s.do(func() error { return json.Unmarshal([]byte(out), &answer) })
	return answer.ID
}

// tests returns the command that runs the shop's tests, as one would type it.
func (s *stage) tests() []string { return []string{filepath.Base(s.python), "-m", "unittest", "-v"} }

func (s *stage) write(name, content string) {
	s.do(func() error { return os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o644) })
}

func (s *stage) replace(name, old, replacement string) {
	s.do(func() error {
		path := filepath.Join(s.dir, name)
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if !bytes.Contains(content, []byte(old)) {
			return fmt.Errorf("%s does not hold %q", name, old)
		}
		return os.WriteFile(path, bytes.Replace(content, []byte(old), []byte(replacement), 1), 0o644)
	})
}

// furnish copies the shop's first files in.
func (s *stage) furnish() {
	s.do(func() error {
		files, err := fs.Sub(shop, "shop")
		if err != nil {
			return err
		}
		return os.CopyFS(s.dir, files)
	})
}
