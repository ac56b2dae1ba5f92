package store

import (
	"context"
	"slices"

	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
)

// neededBy returns the derived events that the ledger must gain along with others, so that those are about something in every clone.
func (s *Store) neededBy(ctx context.Context, unsaved []item.Stored, drafts []Draft) ([]event.Event, error) {
	const bulk = 1000 // more at once are an import, which refers to nothing derived
	var ids []event.ItemID
	for _, e := range unsaved {
		ids = append(ids, e.Item)
	}
	for _, d := range drafts[:min(len(drafts), bulk)] {
		ids = append(ids, d.Item)
	}
	return s.derivedFor(ctx, ids)
}

// derivedFor returns the unsaved derived events of some items, of those that they link to, and so on through derived items.
func (s *Store) derivedFor(ctx context.Context, ids []event.ItemID) (events []event.Event, err error) {
	err = s.Index.Snapshot(ctx, func() error {
		queue, given, met := slices.Clone(ids), len(ids), map[event.ItemID]bool{}
		events = nil
		for i := 0; i < len(queue); i++ {
			if met[queue[i]] {
				continue
			}
			met[queue[i]] = true
			h, err := s.Index.History(ctx, queue[i])
			if err != nil {
				return err
			}
			lacking := lackingDerived(h)
			if events = append(events, lacking...); i < given || len(lacking) > 0 {
				for _, link := range h.Item.Links {
					queue = append(queue, link.To)
				}
			}
		}
		return nil
	})
	return events, err
}

// lackingDerived returns an item's derived events that say what the ledger does not.
func lackingDerived(h item.History) (events []event.Event) {
	for _, e := range h.Events {
		sameSaved := func(other item.Stored) bool {
			return other.Place == item.Saved && other.Op == e.Op && other.Key == e.Key
		}
		if e.Derived && e.Body != nil && !slices.ContainsFunc(h.Events, sameSaved) {
			events = append(events, e.Event)
		}
	}
	return events
}

// SaveDerived adds to the ledger the derived events of some items, and of those that they link to.
func (s *Store) SaveDerived(ctx context.Context, ids []event.ItemID) (saved Saved, err error) {
	const batch = ledger.MaxSegmentBytes / 4096 // items; a segment's worth
	err = s.Locked(ctx, func() error {
		for ids := range slices.Chunk(ids, batch) {
			events, err := s.derivedFor(ctx, ids)
			if err != nil {
				return err
			}
			end, err := s.Local.End(ctx)
			if err != nil {
				return err
			}
			more, err := s.publish(ctx, events, end.Seq)
			if err != nil {
				return err
			}
			saved = saved.Plus(more)
		}
		return nil
	})
	return saved, err
}
