package care

import (
	"context"
	"slices"
	"time"

	"annals/internal/hub"
	"annals/internal/knowledge/view"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/workflow/told"
	"annals/internal/workspace"
)

// backgroundRetry is how often a sync that nobody asked for offers the hub what it has refused.
const backgroundRetry = time.Hour

// Sync exchanges an open store's events with the hub, and applies the purges that it fetches.
// In the background it leaves the work to a sync that is waiting already.
func Sync(ctx context.Context, ws *workspace.Workspace, client *hub.Client, background bool) (did hub.Synced, err error) {
	s := ws.Store()
	dir, _ := s.Project.StateDirs()
	if dir == "" {
		return did, s.Locked(ctx, nil) // which says that nothing can be written
	}
	o := hub.Options{OnPurged: func(ids []event.ItemID) error { return applyPurges(ctx, ws, ids) }}
	if background {
		o.RetryAfter = backgroundRetry
	}
	err = hub.Exclusively(ctx, dir, background, func() (err error) {
		did, err = hub.Sync(ctx, s, client, o)
		return err
	})
	const shown = 5
	for _, why := range did.Refused[:min(len(did.Refused), shown)] {
		ws.Warn("the hub does not take the %s; later syncs offer it again", why)
	}
	return did, err
}

// applyPurges erases this clone's private traces of items that were purged elsewhere. It may be repeated.
func applyPurges(ctx context.Context, ws *workspace.Workspace, ids []event.ItemID) error {
	s := ws.Store()
	return s.Locked(ctx, func() error {
		prose, err := ws.Knowledge().ProseCiting(ctx, ids...)
		if err != nil {
			return err
		}
		var tombstones []store.Draft
		for _, id := range prose {
			tombstones = append(tombstones, store.Draft{Item: id, Op: item.OpPurged, Body: item.Removal{Type: view.ProseType, Why: view.CitedWasPurged}})
		}
		if err := s.Note(ctx, tombstones...); err != nil {
			return err
		}
		for _, id := range slices.Concat(ids, prose) {
			if err := told.Erase(s.Project, id); err != nil {
				return err
			}
			if err := warnIfInLedger(ctx, ws, id); err != nil {
				return err
			}
		}
		return s.Local.Scrub(ctx, quotingTables()...)
	})
}

// warnIfInLedger names a purged item whose text the ledger still holds, since a sync never changes the work tree.
func warnIfInLedger(ctx context.Context, ws *workspace.Workspace, id event.ItemID) error {
	h, err := ws.Store().Index.History(ctx, id)
	saved := func(e item.Stored) bool { return e.Place == item.Saved }
	if slices.ContainsFunc(h.Events, saved) && !slices.ContainsFunc(h.Tombstones, saved) {
		ws.Warn("%s was purged elsewhere, and its text is still in this checkout's ledger; pull the purge, or run `annals retract %[1]s --purge --why WHY`", id)
	}
	return err
}
