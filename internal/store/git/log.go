package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"annals/internal/store/redact"
)

// Commit is a commit as Log reads it. Its message is redacted, since it is read to be shown to people and models.
type Commit struct {
	ID, Author, Message string
	Parents             int
	ParentIDs           []string
	Time                time.Time // the author's
	Files               []FileShift
}

// FileShift is how a commit changed a file. Was is its earlier name, if renames were asked for and it had one.
type FileShift struct {
	Path, Was string
	Shift
}

// Subject returns the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// LogFormat makes git log print what ParseCommit reads, whatever the user's settings.
func LogFormat() []string {
	return []string{"--format=%x01%H %at %P%n%aN%n%B%x00", "--no-show-signature", "--no-notes", "--no-color", "--no-ext-diff", "--no-textconv", "--encoding=UTF-8"}
}

// ParseCommit reads what LogFormat prints between its first byte and its last.
func ParseCommit(record string) (c Commit, ok bool) {
	head, rest, _ := strings.Cut(record, "\n")
	words := strings.Fields(head)
	if len(words) < 2 || !IsID(words[0]) {
		return c, false
	}
	seconds, _ := strconv.ParseInt(words[1], 10, 64)
	author, message, _ := strings.Cut(strings.ToValidUTF8(rest, "\uFFFD"), "\n")
	message = redact.New().Secrets(strings.TrimSpace(message))
	return Commit{ID: words[0], Time: time.Unix(seconds, 0).UTC(), Parents: len(words) - 2, ParentIDs: words[2:], Author: author, Message: message}, true
}

// LogOptions says which commits Log reads.
type LogOptions struct {
	Args  []string // for git log; none of it may be a user's text
	Stdin io.Reader
	Files bool
}

// Log calls visit with each commit as git prints it, in memory that does not grow with their number.
func (r Repo) Log(ctx context.Context, o LogOptions, visit func(Commit) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	args := append([]string{"log", "-z"}, LogFormat()...)
	if o.Files {
		args = append(args, "--raw", "--root", "--no-abbrev", "--no-renames", "--no-relative")
	}
	var stderr bytes.Buffer
	cmd := r.Command(ctx, append(args, o.Args...)...)
	cmd.Stdin, cmd.Stderr = o.Stdin, &stderr
	cmd.Env = append(cmd.Env, "GIT_FLUSH=0") // or it writes to the pipe once for every commit
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("git log: %w", err)
	}
	if err = readLog(bufio.NewReaderSize(out, 256<<10), visit); err != nil {
		stop()
	}
	if waitErr := cmd.Wait(); err == nil && waitErr != nil {
		err = failure(cmd, waitErr, stderr.String())
	}
	return err
}

func readLog(r *bufio.Reader, visit func(Commit) error) error {
	next := func() string {
		field, _ := r.ReadString(0) // an error comes again at the next turn of the loop
		return strings.TrimSuffix(field, "\x00")
	}
	var c Commit
	for {
		_, err := r.Peek(1)
		field := strings.TrimLeft(next(), "\n")
		commitEnded := errors.Is(err, io.EOF) || strings.HasPrefix(field, "\x01")
		if c.ID != "" && commitEnded {
			if err := visit(c); err != nil {
				return err
			}
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case strings.HasPrefix(field, "\x01"):
			c, _ = ParseCommit(field[1:])
		case strings.HasPrefix(field, ":"):
			meta := strings.Fields(field) // two modes, two blobs and a status
			f := FileShift{Path: next()}
			if len(meta) < 5 {
				continue
			}
			f.Shift = Shift{From: blobOrNone(meta[2]), To: blobOrNone(meta[3])}
			if meta[4][0] == 'R' || meta[4][0] == 'C' {
				f.Was, f.Path = f.Path, next()
			}
			c.Files = append(c.Files, f)
		}
	}
}

// Commits reads commits by their whole ids, with the files that they changed.
func (r Repo) Commits(ctx context.Context, ids []string) (map[string]Commit, error) {
	commits := map[string]Commit{}
	// git reads options from its input too.
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !IsID(id) })
	if len(ids) == 0 {
		return commits, nil
	}
	o := LogOptions{Args: []string{"--no-walk", "--stdin"}, Stdin: strings.NewReader(strings.Join(ids, "\n") + "\n"), Files: true}
	return commits, r.Log(ctx, o, func(c Commit) error {
		commits[c.ID] = c
		return nil
	})
}

// IsAncestor reports whether one commit is another, or in its history.
func (r Repo) IsAncestor(ctx context.Context, older, newer string) bool {
	_, err := r.Output(ctx, nil, "merge-base", "--is-ancestor", "--end-of-options", older, newer)
	return err == nil
}
