package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"annals/internal/problem"
)

// Output runs git in the work tree and returns what it printed. A non-zero
// exit is an error that holds git's own message.
func (r Repo) Output(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.Root
	cmd.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	cmd.Stdin = stdin
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, problem.Unavailable("no_git", "git is not on the PATH").WithHint("install git")
	case err != nil:
		return out, fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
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
