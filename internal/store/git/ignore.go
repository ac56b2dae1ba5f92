package git

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// maxProbedIndex is the size up to which reading git's index is cheaper than starting git.
const maxProbedIndex = 4 << 20

// IgnoredUntracked reports whether git passes over path: it is ignored, and not
// tracked in spite of that. For most tracked files it starts no process.
func (r Repo) IgnoredUntracked(ctx context.Context, path string) bool {
	if r.ListedInIndex(path) {
		return false
	}
	// Only exit code 1 says that it is not ignored. If git cannot tell, a private file must not be taken for a public one.
	_, err := r.Output(ctx, nil, "check-ignore", "--quiet", "--no-index", "--", "./"+path)
	exit, ok := errors.AsType[*exec.ExitError](err)
	return !ok || exit.ExitCode() != 1
}

// ListedInIndex starts no process. It looks for an entry of the index: the path's length in its
// flags, the path, and a NUL. It misses paths that a newer index abbreviates.
func (r Repo) ListedInIndex(path string) bool {
	f, err := os.Open(filepath.Join(r.GitDir, "index"))
	if err != nil {
		return false
	}
	defer f.Close()
	entry := append(append(binary.BigEndian.AppendUint16(nil, uint16(len(path))), path...), 0)
	window := make([]byte, 32<<10+len(entry))
	for at := int64(0); at < maxProbedIndex; at += int64(len(window) - len(entry)) {
		n, err := f.ReadAt(window, at)
		// The search is far quicker from the path than from its length, whose first byte is a common one.
		for rest := window[:n]; ; {
			i := bytes.Index(rest, entry[2:])
			if i < 0 {
				break
			}
			if i >= 2 && bytes.HasPrefix(rest[i-2:], entry) {
				return true
			}
			rest = rest[i+1:]
		}
		if err != nil {
			break
		}
	}
	return false
}

// Ignored reports whether the user's ignore rules cover path, tracked or not.
func (r Repo) Ignored(ctx context.Context, path string) bool {
	_, err := r.Output(ctx, nil, "check-ignore", "--quiet", "--no-index", "--", path)
	return err == nil
}
