package foreign

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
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
// Once that fails every object is absent, and err says why.
type objects struct {
	reader *git.Objects
	err    error
	trees  map[string]tree
}

// tree gives the ids of a folder's entries by name. A subfolder's name ends in a slash.
type tree map[string]string

func openObjects(ctx context.Context, repo git.Repo) (*objects, error) {
	reader := repo.LocalObjects(ctx, maxObject)
	if err := reader.Start(); err != nil {
		return nil, fmt.Errorf("start git cat-file: %w", err)
	}
	return &objects{reader: reader, trees: map[string]tree{}}, nil
}

func (o *objects) close() { o.reader.Close() }

// read returns the content of an object, named in any way that git knows.
func (o *objects) read(name string) ([]byte, error) {
	if o.err != nil {
		return nil, errAbsent
	}
	content, err := o.reader.Read(name)
	switch {
	case err == nil:
		return content, nil
	case errors.Is(err, git.ErrTooLarge):
		return nil, errTooLarge
	case !errors.Is(err, git.ErrMissing):
		o.err = fmt.Errorf("read other tools' history: %w", err)
	}
	return nil, errAbsent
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
