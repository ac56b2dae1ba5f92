package memory

import (
	"context"

	"annals/internal/memory/candidate"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/testrun"
)

// KeepPast is Keep for a run that a transcript tells of, and those of its failures that are worth watching. It counts none of them.
func (m Memory) KeepPast(ctx context.Context, list *Watchlist, run Run, origin RunOrigin, failures []testrun.Failure) error {
	var observed Observed
	for _, f := range failures {
		observed.Failures = append(observed.Failures, Sighted{Recalled: Recalled{Failure: f}, incident: event.Digest("session", origin.Session)})
	}
	return m.Keep(ctx, list, run, observed, origin)
}

// ShelveFixes puts aside the open candidates that quote a session. Each is still offered if its failure comes back, and is then open again.
func (m Memory) ShelveFixes(ctx context.Context, session string) error {
	ids, _, err := m.store.Index.List(ctx, index.Filter{Keys: []item.Key{candidate.FromSession(session)}}, index.Window{})
	if err != nil || len(ids) == 0 {
		return err
	}
	var drafts []store.Draft
	for _, id := range ids {
		drafts = append(drafts, store.Draft{Item: id, Op: candidate.OpShelved, Key: event.Digest("imported"), Body: candidate.Shelved{Shelved: true}})
	}
	return m.store.Note(ctx, drafts...)
}

// dismissLearnt retracts a failure that was learnt from sessions, which is then not learnt again.
// The ledger is written to only if it holds the failure.
func (m Memory) dismissLearnt(ctx context.Context, it item.Item, why string) (item.Item, error) {
	draft := store.Draft{Item: it.ID, Op: item.OpRetracted, Body: item.Removal{Type: it.Type, Why: why}}
	var err error
	if it.Place == item.Saved {
		_, err = m.store.Commit(ctx, draft)
	} else {
		draft.Derived = true
		err = m.store.Note(ctx, draft)
	}
	if err != nil {
		return it, err
	}
	return m.item(ctx, it.ID)
}
