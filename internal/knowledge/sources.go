package knowledge

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/knowledge/source"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
)

// file is a source that is to be looked at.
type file struct {
	path string
	// seen changes with its content, or is "" if only reading it can tell.
	seen    string
	named   bool // outright, so that its name is no reason to skip it
	outside bool
	judged  string // the name to skip it by, if not its path
	data    []byte // for one that came on standard input
}

// findFiles returns the sources that an ingestion covers, the most valuable first, and a test for whether a path lies within its reach.
func (k *Knowledge) findFiles(ctx context.Context, o Options, snapshot worktree.Snapshot) (files []file, covers func(string) bool, err error) {
	paths := o.Paths
	if o.isWholeRepository() {
		paths = []string{"."}
	}
	covers = func(name string) bool {
		return slices.ContainsFunc(paths, func(p string) bool {
			return filepath.IsAbs(p) == filepath.IsAbs(name) && !strings.HasPrefix(name, pipedPrefix) && item.Covers(p, name)
		})
	}
	tracked, err := k.tracked(ctx, snapshot)
	if err != nil {
		return nil, nil, err
	}
	found := map[string]file{}
	for _, p := range paths {
		more, err := k.filesAt(p, tracked)
		if err != nil {
			return nil, nil, err
		}
		for _, f := range more {
			if f.outside && o.Confined {
				return nil, nil, problem.Forbidden("ignored_file", "%s is ignored by git", p).WithHint("a person can ingest it with the annals command")
			}
			f.named = f.named || found[f.path].named
			found[f.path] = f
		}
	}
	if o.Piped != nil {
		name := pipedPrefix + event.Digest(k.store.Redactor().Text(string(o.Piped)))
		found[name] = file{path: name, named: true, outside: true, data: o.Piped}
	}
	priority := make(map[string]int, len(found))
	for name, f := range found {
		priority[name] = source.Priority(name)
		if o.Lane != Preview || priority[name] == 0 || f.named {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b file) int { return cmp.Or(priority[a.path]-priority[b.path], strings.Compare(a.path, b.path)) })
	return files, covers, nil
}

// tracked returns the work tree's plain files that git does not ignore, each with what changes when it does.
func (k *Knowledge) tracked(ctx context.Context, snapshot worktree.Snapshot) (map[string]string, error) {
	entries, err := k.store.Project.Fields(ctx, "ls-files", "-z", "--stage", "-t")
	files := make(map[string]string, len(entries))
	for _, entry := range entries {
		meta, name, _ := strings.Cut(entry, "\t")
		// An S is a file that a sparse checkout leaves out.
		words := strings.Fields(meta)
		isPlainFile := len(words) == 4 && words[0] != "S" && strings.HasPrefix(words[1], "100")
		if isPlainFile && !strings.HasPrefix(name, project.Dir+"/") {
			files[name] = words[2]
		}
	}
	for name, d := range snapshot.Dirty {
		files[name] = d.Blob
		if d.Blob == "" || d.Mode == worktree.ModeSymlink {
			delete(files, name)
		}
	}
	return files, err
}

// filesAt returns the files that a path, folder or glob names. What git ignores is read only if it is named, and counts as outside the repository.
func (k *Knowledge) filesAt(p string, tracked map[string]string) (files []file, err error) {
	if seen, known := tracked[p]; known {
		return []file{{path: p, seen: seen, named: true}}, nil
	}
	if !filepath.IsAbs(p) {
		for name, seen := range tracked {
			if item.Covers(p, name) {
				files = append(files, file{path: name, seen: seen})
			}
		}
		if len(files) > 0 || p == "." {
			return files, nil
		}
	}
	root := p
	if !filepath.IsAbs(p) {
		root = filepath.Join(k.store.Project.Root, p)
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, problem.NotFound("no_such_file", "read %s: %w", p, errors.Unwrap(err)).WithHint("name a file or a folder, or - for standard input")
	}
	if !info.IsDir() {
		return []file{{path: p, named: true, outside: true}}, nil
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil //nolint:nilerr // a folder that cannot be listed holds nothing to read
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular():
			// Its name is judged from the folder that was given, whatever that is called or lies in.
			files = append(files, file{path: p + "/" + name, outside: true, judged: name})
		}
		return nil
	})
	return files, err
}

// skip says why a file is not to be read, by its name alone.
func (f file) skip() *source.Skip {
	if f.named {
		return nil
	}
	return source.SkipName(cmp.Or(f.judged, f.path))
}
