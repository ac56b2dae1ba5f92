package lesson

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"annals/internal/code"
	"annals/internal/memory/lesson/rename"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/store/worktree"
)

// largestSource is the size in bytes beyond which a file is taken to be generated, and to define nothing.
const largestSource = 2 << 20

// Tree reads a checkout's code. It remembers what it has read, so it serves one command.
type Tree struct {
	repo    git.Repo
	renames rename.Log
	defined map[string][]string // by file
}

// NewTree returns the work tree of repo, to which these renames led.
func NewTree(repo git.Repo, renames rename.Log) *Tree {
	return &Tree{repo, renames, map[string][]string{}}
}

// now returns the other names that one of a lesson's paths has in the work tree.
func (t *Tree) now(l Lesson, p string) []string {
	return distinct(slices.Concat(l.Moved[p], t.renames.Now(p, l.Recorded)))
}

// Gone returns those of a lesson's paths that the work tree has under no name.
func (t *Tree) Gone(l Lesson) []string {
	return slices.DeleteFunc(slices.Clone(l.Paths), func(p string) bool { return t.renames.Exists(p) || len(t.now(l, p)) > 0 })
}

// defines returns the names that a file defines, sorted.
func (t *Tree) defines(file string) []string {
	names, read := t.defined[file]
	if !read && code.IsSource(file) {
		if content := worktree.Bytes(t.repo, file); len(content) <= largestSource && filepath.IsLocal(file) {
			names = code.Symbols(file, content)
		}
		t.defined[file] = names
	}
	return names
}

// holds reports whether a file defines a symbol, and names whatever qualifies it.
func (t *Tree) holds(file, symbol string) bool {
	qualifier, name := code.SplitSymbol(symbol)
	if !slices.Contains(t.defines(file), name) {
		return false
	}
	return strings.Contains(file, qualifier) || bytes.Contains(worktree.Bytes(t.repo, file), []byte(qualifier))
}

// atHome reports whether one of a lesson's own files, under its present name, defines a symbol.
func (t *Tree) atHome(l Lesson, symbol string) bool {
	return slices.ContainsFunc(l.Paths, func(p string) bool {
		return slices.ContainsFunc(append(t.now(l, p), p), func(name string) bool {
			return slices.ContainsFunc(t.sources(name), func(file string) bool { return t.holds(file, symbol) })
		})
	})
}

// sources returns the source files that a path names: for a folder or a glob, the first few hundred.
func (t *Tree) sources(p string) (files []string) {
	const mostFiles, mostVisited = 200, 5000
	if t.isOneSource(p) {
		return []string{p}
	}
	visited, stem := 0, item.Stem(p)
	_ = fs.WalkDir(os.DirFS(t.repo.Root), stem, func(name string, d fs.DirEntry, err error) error { // what cannot be read defines nothing
		visited++
		switch {
		case visited > mostVisited || len(files) == mostFiles:
			return fs.SkipAll
		case err != nil:
			return fs.SkipDir
		case d.IsDir() && name != stem && holdsNoSource(name):
			return fs.SkipDir
		case code.IsSource(name) && item.Covers(p, name):
			files = append(files, name)
		}
		return nil
	})
	return files
}

// isOneSource reports whether a path is a single source file, though it may look like a glob, as [id].ts does.
func (t *Tree) isOneSource(p string) bool {
	if !code.IsSource(p) {
		return false
	}
	return !item.IsGlob(p) || t.defines(p) != nil
}

// holdsNoSource reports whether a folder is hidden, or is one whose code is not the project's own.
func holdsNoSource(folder string) bool {
	return strings.HasPrefix(path.Base(folder), ".") || !code.IsSource(folder+"/a.go")
}

// version is a file's content until some time, in Unix seconds.
type version struct {
	blob  string
	until int64
}

// definedThen returns, for each lesson, the names in its text that its files defined in their first
// few versions from when it was recorded. That is how a name is known for a symbol after it has left.
func (t *Tree) definedThen(ctx context.Context, lessons []Lesson) ([][]string, error) {
	const examined = 5
	found := make([][]string, len(lessons))
	history, err := t.history(ctx, lessons)
	if err != nil || len(history) == 0 {
		return found, err
	}
	defined := map[string][]string{}
	objects := t.repo.LocalObjects(ctx, largestSource)
	defer objects.Close()
	for i, l := range lessons {
		mentioned := l.mentioned()
		for _, file := range l.Paths {
			versions := slices.DeleteFunc(slices.Clone(history[file]), func(v version) bool { return v.until < l.Recorded.Unix() })
			for _, v := range versions[:min(len(versions), examined)] {
				if _, read := defined[v.blob]; !read {
					content, err := objects.Read(v.blob)
					if err != nil && !errors.Is(err, git.ErrMissing) && !errors.Is(err, git.ErrTooLarge) {
						return nil, err
					}
					defined[v.blob] = code.Symbols(file, content)
				}
				found[i] = append(found[i], among(mentioned, defined[v.blob])...)
			}
		}
		found[i] = distinct(found[i])
	}
	return found, nil
}

// history returns the committed versions of lessons' source files since the oldest was recorded, oldest first.
func (t *Tree) history(ctx context.Context, lessons []Lesson) (map[string][]version, error) {
	const mostNamed = 100 // git matches each path against each name
	history, since := map[string][]version{}, time.Time{}
	for _, l := range lessons {
		for _, file := range l.Paths {
			if code.IsSource(file) && filepath.IsLocal(file) && len(l.mentioned()) > 0 {
				history[file] = nil
				if since.IsZero() || l.Recorded.Before(since) {
					since = l.Recorded
				}
			}
		}
	}
	if len(history) == 0 || t.repo.Commit(ctx) == "" {
		return nil, nil
	}
	args := []string{
		"--literal-pathspecs", "log", "--format=%ct", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-merges", "--no-show-signature", "--no-follow",
		"--full-history", "--date-order", "--reverse", "--diff-filter=MD", fmt.Sprint("--max-age=", max(since.Unix(), 0)), "HEAD", "--",
	}
	if len(history) <= mostNamed {
		args = slices.AppendSeq(args, maps.Keys(history))
	}
	records, err := t.repo.Fields(ctx, args...)
	var when int64
	for i := 0; i+1 < len(records); i++ {
		meta := strings.Fields(records[i]) // a time, or ":mode mode blob blob status" before a path
		if len(meta) < 5 {
			when, _ = strconv.ParseInt(strings.TrimSpace(records[i]), 10, 64)
			continue
		}
		i++
		if versions, wanted := history[records[i]]; wanted {
			history[records[i]] = append(versions, version{meta[2], when})
		}
	}
	for file, versions := range history {
		history[file] = append(versions, version{"HEAD:" + file, math.MaxInt64})
	}
	return history, err
}

// among returns those of names that are in a sorted list.
func among(names, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return !found
	})
}
