package local

import (
	"context"
	"errors"

	"annals/internal/store/event"
	"annals/internal/store/sqlite"
)

// Receive is Add for events from a hub, and returns how many the store lacked.
// What note writes to the store's tables is committed with them.
func (s *Store) Receive(ctx context.Context, events []event.Event, note func() error) (added int, err error) {
	err = s.db.Write(ctx, func() error {
		before, err := s.End(ctx)
		if err != nil {
			return err
		}
		err = s.AddEach(ctx, len(events), func(i int) (event.Event, error) {
			e := events[i]
			e.Fetched = true
			return e, nil
		})
		if err != nil {
			return err
		}
		if added, err = sqlite.Value[int](ctx, s.db, "SELECT count(*) FROM events WHERE seq > ?", before.Seq); err != nil {
			return s.explain(err)
		}
		return note()
	})
	return added, err
}

var errEnough = errors.New("enough")

// Own calls visit with the events after seq that were not fetched, and with fetched ones as far as
// fetchedUntil, for as long as it returns true. It returns the seq that the next call should start after.
func (s *Store) Own(ctx context.Context, seq, fetchedUntil int64, visit func(event.Event) bool) (int64, error) {
	end, err := s.End(ctx)
	if err != nil {
		return seq, err
	}
	var line []byte
	err = s.db.Each(ctx, "SELECT seq, line FROM events WHERE seq > ? AND seq <= ? AND (NOT fetched OR seq <= ?) ORDER BY seq",
		[]any{seq, end.Seq, fetchedUntil}, []any{&seq, &line}, func() error {
			if e, err := event.Parse(line); err == nil && !visit(e) {
				return errEnough
			}
			return nil
		})
	if errors.Is(err, errEnough) {
		return seq, nil
	}
	return end.Seq, s.explain(err)
}

// Find returns an event's seq, or 0 if the store lacks it, and whether it was fetched.
func (s *Store) Find(ctx context.Context, id event.ID) (seq int64, fetched bool, err error) {
	err = s.db.Each(ctx, "SELECT seq, fetched FROM events WHERE id = ?", []any{id}, []any{&seq, &fetched}, nil)
	return seq, fetched, s.explain(err)
}
