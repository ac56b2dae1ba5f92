package session

import (
	"context"
	"maps"
	"os"
	"slices"

	"annals/internal/store/git"
	"annals/internal/store/worktree"
)

// maxChanges is how many files' changes one command gets steps for.
const maxChanges = 1000

// attribution is who changed one file while a command ran, and from what.
type attribution struct {
	origin Origin
	from   worktree.File
	// brought, if set, is what git had made of the file before the command itself changed it.
	brought *worktree.File
	// unlisted says that git has no such file afterwards, tracked or not: it is gone, or ignored by now.
	unlisted bool
}

// attribute returns a step for each file that changed between two watches. A check is a command that ran tests or failed.
func (r *Recorder) attribute(ctx context.Context, in invocation, repo git.Repo, before, after watch, others overlap, check bool) ([]Step, error) {
	attributions, err := whoChanged(ctx, in, repo, before, after)
	if err != nil {
		return nil, err
	}
	var steps []Step
	for _, path := range slices.Sorted(maps.Keys(attributions)) {
		p, v := place{repo.Root, path}, attributions[path]
		t, known := r.state.Files[p.abs()]
		dirty, isDirty := after.Snapshot.Dirty[path]
		if v.origin == ByCommand {
			v.origin = others.origin(path, dirty.Blob)
		}
		// Of what others changed, only a file that the session cares about, or that its commit does not explain, is worth a step.
		unexplained := isDirty && others.edits[path] == ""
		if !isProjectPath(path) || t.Editing {
			continue
		}
		unrelated := v.origin == ByOutside && !known && !unexplained
		if len(steps) >= maxChanges || unrelated {
			r.noteUnrecorded(path)
			continue
		}
		if v.unlisted && isFile(p.abs()) {
			delete(r.state.Files, p.abs())
			continue
		}
		now := dirty.File
		if !isDirty {
			if now, err = r.files.Look(p.abs(), t.File); err != nil {
				return steps, err
			}
		}
		if known { // one of the session's own edits may have come in between
			v.from = t.File
		}
		if v.brought != nil && v.brought.Blob != v.from.Blob {
			if known {
				steps = append(steps, r.changed(ctx, p, ByOutside, v.from, *v.brought))
			}
			v.from = *v.brought
		}
		modeIsKnown := known || isDirty
		modeChanged := modeIsKnown && now.Mode != v.from.Mode
		if now.Blob != v.from.Blob || modeChanged {
			steps = append(steps, r.changed(ctx, p, v.origin, v.from, now))
			changed := r.state.Files[p.abs()]
			writtenOnlyByChecks := !known || t.TestOutput
			changed.TestOutput = check && dirty.Untracked && writtenOnlyByChecks
			r.remember(changed)
		}
	}
	return steps, nil
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.IsDir()
}

// whoChanged says, of each file that may have changed between two watches, whether
// the command wrote it. What git already had is not the agent's writing: a
// pull, a checkout, a merge or a stash only brings it.
func whoChanged(ctx context.Context, in invocation, repo git.Repo, before, after watch) (map[string]attribution, error) {
	m, err := traceMove(ctx, repo, before.Snapshot.Head, after.Snapshot.Head)
	if err != nil {
		return nil, err
	}
	attributions := map[string]attribution{}
	for path, shift := range m.shifts {
		attributions[path] = attribution{from: worktree.File{Blob: shift.From}}
	}
	var written []string // the blobs of dirty files that changed
	for path, d := range after.Snapshot.Dirty {
		if d.Untracked && before.Snapshot.Crowds.Hold(path) { // it may have been there all along
			continue
		}
		if _, shifted := attributions[path]; !shifted {
			attributions[path] = attribution{from: worktree.File{Blob: d.HeadBlob}}
		}
		if d.Blob != "" && !d.Unread && d.Blob != before.Snapshot.Dirty[path].Blob {
			written = append(written, d.Blob)
		}
	}
	for path, d := range before.Snapshot.Dirty {
		attributions[path] = attribution{from: d.File}
		if now, dirty := after.Snapshot.Dirty[path]; dirty && now.Blob == d.Blob && now.Mode == d.Mode {
			delete(attributions, path)
		}
	}

	brings := in.effect.Brings || m.brought || before.Stash != after.Stash
	var had map[string]bool
	if brings && !in.effect.OnlyGit {
		if had, err = repo.Has(ctx, written); err != nil {
			return nil, err
		}
	}
	for path, v := range attributions {
		now, dirty := after.Snapshot.Dirty[path]
		own, committed := m.committed[path]
		shift, shifted := m.shifts[path]
		wasUntracked := before.Snapshot.Dirty[path].HeadBlob == ""
		notInHead := shifted || wasUntracked
		v.unlisted = !dirty && shift.To == "" && notInHead
		v.origin = ByCommand
		switch {
		case !brings:
			if !dirty && !shifted && !wasUntracked {
				v.origin = ByOutside // it is back to what HEAD has
			}
		case in.effect.OnlyGit:
			v.origin = ByOutside
		case committed:
			if shifted && own.From != shift.From {
				v.brought = &worktree.File{Blob: own.From}
			}
		case !dirty || now.Unmerged || had[now.Blob]:
			v.origin = ByOutside
		case shifted:
			v.brought = &worktree.File{Blob: shift.To}
		}
		attributions[path] = v
	}
	return attributions, nil
}

// move is how HEAD moved while a command ran.
type move struct {
	shifts map[string]git.Shift
	// brought says that it moved by something other than new commits.
	brought bool
	// committed holds, where it did, the files of the new commits that were made besides.
	committed map[string]git.Shift
}

func traceMove(ctx context.Context, repo git.Repo, from, to string) (m move, err error) {
	if from == to || to == "" {
		return m, nil
	}
	if m.shifts, err = repo.Shifts(ctx, from, to); err != nil {
		return m, err
	}
	commits, only := repo.CommittedSince(ctx, from)
	m.brought, m.committed = !only, map[string]git.Shift{}
	for _, commit := range commits {
		shifts, err := repo.Shifts(ctx, repo.Value(ctx, "rev-parse", "--quiet", "--verify", commit+"^"), commit)
		if err != nil {
			return m, err
		}
		for path, shift := range shifts {
			if _, earlier := m.committed[path]; !earlier {
				m.committed[path] = shift
			}
		}
	}
	return m, nil
}
