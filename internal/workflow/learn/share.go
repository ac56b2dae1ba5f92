package learn

import (
	"context"

	"annals/internal/memory/failure"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
)

// unsavedIDs returns the mistakes that the ledger lacks, or lacks sightings of. A fact about one machine is not among them.
func unsavedIDs(ctx context.Context, s *store.Store) ([]event.ItemID, error) {
	ids, _, err := s.Index.List(ctx, index.Filter{Keys: []item.Key{failure.LearntUnsaved()}}, index.Window{})
	return ids, err
}

// Save writes the unsaved mistakes to the ledger.
func Save(ctx context.Context, s *store.Store) (store.Saved, error) {
	ids, err := unsavedIDs(ctx, s)
	if err != nil || len(ids) == 0 {
		return store.Saved{}, err
	}
	return s.SaveDerived(ctx, ids)
}

// Tally returns how many mistakes still hold, and how many are unsaved.
func Tally(ctx context.Context, s *store.Store) (holding, unsaved int, err error) {
	if holding, err = Count(ctx, s); err != nil {
		return 0, 0, err
	}
	ids, err := unsavedIDs(ctx, s)
	return holding, len(ids), err
}
