package gate

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
)

// change is one edit to a file, from one blob to another; "" is no file. A file
// may have several, in order, with a merge's changes to it in the gaps.
type change struct {
	Path string `json:"path"`
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// changesSince returns the edits made in this checkout since a baseline, in its
// own commits and in the work tree. What a merge, pull or rebase brought is not among them.
func changesSince(ctx context.Context, repo git.Repo, b baseline, now worktree.Snapshot, moves []git.Move) ([]change, error) {
	var all []change
	last := map[string]string{}
	add := func(path, from, to string) {
		// A file that was dirty at the start counts from what it was then.
		if d, dirty := b.Snapshot.Dirty[path]; dirty && !slices.ContainsFunc(all, func(c change) bool { return c.Path == path }) {
			from = d.Blob
		}
		all, last[path] = append(all, change{path, from, to}), to
	}
	for _, move := range moves {
		shifts, err := repo.Shifts(ctx, move.From, move.To)
		if err != nil {
			return nil, err
		}
		for _, path := range slices.Sorted(maps.Keys(shifts)) {
			if !strings.HasPrefix(path, project.Dir+"/") {
				add(path, shifts[path].From, shifts[path].To)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(now.Dirty)) {
		add(path, now.Dirty[path].HeadBlob, now.Dirty[path].Blob)
	}

	// What was dirty at the start and is not now has been committed, perhaps as it was, or else put back.
	reader := worktree.Reader{Format: repo.Format()}
	for _, path := range slices.Sorted(maps.Keys(b.Snapshot.Dirty)) {
		if _, dirty := now.Dirty[path]; dirty {
			continue
		}
		f, err := reader.Look(filepath.Join(repo.Root, path), worktree.File{})
		if err != nil {
			return nil, err
		}
		_, committed := last[path]
		switch began := b.Snapshot.Dirty[path]; {
		case f.Blob == began.Blob:
			all = slices.DeleteFunc(all, func(c change) bool { return c.Path == path })
		case !committed:
			add(path, began.Blob, began.HeadBlob)
		}
	}
	unbroken := b.Snapshot.Head == now.Head || slices.Equal(moves, []git.Move{{From: b.Snapshot.Head, To: now.Head}})
	if len(b.Earlier) == 0 && unbroken {
		return all, nil
	}
	return withoutUndone(ctx, repo, slices.Concat(b.Earlier, all), now)
}

// withoutUndone drops the changes to files that are again as they were first
// found. A reset, a rebase or an edit during a pause undoes a change without making one.
func withoutUndone(ctx context.Context, repo git.Repo, changes []change, now worktree.Snapshot) ([]change, error) {
	blobs := map[string]string{}
	if now.Head != "" && len(changes) > 0 {
		files, err := repo.Tree(ctx, now.Head, ".")
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			blobs[f.Path] = f.Blob
		}
	}
	for path, d := range now.Dirty {
		blobs[path] = d.Blob
	}
	undone := map[string]bool{}
	for _, c := range slices.Backward(changes) { // so that a file's first change decides
		undone[c.Path] = c.From == blobs[c.Path]
	}
	return slices.DeleteFunc(changes, func(c change) bool { return undone[c.Path] }), nil
}

// changedPaths returns the files that changes do not leave as they found them, sorted.
func changedPaths(changes []change) []string {
	net := map[string]change{}
	for _, c := range changes {
		if first, seen := net[c.Path]; seen {
			c.From = first.From
		}
		net[c.Path] = c
	}
	maps.DeleteFunc(net, func(_ string, c change) bool { return c.From == c.To })
	return slices.Sorted(maps.Keys(net))
}

// testLosses returns the tests that changes deleted or newly skipped. Outlines holds those of files that no commit has.
func testLosses(ctx context.Context, repo git.Repo, changes []change, outlines map[string]code.Outline) ([]code.Loss, error) {
	changed := changedPaths(changes)
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change) bool {
		_, isChanged := slices.BinarySearch(changed, c.Path)
		return !isChanged || !code.IsSource(c.Path)
	})
	outlines = maps.Clone(outlines)
	var unread []git.File
	for _, c := range changes {
		for _, blob := range []string{c.From, c.To} {
			if _, known := outlines[outlineKey(c.Path, blob)]; !known && git.IsID(blob) {
				unread, outlines[outlineKey(c.Path, blob)] = append(unread, git.File{Path: c.Path, Blob: blob}), code.Outline{}
			}
		}
	}
	err := repo.ReadBlobs(ctx, unread, func(f git.File, content []byte) error {
		outlines[outlineKey(f.Path, f.Blob)] = code.OutlineOf(f.Path, content)
		return nil
	})
	var revisions []code.Revision
	for _, c := range changes {
		if c.To == "" || git.IsID(c.To) { // one too large to read has lost nothing that is known
			revisions = append(revisions, code.Revision{Path: c.Path, Before: outlines[outlineKey(c.Path, c.From)], After: outlines[outlineKey(c.Path, c.To)]})
		}
	}
	return code.Losses(revisions), err
}
