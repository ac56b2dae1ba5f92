package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
)

// neededBy returns the derived events that the ledger must gain along with others, so that those are about something in every clone.
func (s *Store) neededBy(ctx context.Context, unsaved []item.Stored, drafts []Draft) ([]event.Event, error) {
	const bulk = 1000 // more at once are an import, which refers to nothing derived
	var ids, linked []event.ItemID
	for _, e := range unsaved {
		ids = append(ids, e.Item)
	}
	for _, d := range drafts[:min(len(drafts), bulk)] {
		ids, linked = append(ids, d.Item), append(linked, linksIn(d)...)
	}
	return s.derivedFor(ctx, ids, linked, false)
}

// linksIn returns the items that a draft's body names as "to", or in "links". The index does not know of them yet.
func linksIn(d Draft) (ids []event.ItemID) {
	var body struct {
		item.Link
		Links []item.Link
	}
	data, _ := event.Marshal(d.Body) // it has been stored, so it encodes
	_ = json.Unmarshal(data, &body)  // a body of another shape has no links
	for _, link := range append(body.Links, body.Link) {
		if link.To != "" {
			ids = append(ids, link.To)
		}
	}
	return ids
}

// derivedFor returns the unsaved derived events of some items, of those that they link to, and so on through derived items.
// Unless outside is set it holds back what quotes a source outside the repository, and says so if that leaves a link with no end.
func (s *Store) derivedFor(ctx context.Context, ids, linked []event.ItemID, outside bool) (events []event.Event, err error) {
	err = s.Index.Snapshot(ctx, func() error {
		queue, given, met := slices.Concat(ids, linked), len(ids), map[event.ItemID]bool{}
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
			if !outside {
				had := len(lacking)
				lacking = withoutOutside(h, lacking)
				if had > 0 && lacking == nil && i >= given {
					s.opts.Progress(fmt.Sprintf("holding back %s, which quotes a source outside the repository; `annals save --atoms --outside` saves it", h.Item.ID))
				}
			}
			events = append(events, lacking...)
			if i < given || len(lacking) > 0 {
				for _, link := range h.Item.Links {
					queue = append(queue, link.To)
				}
			}
		}
		return nil
	})
	return events, err
}

// Rederives reports whether every checkout makes an event like e for itself, so that a hub need not pass it on.
func (s *Store) Rederives(e event.Event) bool { return s.opts.Catalog.Rederives(e) }

// lackingDerived returns an item's derived events that say what the ledger does not.
func lackingDerived(h item.History) (events []event.Event) {
	for _, e := range h.Events {
		sameSaved := func(other item.Stored) bool {
			return other.Place == item.Saved && other.Op == e.Op && other.Key == e.Key
		}
		isOurs := !e.Private && !e.Fetched
		if e.Derived && isOurs && e.Body != nil && !h.Purged(e.Event) && !slices.ContainsFunc(h.Events, sameSaved) {
			events = append(events, e.Event)
		}
	}
	return events
}

// withoutOutside returns those of an item's events whose bodies do not have "outside":true.
// It returns nil for an item that is known only through such events.
func withoutOutside(h item.History, events []event.Event) []event.Event {
	isOutside := func(e event.Event) bool {
		var body struct{ Outside bool }
		return json.Unmarshal(e.Body, &body) == nil && body.Outside
	}
	first := slices.IndexFunc(events, isOutside)
	if first >= 0 && !slices.ContainsFunc(h.Events, func(e item.Stored) bool {
		shareable := e.Place == item.Saved || !isOutside(e.Event)
		return e.Op == events[first].Op && shareable
	}) {
		return nil
	}
	return slices.DeleteFunc(events, isOutside)
}

// SaveDerived adds to the ledger the derived events of some items, and of those that they link to,
// but for those that quote a source outside the repository.
func (s *Store) SaveDerived(ctx context.Context, ids []event.ItemID) (Saved, error) {
	return s.saveDerived(ctx, ids, false)
}

// SaveOutside is SaveDerived for a user who has agreed to save quotes from outside the repository.
func (s *Store) SaveOutside(ctx context.Context, ids []event.ItemID) (Saved, error) {
	return s.saveDerived(ctx, ids, true)
}

func (s *Store) saveDerived(ctx context.Context, ids []event.ItemID, outside bool) (saved Saved, err error) {
	const batch = ledger.MaxSegmentBytes / 4096 // items; a segment's worth
	err = s.Locked(ctx, func() error {
		for ids := range slices.Chunk(ids, batch) {
			events, err := s.derivedFor(ctx, ids, nil, outside)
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
