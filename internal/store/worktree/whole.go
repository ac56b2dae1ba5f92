package worktree

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/project"
)

// maxNesting is how deep repositories within repositories are followed.
const maxNesting = 5

// Whole is a work tree with all that a plain snapshot passes over: files' modes, submodules,
// nested repositories, crowds of untracked files, and files that are marked assume-unchanged or skip-worktree.
type Whole struct {
	// Snapshot also lists, as Hidden, those of these that differ from HEAD.
	Snapshot
	// Content is that of the plain snapshot, which hooks can afford.
	Content Content
	// Exact changes whenever any of it does.
	Exact string
}

// Inspect notes the whole of a work tree. Files that an earlier snapshot still describes are not read again.
func Inspect(ctx context.Context, repo git.Repo, earlier Snapshot) (Whole, error) {
	return inspect(ctx, repo, earlier, 0)
}

func inspect(ctx context.Context, repo git.Repo, earlier Snapshot, depth int) (w Whole, err error) {
	reader := &Reader{Format: repo.Format()}
	if w.Snapshot, err = reader.Take(ctx, repo, earlier); err != nil {
		return w, err
	}
	if err := w.hideCrowds(ctx, repo); err != nil {
		return w, err
	}
	// Nothing is written in another repository's git directory.
	mayCache := depth == 0
	if mayCache {
		if w.Content, err = w.Snapshot.Content(ctx, repo); err != nil {
			return w, err
		}
	}
	special, err := specialEntries(ctx, repo, mayCache)
	if err != nil {
		return w, err
	}
	parts := append(w.executables(special), w.Content.All)
	for _, e := range special {
		if _, listed := w.Dirty[e.Path]; listed || e.Mode == git.ModeSubmodule || (!e.Assumed && !e.Skipped) {
			continue
		}
		f, err := reader.Look(filepath.Join(repo.Root, e.Path), earlier.Dirty[e.Path].File)
		if err != nil {
			return w, err
		}
		if f.Blob != e.ID || (f.Mode == ModeExecutable) != (e.Mode == ModeExecutable) {
			w.Dirty[e.Path] = Dirty{File: f, HeadBlob: e.ID, HeadMode: e.Mode, Hidden: true}
		}
	}
	heads, err := w.includeRepositories(ctx, repo, special, depth)
	parts = append(parts, heads...)
	for _, path := range slices.Sorted(maps.Keys(w.Dirty)) {
		if d := w.Dirty[path]; d.Hidden {
			parts = append(parts, path, d.Blob, d.Mode)
		}
	}
	w.Exact = event.Digest(parts...)
	return w, err
}

// executables returns the files that may be run, sorted. Committing does not change them.
func (w Whole) executables(special []git.Entry) (paths []string) {
	for _, e := range special {
		if _, dirty := w.Dirty[e.Path]; !dirty && e.Mode == ModeExecutable {
			paths = append(paths, e.Path)
		}
	}
	for path, d := range w.Dirty {
		if d.Mode == ModeExecutable {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// includeRepositories adds what differs in submodules and nested repositories, and returns the commit that each stands on.
func (w Whole) includeRepositories(ctx context.Context, repo git.Repo, special []git.Entry, depth int) (heads []string, err error) {
	var paths []string
	for _, e := range special {
		if e.Mode == git.ModeSubmodule {
			paths = append(paths, e.Path)
		}
	}
	committed := map[string]git.Entry{}
	if len(paths) > 0 && w.Head != "" {
		if committed, err = repo.TreeEntries(ctx, w.Head, paths...); err != nil {
			return nil, err
		}
	}
	for path := range w.Dirty {
		if folder, isRepository := strings.CutSuffix(path, "/"); isRepository { // git lists no other folder
			delete(w.Dirty, path)
			paths = append(paths, folder)
		}
	}
	slices.Sort(paths)
	for _, path := range paths {
		inner, ok := git.At(filepath.Join(repo.Root, path))
		// Another worktree of this clone, which agents keep inside the first, is no part of this one.
		if !ok || inner.CommonDir == repo.CommonDir || depth == maxNesting {
			continue
		}
		whole, err := inspect(ctx, inner, Snapshot{}, depth+1)
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", path, err)
		}
		heads = append(heads, path, whole.Head)
		if was := committed[path]; whole.Head != was.ID {
			w.Dirty[path] = Dirty{File: File{Blob: whole.Head, Mode: git.ModeSubmodule}, HeadBlob: was.ID, HeadMode: was.Mode, Hidden: true}
		}
		for name, d := range whole.Dirty {
			d.Hidden, d.Repository = true, strings.TrimSuffix(path+"/"+d.Repository, "/")
			w.Dirty[path+"/"+name] = d
		}
	}
	return heads, nil
}

// specialEntries returns the index's executables, submodules and marked files, remembering them while the index stays the same.
func specialEntries(ctx context.Context, repo git.Repo, mayCache bool) ([]git.Entry, error) {
	var memo struct {
		Stamp   string
		Entries []git.Entry
	}
	path := filepath.Join(project.CheckoutState(repo), "special-entries")
	stamp := indexStamp(repo)
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &memo) == nil && stamp != "" && memo.Stamp == stamp {
		return memo.Entries, nil
	}
	entries, err := repo.IndexEntries(ctx)
	if err != nil {
		return nil, err
	}
	// In a sparse checkout skip-worktree marks what is left out, and git itself unmarks a file that is there.
	_, noPatterns := os.Stat(filepath.Join(repo.GitDir, "info", "sparse-checkout"))
	sparse := noPatterns == nil && repo.Value(ctx, "config", "--bool", "core.sparseCheckout") == "true"
	memo.Stamp = stamp
	memo.Entries = slices.DeleteFunc(entries, func(e git.Entry) bool {
		ordinary := !e.Assumed && !e.Skipped && e.Mode != ModeExecutable && e.Mode != git.ModeSubmodule
		return ordinary || (sparse && e.Skipped) || strings.HasPrefix(e.Path, project.Dir+"/")
	})
	if data, err := json.Marshal(memo); err == nil && mayCache {
		_ = os.WriteFile(path, data, 0o600) // only a cache
	}
	return memo.Entries, nil
}

// indexStamp changes whenever git's index does, whose last bytes are a checksum. It is "" if that cannot be told.
func indexStamp(repo git.Repo) string {
	f, err := os.Open(filepath.Join(repo.GitDir, "index"))
	if err != nil {
		return ""
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return ""
	}
	var checksum [20]byte
	if _, err := f.ReadAt(checksum[:], info.Size()-int64(len(checksum))); err != nil {
		return ""
	}
	return fmt.Sprintf("%x %d", checksum, info.ModTime().UnixNano())
}
