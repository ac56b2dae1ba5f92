package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/store/project"
	"annals/internal/text/charset"
)

// file is a settings file, which need not exist.
type file struct {
	path    string
	content []byte // without the byte order mark; nil if there is no file
	marked  bool
}

// resolve follows the symlinks on the way to name, and refuses any that lead out of the work tree at root.
func resolve(root, name string) (string, error) {
	found, missing := filepath.Join(root, name), ""
	for found != root && !exists(found) {
		found, missing = filepath.Dir(found), filepath.Join(filepath.Base(found), missing)
	}
	target, err := filepath.EvalSymlinks(found)
	if err != nil {
		return "", fmt.Errorf("it is behind a symlink that cannot be followed: %w", err)
	}
	path, err := filepath.Rel(root, filepath.Join(target, missing))
	if err != nil || !filepath.IsLocal(path) || strings.HasPrefix(strings.ToLower(filepath.ToSlash(path)), ".git/") {
		return "", fmt.Errorf("a symlink leads out of the repository's files, to %s", target)
	}
	return filepath.ToSlash(path), nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// maxUserBytes is the size of the largest of the user's own files that is read. Claude Code keeps a history in one.
const maxUserBytes = 64 << 20

// load reads a file in the repository at root, or with no root, one of the user's own.
func load(root, path string) (file, error) {
	limit := int64(project.MaxSettingsBytes)
	if root == "" {
		limit = maxUserBytes
	}
	stored, err := project.ReadFile(filepath.Join(root, path), limit)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{path: path}, nil
	case err != nil:
		return file{}, err
	}
	// The JSON parser recurses without a bound of its own, and anyone may have written a repository's file.
	const mostBrackets = 10_000
	if root != "" && bytes.Count(stored, []byte("["))+bytes.Count(stored, []byte("{")) > mostBrackets {
		return file{}, fmt.Errorf("it has more than %d objects and lists", mostBrackets)
	}
	return decode(path, stored)
}

func decode(path string, stored []byte) (file, error) {
	if bytes.IndexByte(stored, 0) >= 0 {
		return file{}, errors.New("it is not UTF-8 text, and may have been saved as UTF-16")
	}
	content, marked := bytes.CutPrefix(stored, []byte(charset.Mark))
	return file{path, content, marked}, nil
}

func (f file) encode() []byte {
	if f.marked && f.content != nil {
		return slices.Concat([]byte(charset.Mark), f.content)
	}
	return f.content
}

// lineEnd returns the line end that content uses.
func lineEnd(content []byte) string {
	if bytes.Contains(content, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// cutLineEnd returns text without its final line end, and whether it had one.
func cutLineEnd(text string) (string, bool) {
	if rest, found := strings.CutSuffix(text, "\r\n"); found {
		return rest, true
	}
	return strings.CutSuffix(text, "\n")
}
