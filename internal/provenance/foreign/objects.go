package foreign

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"annals/internal/store/git"
)

// maxObject is the most that is read of one object, or of one transcript, in bytes.
const maxObject = 64 << 20

var (
	errAbsent   = errors.New("not in this clone")
	errTooLarge = fmt.Errorf("larger than %d MB", maxObject>>20)
)

// objects reads any number of git objects through one process.
// Once that fails every object is absent, and close says why.
type objects struct {
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
	err   error
	trees map[string]tree
}

// tree gives the ids of a folder's entries by name. A subfolder's name ends in a slash.
type tree map[string]string

// offline keeps git from fetching what a partial clone lacks.
func offline(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	return cmd
}

func openObjects(ctx context.Context, repo git.Repo) (*objects, error) {
	cmd := offline(repo.Command(ctx, "cat-file", "--batch=%(objectname) %(objectsize)"))
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		return nil, fmt.Errorf("start git cat-file: %w", err)
	}
	return &objects{cmd: cmd, in: in, out: bufio.NewReader(out), trees: map[string]tree{}}, nil
}

func (o *objects) close() error {
	_ = o.in.Close() // Wait tells what matters
	if err := cmp.Or(o.cmd.Wait(), o.err); err != nil {
		return fmt.Errorf("read other tools' history: git cat-file: %w", err)
	}
	return nil
}

// read returns the content of an object, named in any way that git knows.
func (o *objects) read(name string) ([]byte, error) {
	if o.err != nil || name == "" || strings.ContainsAny(name, "\n\r\x00") {
		return nil, errAbsent
	}
	var header string
	if _, o.err = io.WriteString(o.in, name+"\n"); o.err == nil {
		header, o.err = o.out.ReadString('\n')
	}
	_, field, _ := strings.Cut(strings.TrimSpace(header), " ")
	size, err := strconv.Atoi(field)
	switch {
	case err != nil:
		return nil, errAbsent
	case size > maxObject:
		_, o.err = o.out.Discard(size + 1)
		return nil, errTooLarge
	}
	content := make([]byte, size+1) // a newline follows
	if _, o.err = io.ReadFull(o.out, content); o.err != nil {
		return nil, errAbsent
	}
	return content[:size], nil
}

// tree returns the folder with an id, or the top folder of a commit. It is empty if there is none.
func (o *objects) tree(id string) tree {
	if t, ok := o.trees[id]; ok || id == "" {
		return t
	}
	t, idSize := tree{}, len(id)/2
	raw, _ := o.read(id + "^{tree}")
	for {
		head, rest, _ := bytes.Cut(raw, []byte{0})
		if len(rest) < idSize {
			break
		}
		mode, name, _ := strings.Cut(string(head), " ")
		if mode == "40000" {
			name += "/"
		}
		t[name], raw = hex.EncodeToString(rest[:idSize]), rest[idSize:]
	}
	o.trees[id] = t
	return t
}

// firstNote returns the id of a commit's note under the first of the tips that has one, or "".
func (o *objects) firstNote(tips []string, commit string) string {
	for _, tip := range tips {
		// Git nests notes deeper as their number grows.
		for t, rest := o.tree(tip), commit; len(t) > 0 && len(rest) > 2; t, rest = o.tree(t[rest[:2]+"/"]), rest[2:] {
			if id := t[rest]; id != "" {
				return id
			}
		}
	}
	return ""
}

// file returns the text of a version with LF for its line ends, or "" if there is none.
func (o *objects) file(v Version) string {
	if v.Commit == "" || v.Path == "" {
		return "" // git would answer with the index's file, or with a folder
	}
	content, _ := o.read(v.Commit + ":" + v.Path)
	return withLF(string(content))
}

func withLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// splitLines returns the lines of s without their ends.
func splitLines(s string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(s, "\n"), "\n")
}
