package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/problem"
	"annals/internal/text"
)

// Bare returns the bare repository in dir.
func Bare(dir string) Repo { return Repo{GitDir: dir, CommonDir: dir} }

// Command returns git, ready to run in the repository.
func (r Repo) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = r.Root, append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	if r.Root == "" { // bare, so nothing that points at the user's repository may reach it
		cmd.Env = append(slices.DeleteFunc(cmd.Env, func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return slices.Contains([]string{"GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"}, name)
		}), "GIT_DIR="+r.GitDir)
	}
	return cmd
}

// Output runs git in the work tree and returns what it printed. A non-zero
// exit is an error that holds git's own message.
func (r Repo) Output(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	cmd := r.Command(ctx, args...)
	cmd.Stdin = stdin
	return Run(cmd)
}

// Run runs what Command returned, as Output does.
func Run(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, problem.Unavailable("no_git", "git is not on the PATH").WithHint("install git")
	case err != nil:
		return out, failure(cmd, err, stderr.String())
	}
	return out, nil
}

// DubiousOwnership is the code of the error for a repository that git refuses because it is another user's.
const DubiousOwnership = "dubious_ownership"

// failure describes a run of git that failed, given what it said.
func failure(cmd *exec.Cmd, err error, said string) error {
	if !strings.Contains(said, "dubious ownership") {
		return fmt.Errorf("git %s: %w: %s", cmd.Args[1], err, strings.TrimSpace(said))
	}
	trust := text.ShellJoin("git", "config", "--global", "--add", "safe.directory", filepath.ToSlash(cmd.Dir))
	return problem.Unavailable(DubiousOwnership, "git refuses %s for its dubious ownership: it belongs to another user", cmd.Dir).
		WithHint("if you trust that user, run `%s`", trust)
}

// CheckOwnership returns the error DubiousOwnership if git refuses the repository for that reason.
// Much is read without git, or passed over if git fails, so the refusal may otherwise show as something else.
func (r Repo) CheckOwnership(ctx context.Context) error {
	if !mayBeAnothers(r.Root) && !mayBeAnothers(r.GitDir) {
		return nil
	}
	_, err := r.Output(ctx, nil, "rev-parse", "--git-dir")
	if err != nil && problem.From(err).Code == DubiousOwnership {
		return err
	}
	return nil
}

// Lines runs git and returns the non-empty lines that it printed.
func (r Repo) Lines(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Output(ctx, nil, args...)
	return split(out, '\n'), err
}

// Fields runs git, which must have been given -z, and returns the records that it printed.
func (r Repo) Fields(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Output(ctx, nil, args...)
	return split(out, 0), err
}

// Value runs git for a one-line answer, and returns "" if there is none.
func (r Repo) Value(ctx context.Context, args ...string) string {
	out, err := r.Output(ctx, nil, args...)
	if err != nil {
		return ""
	}
	return string(bytes.TrimSpace(out))
}

func split(out []byte, sep rune) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == sep })
}
