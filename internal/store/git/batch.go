package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
)

var (
	// ErrMissing says that the repository lacks an object.
	ErrMissing = errors.New("no such object")
	// ErrTooLarge says that an object was passed over for its size.
	ErrTooLarge = errors.New("too large")
)

// Objects reads object after object from one git process, which it starts when first asked.
type Objects struct {
	command func() *exec.Cmd
	limit   int // bytes, or 0 for none

	cmd     *exec.Cmd
	request io.WriteCloser
	reply   *bufio.Reader
	stderr  bytes.Buffer
}

// Objects returns a reader of the repository's objects. The caller closes it.
func (r Repo) Objects(ctx context.Context) *Objects {
	return &Objects{command: func() *exec.Cmd { return r.Command(ctx, "cat-file", "--batch=%(objectsize)") }}
}

// LocalObjects is Objects for what is not worth a wait: it fetches nothing
// that a partial clone lacks, and holds no object of more than limit bytes.
func (r Repo) LocalObjects(ctx context.Context, limit int) *Objects {
	online := r.Objects(ctx).command
	return &Objects{command: func() *exec.Cmd { return Offline(online()) }, limit: limit}
}

// Offline keeps what Command returned from fetching what a partial clone lacks.
func Offline(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=") // the second is for a git too old for the first
	return cmd
}

// Read returns the content of an object, named in any way that git knows.
func (o *Objects) Read(name string) ([]byte, error) {
	if name == "" || strings.ContainsAny(name, "\r\n\x00") {
		return nil, fmt.Errorf("read %q from git: %w", name, ErrMissing)
	}
	content, err := o.read(name)
	if err != nil {
		return nil, fmt.Errorf("read %s from git: %w", name, err)
	}
	return content, nil
}

func (o *Objects) read(name string) ([]byte, error) {
	if err := o.Start(); err != nil {
		return nil, err
	}
	if _, err := io.WriteString(o.request, name+"\n"); err != nil {
		return nil, err
	}
	head, err := o.reply.ReadString('\n')
	if err != nil {
		// Some versions of git exit when they cannot fetch an object. The next read starts another.
		o.Close()
		if strings.Contains(o.stderr.String(), "promisor remote") && o.limit > 0 {
			return nil, ErrMissing
		}
		return nil, fmt.Errorf("%w: %s", err, bytes.TrimSpace(o.stderr.Bytes()))
	}
	size, err := strconv.Atoi(strings.TrimSpace(head))
	if err != nil {
		return nil, ErrMissing
	}
	if o.limit > 0 && size > o.limit {
		_, err = o.reply.Discard(size + 1)
		return nil, cmp.Or(err, ErrTooLarge)
	}
	content := make([]byte, size+1) // a newline follows
	_, err = io.ReadFull(o.reply, content)
	return content[:size], err
}

// Start starts the process, unless that has been done. Read does so too.
func (o *Objects) Start() (err error) {
	if o.reply != nil {
		return nil
	}
	o.stderr.Reset()
	o.cmd = o.command()
	o.cmd.Stderr = &o.stderr
	if o.request, err = o.cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := o.cmd.StdoutPipe()
	if err == nil {
		err = o.cmd.Start()
	}
	if err == nil {
		o.reply = bufio.NewReaderSize(out, 64<<10)
	}
	return err
}

// Close ends the process.
func (o *Objects) Close() {
	if o.reply != nil {
		_, _ = o.request.Close(), o.cmd.Wait() // all that was read is sound, however it ends
		o.reply = nil
	}
}

// IDs returns the id of the object that each name means, or "" for one that means none.
func (r Repo) IDs(ctx context.Context, names []string) ([]string, error) {
	var request strings.Builder
	for _, name := range names {
		if !strings.ContainsAny(name, "\r\n") {
			request.WriteString(name)
		}
		request.WriteByte('\n')
	}
	out, err := r.Output(ctx, strings.NewReader(request.String()), "cat-file", "--buffer", "--batch-check=%(objectname)")
	ids := make([]string, len(names))
	for i, line := range strings.SplitN(string(out), "\n", len(names)) {
		if id := strings.TrimSpace(line); IsID(id) {
			ids[i] = id
		}
	}
	return ids, err
}
