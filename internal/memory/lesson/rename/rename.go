// Package rename says what has become of a path, from the renames in git's history and index.
package rename

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/store/item"
)

type rename struct {
	from, to string
	commit   string // "" if it is only staged
	when     int64  // in Unix seconds
}

// Log is the renames that led to a work tree.
type Log struct {
	root    string
	renames []rename
}

// Exists reports whether the work tree has a file or folder, or the folder that a glob starts from.
func (l Log) Exists(p string) bool {
	_, err := os.Lstat(filepath.Join(l.root, filepath.FromSlash(item.Stem(p))))
	return err == nil
}

// Now returns, sorted, the other names in the work tree of a file, folder or glob
// that was called p at some time. A name that is in use again has still moved, if it moved after that time.
func (l Log) Now(p string, then time.Time) []string {
	if len(l.renames) == 0 {
		return nil
	}
	names := closure(p, func(name string) []string { return l.next(name, then.Unix()) })
	return slices.DeleteFunc(names, func(name string) bool { return !l.Exists(name) })
}

func (l Log) next(p string, since int64) (names []string) {
	stem, gone := item.Stem(p), !l.Exists(p)
	for _, r := range l.renames {
		switch {
		case r.from == p && gone, r.from == p && r.when >= since:
			names = append(names, r.to)
		case !gone || !within(r.from, stem):
		case strings.HasSuffix(r.to, r.from[len(stem):]): // the folder has moved
			names = append(names, strings.TrimSuffix(r.to, r.from[len(stem):])+p[len(stem):])
		case item.Covers(p, r.from):
			names = append(names, r.to)
		}
	}
	return names
}

// Former returns, sorted, names under which something may have been recorded that now
// concerns a file, folder or glob. Now tells whether a given record does.
func (l Log) Former(p string) []string {
	var folders []rename
	for _, r := range l.renames {
		// A folder that moved out of one of its own would have no end of names.
		if from, to := r.folders(); to != "" && !within(from, to) {
			folders = append(folders, rename{from: from, to: to})
		}
		if n := len(folders); n > 1 && folders[n-1] == folders[n-2] {
			folders = folders[:n-1]
		}
	}
	return closure(p, func(name string) []string { return l.previous(name, folders) })
}

func (l Log) previous(p string, folders []rename) (names []string) {
	glob := item.IsGlob(p)
	for _, r := range l.renames {
		mayCover := glob || within(r.to, p)
		movedIn := mayCover && item.Covers(p, r.to) && !item.Covers(p, r.from)
		if r.to == p || movedIn {
			names = append(names, r.from)
		}
	}
	for _, f := range folders {
		if within(p, f.to) && !l.Exists(f.from) {
			names = append(names, f.from+p[len(f.to):])
		}
	}
	return names
}

// folders returns the outermost folders whose renaming would explain r, or "" for both.
func (r rename) folders() (from, to string) {
	for a, b := r.from, r.to; ; from, to = a, b {
		i, j := strings.LastIndexByte(a, '/'), strings.LastIndexByte(b, '/')
		if i < 0 || j < 0 || a[i:] != b[j:] {
			return from, to
		}
		a, b = a[:i], b[:j]
	}
}

func within(p, folder string) bool {
	return len(p) > len(folder) && p[len(folder)] == '/' && p[:len(folder)] == folder
}

// closure returns, sorted, all that some steps lead to from start.
func closure(start string, step func(string) []string) []string {
	const most = 2000 // folders that were moved into each other can go round for ever
	found, seen := []string{start}, map[string]bool{start: true}
	for i := 0; i < len(found) && i < most; i++ {
		for _, name := range slices.Sorted(slices.Values(step(found[i]))) {
			if !seen[name] {
				found = append(found, name)
				seen[name] = true
			}
		}
	}
	slices.Sort(found[1:])
	return found[1:]
}
