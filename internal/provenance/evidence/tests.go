// Package evidence finds what a repository holds that may explain a line: the commit that chose it, the
// tests and changelog entries that came with that, its pull request, and the comments and documents about it.
// It reads only what this clone has. An object that is missing costs the evidence that was in it, and is no error.
package evidence

import (
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/store/git"
)

// Test is a test that was written or changed.
type Test struct {
	code.Function
	File string
}

// Versions is a file before and after a change. Nil is no file.
type Versions struct {
	Path          string
	Before, After []byte
}

// ReadVersions returns the files that a commit changed, less those that this clone lacks a version of.
func ReadVersions(objects *git.Objects, files []git.FileShift) (all []Versions) {
	read := func(blob string) ([]byte, bool) {
		if blob == "" {
			return nil, true
		}
		content, err := objects.Read(blob)
		return content, err == nil
	}
	for _, f := range files {
		before, hasBefore := read(f.From)
		after, hasAfter := read(f.To)
		if hasBefore && hasAfter {
			all = append(all, Versions{f.Path, before, after})
		}
	}
	return all
}

// ChangedTests returns the tests that a change wrote or altered. One that only moved, to another file or another name, is neither.
func ChangedTests(files []Versions) (changed []Test) {
	var old []code.Function
	for _, f := range files {
		old = append(old, code.OutlineOf(f.Path, f.Before).Tests...)
	}
	for _, f := range files {
		for _, t := range code.OutlineOf(f.Path, f.After).Tests {
			existed := slices.ContainsFunc(old, func(was code.Function) bool {
				return was.Size == t.Size && slices.Equal(was.Sketch, t.Sketch) && slices.Equal(was.Cases, t.Cases)
			})
			isNameless := strings.HasSuffix(t.Name, "/") // a subtest, whose parent speaks for it
			if t.Checks && !existed && !isNameless {
				changed = append(changed, Test{t, f.Path})
			}
		}
	}
	return changed
}
