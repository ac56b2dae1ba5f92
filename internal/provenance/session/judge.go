package session

import (
	"context"

	"annals/internal/store/git"
	"annals/internal/store/worktree"
)

// judge says, of each file that may have changed between two watches, whether
// the command wrote it. What git already had is not the agent's writing: a
// pull, a checkout, a merge or a stash only brings it.
func judge(ctx context.Context, in invocation, repo git.Repo, before, after watch) (map[string]verdict, error) {
	m, err := traceMove(ctx, repo, before.Snapshot.Head, after.Snapshot.Head)
	if err != nil {
		return nil, err
	}
	verdicts := map[string]verdict{}
	for path, shift := range m.shifts {
		verdicts[path] = verdict{from: worktree.File{Blob: shift.From}}
	}
	var written []string // the blobs of dirty files that changed
	for path, d := range after.Snapshot.Dirty {
		if _, shifted := verdicts[path]; !shifted {
			verdicts[path] = verdict{from: worktree.File{Blob: d.HeadBlob}}
		}
		if d.Blob != "" && !d.Unread && d.Blob != before.Snapshot.Dirty[path].Blob {
			written = append(written, d.Blob)
		}
	}
	for path, d := range before.Snapshot.Dirty {
		verdicts[path] = verdict{from: d.File}
		if now, dirty := after.Snapshot.Dirty[path]; dirty && now.Blob == d.Blob {
			delete(verdicts, path)
		}
	}

	brings := in.effect.Brings || m.brought || before.Stash != after.Stash
	var had map[string]bool
	if brings && !in.effect.OnlyGit {
		if had, err = repo.Has(ctx, written); err != nil {
			return nil, err
		}
	}
	for path, v := range verdicts {
		now, dirty := after.Snapshot.Dirty[path]
		own, committed := m.committed[path]
		shift, shifted := m.shifts[path]
		switch v.origin = ByCommand; {
		case !brings:
			if !dirty && !shifted && before.Snapshot.Dirty[path].HeadBlob != "" {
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
		verdicts[path] = v
	}
	return verdicts, nil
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
