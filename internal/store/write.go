package store

import (
	"context"
	"slices"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
)

// Draft is an event that has not been written yet.
type Draft struct {
	Item event.ItemID
	Op   event.Op
	// Key is the event.Digest of the real-world fact, or "" for a random one.
	Key  string
	Body any
	// Derived and Private mark this one event as an item.Op's fields of those names mark all of its own.
	Derived, Private bool
}

// Note stores events in the local store alone, and leaves the work tree as it
// is. It is for whatever happens on its own. All are stored or none, and a nil
// error means that they will outlive a crash.
func (s *Store) Note(ctx context.Context, drafts ...Draft) error {
	return s.Locked(ctx, func() error {
		if err := s.add(ctx, drafts); err != nil {
			return err
		}
		return s.Index.Wrote(ctx, nil)
	})
}

// Saved says what a deliberate write added to the ledger.
type Saved struct {
	Events int
	Files  []ledger.Name
}

// Plus returns what two writes added.
func (s Saved) Plus(more Saved) Saved {
	return Saved{s.Events + more.Events, append(s.Files, more.Files...)}
}

// Commit is Note for a deliberate write: it also adds a segment to the ledger,
// which takes this checkout's unsaved events along. After an error the drafts
// are either all absent or all in the local store, and retrying is safe.
func (s *Store) Commit(ctx context.Context, drafts ...Draft) (saved Saved, err error) {
	err = s.Locked(ctx, func() error {
		unsaved, err := s.Index.Unsaved(ctx)
		if err != nil {
			return err
		}
		start, err := s.Local.End(ctx)
		if err != nil {
			return err
		}
		if err := s.add(ctx, drafts); err != nil {
			return err
		}
		needed, err := s.neededBy(ctx, unsaved, drafts)
		if err != nil {
			return err
		}
		saved, err = s.publish(ctx, append(needed, eventsOf(unsaved)...), start.Seq)
		return err
	})
	return saved, err
}

// publish adds to the ledger events that some store holds already, and then
// the local store's events after seq. It holds one segment in memory at a
// time, however many there are. The caller holds the lock.
func (s *Store) publish(ctx context.Context, events []event.Event, seq int64) (saved Saved, err error) {
	if s.Project.Mode == project.Sandboxed && s.Project.Private() {
		return saved, s.Index.Wrote(ctx, nil) // the ledger is out of reach, and the next write from outside saves them
	}
	if events, err = s.withTombstones(ctx, events); err != nil {
		return saved, err
	}
	size := 0
	flush := func() error {
		if len(events) == 0 {
			return nil
		}
		if err := s.Project.Protect(ctx); err != nil {
			return err
		}
		files, err := s.ledger.Append(s.Now(), events)
		saved, events, size = saved.Plus(Saved{len(events), files}), nil, 0
		return err
	}
	err = s.Local.Since(ctx, seq, func(e event.Event) error {
		if !e.Private && !e.Derived {
			events, size = append(events, e), size+len(e.Line)
		}
		if size < ledger.MaxSegmentBytes-2*event.MaxBodyBytes {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		s.Index.Recheck()
		return Saved{}, problem.Unavailable("not_saved", "%w", err).
			WithHint("nothing is lost: the events are kept as unsaved, and `annals save` writes them once this is mended")
	}
	return saved, s.Index.Wrote(ctx, saved.Files)
}

// withTombstones adds to events, which are bound for the ledger, the purges that
// explain their missing bodies. A purge made on another branch is otherwise
// known to this clone alone, and every other would take the gap for tampering.
func (s *Store) withTombstones(ctx context.Context, events []event.Event) ([]event.Event, error) {
	all := slices.Clip(events)
	for _, e := range events {
		if e.Body != nil {
			continue
		}
		h, err := s.Index.History(ctx, e.Item)
		if err != nil {
			return nil, err
		}
		for _, t := range h.Tombstones {
			if t.Place != item.Saved && !slices.ContainsFunc(all, func(e event.Event) bool { return e.ID == t.ID }) {
				all = append(all, t.Event)
			}
		}
	}
	return all, nil
}

// eventsOf returns the events without their places.
func eventsOf(stored []item.Stored) []event.Event {
	events := make([]event.Event, len(stored))
	for i, e := range stored {
		events[i] = e.Event
	}
	return events
}
