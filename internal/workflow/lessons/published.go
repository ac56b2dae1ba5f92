package lessons

import (
	"context"
	"slices"

	"annals/internal/memory"
	"annals/internal/memory/lesson"
	"annals/internal/problem"
	"annals/internal/text"
	"annals/internal/workspace"
)

// Check compares the published files with the ledger, under the lock. Its store
// lives in memory, so that it trusts no index or cache, and changes no byte of them.
func Check(ctx context.Context, ws *workspace.Workspace) (pub memory.Publication, interrupted bool, err error) {
	p, err := ws.OpenProject(ctx)
	if err != nil {
		return pub, false, err
	}
	err = p.WithLock(ctx, func() error {
		if err := ws.OpenStoreInMemory(ctx); err != nil {
			return err
		}
		interrupted = p.Interrupted()
		pub, err = ws.Memory().PlanLessons(ctx, ws.Config.Contract())
		return err
	})
	return pub, interrupted, err
}

// published returns the snapshot as it stands.
func published(ctx context.Context, ws *workspace.Workspace) (snapshot *lesson.Snapshot, err error) {
	err = ws.Project().WithLock(ctx, func() error {
		snapshot, err = lesson.Published(ws.Project(), ws.Config.Contract())
		return err
	})
	if err == nil && !snapshot.IsOf(ws.Config.Contract()) {
		ws.Warn("the snapshot is stale: it was published under another repository_id or namespace; `annals refresh` renews it")
	}
	return snapshot, err
}

// current returns the snapshot if every pin holds and the published files are what refresh would write.
func current(ctx context.Context, ws *workspace.Workspace, by Program) (*lesson.Snapshot, error) {
	if err := checkPins(ctx, ws, by); err != nil {
		return nil, err
	}
	pub, interrupted, err := Check(ctx, ws)
	if err != nil {
		return nil, err
	}
	troubles, err := ws.Store().Index.Troubles(ctx)
	stale := func(format string, args ...any) *problem.Error {
		return problem.Refused("stale", "the published lessons are not current: "+format, args...).WithHint("run `annals refresh`")
	}
	switch differing := slices.Concat(pub.Plan.Written(), pub.Plan.Remove); {
	case err != nil:
		return nil, err
	case len(troubles.Damage)+len(troubles.Unread) > 0:
		return nil, stale("part of the ledger could not be read").WithHint("`annals verify` says which")
	case len(pub.Findings) > 0:
		return nil, stale("lesson %s breaks the config's rules: %s", pub.Findings[0].Lesson, pub.Findings[0].Message)
	case interrupted:
		return nil, stale("a refresh was interrupted")
	case len(differing) > 0:
		return nil, stale("%s would change, such as %s", text.Plural(len(differing), "file"), differing[0])
	}
	return pub.Snapshot, nil
}
