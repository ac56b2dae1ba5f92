package care

import (
	"context"

	"annals/internal/store"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/workflow/learn"
	"annals/internal/workflow/summary"
	"annals/internal/workspace"
)

// SaveOptions say what Save writes besides the unsaved events, and whether it then has git stage the ledger.
type SaveOptions struct{ Atoms, Outside, Sessions, Stage bool }

// Save writes the unsaved events of an open store, and what was learnt from sessions, to the ledger.
func Save(ctx context.Context, ws *workspace.Workspace, o SaveOptions) (saved store.Saved, err error) {
	var drafts []store.Draft
	if o.Sessions {
		if drafts, err = summary.OfAll(ctx, ws); err != nil {
			return saved, err
		}
	}
	if saved, err = ws.Store().Commit(ctx, drafts...); err != nil {
		return saved, err
	}
	learnt, err := learn.Save(ctx, ws.Store())
	if err != nil {
		return saved, err
	}
	saved = saved.Plus(learnt)
	if o.Atoms {
		atoms, err := saveAtoms(ctx, ws, o.Outside)
		if err != nil {
			return saved, err
		}
		saved = saved.Plus(atoms)
	}
	p := ws.Project()
	if err := p.RestoreConfig(); err != nil {
		return saved, err
	}
	if o.Stage && !p.Unshared() {
		_, err = p.Output(ctx, nil, "add", "--", project.Dir)
	}
	return saved, err
}

func saveAtoms(ctx context.Context, ws *workspace.Workspace, outside bool) (store.Saved, error) {
	ids, held, err := ws.Knowledge().Savable(ctx, outside)
	if err != nil {
		return store.Saved{}, err
	}
	if held > 0 {
		ws.Warn("held back %s that quote sources outside the repository; --outside saves those too", text.Plural(held, "atom"))
	}
	if outside {
		return ws.Store().SaveOutside(ctx, ids)
	}
	return ws.Store().SaveDerived(ctx, ids)
}
