package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
)

// ErrMissing says that the repository lacks an object.
var ErrMissing = errors.New("no such object")

// Objects reads object after object from one git process, which it starts when first asked.
type Objects struct {
	cmd     *exec.Cmd
	request io.WriteCloser
	reply   *bufio.Reader
}

// Objects returns a reader of the repository's objects. The caller closes it.
func (r Repo) Objects(ctx context.Context) *Objects {
	return &Objects{cmd: r.Command(ctx, "cat-file", "--batch=%(objectsize)")}
}

// Read returns the content of an object, named in any way that git knows.
func (o *Objects) Read(name string) ([]byte, error) {
	if strings.ContainsAny(name, "\r\n") {
		return nil, fmt.Errorf("read %q from git: %w", name, ErrMissing)
	}
	content, err := o.read(name)
	if err != nil {
		return nil, fmt.Errorf("read %s from git: %w", name, err)
	}
	return content, nil
}

func (o *Objects) read(name string) ([]byte, error) {
	if err := o.start(); err != nil {
		return nil, err
	}
	if _, err := io.WriteString(o.request, name+"\n"); err != nil {
		return nil, err
	}
	head, err := o.reply.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(strings.TrimSpace(head))
	if err != nil {
		return nil, ErrMissing
	}
	content := make([]byte, size+1) // a newline follows
	_, err = io.ReadFull(o.reply, content)
	return content[:size], err
}

func (o *Objects) start() (err error) {
	if o.reply != nil {
		return nil
	}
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
