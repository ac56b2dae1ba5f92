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

// change is one edit to a file, from one version to another; "" is no file. A file
// may have several, in order, with a merge's changes to it in the gaps.
type change struct {
	Path string `json:"path"`
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Apart says that the session made it for other work, which was delivered or set aside. No scope holds for it.
	Apart bool `json:"apart,omitempty"`
}

// The marks that a version has after its id, if it is no plain file's.
const (
	executableMark = "+x"
	submoduleMark  = "+repository"
)

// version names a file's content and mode, or the commit that a submodule stands on.
func version(id, mode string) string {
	switch {
	case id == "":
		return ""
	case mode == git.ModeExecutable:
		return id + executableMark
	case mode == git.ModeSubmodule:
		return id + submoduleMark
	}
	return id
}

func blobOf(version string) string { return strings.TrimSuffix(version, executableMark) }

func ownChanges(changes []change) []change {
	return slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.Apart })
}

// changesSince returns the edits made in this checkout since a baseline, in its
// own commits and in the work tree. What a merge, pull or rebase brought is not among them.
func changesSince(ctx context.Context, repo git.Repo, b baseline, now worktree.Snapshot, moves []git.Move) ([]change, error) {
	var all []change
	last := map[string]string{}
	add := func(path, from, to string) {
		// A file that was dirty at the start counts from what it was then.
		d, dirty := b.Snapshot.Dirty[path]
		if _, seen := last[path]; dirty && !seen {
			from = version(d.Blob, d.Mode)
		}
		last[path] = to
		if from != to {
			all = append(all, change{Path: path, From: from, To: to})
		}
	}
	for _, move := range moves {
		shifts, err := repo.EntryShifts(ctx, move.From, move.To)
		if err != nil {
			return nil, err
		}
		for _, s := range shifts {
			if !strings.HasPrefix(s.Path, project.Dir+"/") {
				add(s.Path, version(s.From.ID, s.From.Mode), version(s.To.ID, s.To.Mode))
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(now.Dirty)) {
		d := now.Dirty[path]
		add(path, version(d.HeadBlob, d.HeadMode), version(d.Blob, d.Mode))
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
		case f.Blob == began.Blob && f.Mode == began.Mode:
			all = slices.DeleteFunc(all, func(c change) bool { return c.Path == path })
		case !committed:
			add(path, version(began.Blob, began.Mode), version(began.HeadBlob, began.HeadMode))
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
	versions := map[string]string{}
	someAreClean := slices.ContainsFunc(changes, func(c change) bool {
		_, dirty := now.Dirty[c.Path]
		return !dirty
	})
	if now.Head != "" && someAreClean {
		entries, err := repo.TreeEntries(ctx, now.Head)
		if err != nil {
			return nil, err
		}
		for path, e := range entries {
			versions[path] = version(e.ID, e.Mode)
		}
	}
	for path, d := range now.Dirty {
		versions[path] = version(d.Blob, d.Mode)
	}
	undone := map[string]bool{}
	for _, c := range slices.Backward(changes) { // so that a file's first change decides
		undone[c.Path] = c.From == versions[c.Path]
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

// revisionsOf outlines the source files before and after each change. Known holds the outlines of files that no commit has.
func revisionsOf(ctx context.Context, repo git.Repo, changes []change, known map[string]code.Outline) ([]code.Revision, error) {
	changed := changedPaths(changes)
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change) bool {
		_, isChanged := slices.BinarySearch(changed, c.Path)
		return !isChanged || !code.IsSource(c.Path)
	})
	outlines := map[string]code.Outline{}
	maps.Copy(outlines, known)
	for i, c := range changes {
		changes[i].From, changes[i].To = blobOf(c.From), blobOf(c.To)
	}
	var unread []git.File
	for _, c := range changes {
		for _, blob := range []string{c.From, c.To} {
			if _, has := outlines[outlineKey(c.Path, blob)]; !has && git.IsID(blob) {
				unread = append(unread, git.File{Path: c.Path, Blob: blob})
				outlines[outlineKey(c.Path, blob)] = code.Outline{}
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
	return revisions, err
}
