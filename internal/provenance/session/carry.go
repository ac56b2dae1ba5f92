package session

import (
	"context"
	"maps"
	"path/filepath"
	"time"

	"annals/internal/agent"
	"annals/internal/store/git"
	"annals/internal/store/worktree"
)

// `git status` is most of what a command's hooks cost, so a command that follows another
// closely begins from the other's snapshot. What that lacks is made up afterwards, from files' times.
// The one thing lost is a person's edit to a clean file between the two, if the second command then changes that file too.
// So the first command of a turn looks for itself, as does one whose words say that it changes files.

// carryLimit is how old the last snapshot may be.
const carryLimit = 2 * time.Minute

// carryOver returns a watch made from the last one, if that will do.
func (r *Recorder) carryOver(ctx context.Context, in invocation, repo git.Repo, last watch) (w watch, carried bool, err error) {
	seldomWrites := in.Kind == agent.CallCommand && !in.effect.Rewrites
	isRecent := last.Root == repo.Root && time.Since(r.state.Watched) < carryLimit
	if !seldomWrites || !isRecent || last.Snapshot.Head != r.base(ctx, repo.Root) || last.Stash != repo.StashMark() {
		return w, false, nil
	}
	w = watch{Root: last.Root, Stash: last.Stash}
	w.Began, carried = worktree.Now(filepath.Join(r.dir, "clock"))
	if carried {
		w.Snapshot, err = r.files.Refresh(repo, last.Snapshot)
	}
	return w, carried, err
}

// complete adds to a snapshot that was carried over the files that had become dirty before its command began.
func (r *Recorder) complete(ctx context.Context, repo git.Repo, before, after watch) error {
	if before.Began == 0 {
		return nil
	}
	suspects, err := r.mayHaveBeenDirty(ctx, repo, before, after)
	for path, d := range suspects {
		if _, listed := before.Snapshot.Dirty[path]; listed {
			continue
		}
		p := place{repo.Root, path}
		t, known := r.state.Files[p.abs()]
		switch {
		case known && t.Blob != d.HeadBlob: // every touched file was looked at as the command began
			d.File = t.File
			before.Snapshot.Dirty[path] = d
		case !known && before.Began.Unchanged(p.abs()):
			before.Snapshot.Dirty[path] = d
			if !d.Untracked {
				r.noteUnrecorded(path)
			}
		}
	}
	return err
}

// mayHaveBeenDirty returns the files that are dirty now, those that the command committed, and the touched ones that it changed.
// Each is as it is now, set against the commit on which the command began.
func (r *Recorder) mayHaveBeenDirty(ctx context.Context, repo git.Repo, before, after watch) (map[string]worktree.Dirty, error) {
	files := map[string]worktree.Dirty{}
	for _, t := range r.state.Files {
		if t.Root != repo.Root || before.Began.Unchanged(t.abs()) {
			continue
		}
		now, err := (&worktree.Reader{Format: r.format()}).Look(t.abs(), t.File)
		if err != nil {
			return nil, err
		}
		files[t.Path] = worktree.Dirty{File: now, HeadBlob: now.Blob, Untracked: now.Blob == ""}
	}
	maps.Copy(files, after.Snapshot.Dirty)
	if before.Snapshot.Head == after.Snapshot.Head || after.Snapshot.Head == "" {
		return files, nil
	}
	shifts, err := repo.Shifts(ctx, before.Snapshot.Head, after.Snapshot.Head)
	for path, shift := range shifts {
		d, dirty := after.Snapshot.Dirty[path]
		if !dirty {
			d.Blob = shift.To
		}
		files[path] = worktree.Dirty{File: d.File, HeadBlob: shift.From, Untracked: shift.From == ""}
	}
	return files, err
}
