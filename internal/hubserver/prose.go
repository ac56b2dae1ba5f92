package hubserver

import (
	"context"
	"slices"

	"annals/internal/hub"
	"annals/internal/knowledge/view"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Prose that a model wrote from an item is an item of its own, which whoever purges the first may
// never have seen. So the hub writes its tombstone, whichever of the purge and the prose comes first.

// proseTombstones returns the tombstones of the prose, in the log or among events, that cites a purged item.
func (s *Server) proseTombstones(ctx context.Context, p hub.ProjectID, events []event.Event) ([]event.Event, error) {
	var purged, cited []event.ItemID
	var prose []event.Event
	for _, e := range events {
		if e.Op == item.OpPurged {
			purged = append(purged, e.Item)
		} else if cites := view.Cites(e); len(cites) > 0 {
			prose, cited = append(prose, e), append(cited, cites...)
		}
	}
	if len(purged) > 0 {
		stored, err := s.DB.WithOp(ctx, p, view.OpWritten)
		if err != nil {
			return nil, err
		}
		prose = append(prose, stored...)
	}
	if len(cited) > 0 {
		earlier, err := s.DB.Purged(ctx, p, cited)
		if err != nil {
			return nil, err
		}
		purged = append(purged, earlier...)
	}
	var tombstones []event.Event
	for _, e := range prose {
		if !slices.ContainsFunc(view.Cites(e), func(id event.ItemID) bool { return slices.Contains(purged, id) }) {
			continue
		}
		t, err := tombstoneOf(e)
		if err != nil {
			return nil, err
		}
		tombstones = append(tombstones, t)
	}
	return tombstones, nil
}

// tombstoneOf follows from the prose alone, so that every process and every retry makes the same event.
func tombstoneOf(prose event.Event) (event.Event, error) {
	body, err := event.Marshal(item.Removal{Type: view.ProseType, Why: view.CitedWasPurged})
	if err != nil {
		return event.Event{}, err
	}
	return event.Seal(event.Head{
		Op: item.OpPurged, Item: prose.Item, Follows: []event.ID{prose.ID}, Time: prose.Time,
		Actor: event.Actor{Kind: event.Agent, Name: "annals-hub"}, Checkout: "hub", Key: event.Digest(string(prose.ID)),
	}, body)
}
