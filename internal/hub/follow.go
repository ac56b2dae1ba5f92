package hub

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/local"
)

// progressTable holds a progress by the local store's id, since one store may absorb another's tables.
const progressTable = "hub"

// progress is how much a local store and a log have exchanged. It names no hub: a cursor is valid in one log alone.
type progress struct {
	Fetched Cursor `json:"fetched"`
	// Acknowledged is the cursor of the last receipt. While the log holds it, it holds all that was sent.
	Acknowledged Cursor `json:"acknowledged"`
	// Sent is the local store's last event that needs no sending.
	Sent int64 `json:"sent"`
	// Resend is its last event when the log was found changed. Up to there, fetched events are sent too.
	Resend int64 `json:"resend,omitempty"`
	// Purged holds the items whose tombstones a checkout has fetched, until Options.OnPurged has dealt with them.
	Purged []event.ItemID `json:"purged,omitempty"`
	// KeepsRefusals says that whatever was sent and refused is in refusedTable.
	KeepsRefusals bool `json:"keeps_refusals,omitempty"`
}

// follower brings a log's events into a store.
type follower struct {
	store *store.Store
	id    string
	progress
	// keepsDerived is false for a checkout, which derives its own from its own files. It keeps only their heads, to know that they need no sending.
	keepsDerived bool

	added int
	// served, unless it is nil, gathers every event that the log was seen to hold.
	served map[event.ID]bool
}

func newFollower(ctx context.Context, s *store.Store) (*follower, error) {
	end, err := s.Local.End(ctx)
	if err != nil {
		return nil, err
	}
	f := &follower{store: s, id: end.Store}
	f.progress, _, err = local.NewTable[progress](s.Local, progressTable).Get(ctx, f.id)
	return f, err
}

func (f *follower) save(ctx context.Context) error {
	return local.NewTable[progress](f.store.Local, progressTable).Put(ctx, f.id, f.progress)
}

// Follow adds to a replica's store and its index what a log has gained since the last call, and returns the cursor that it has reached.
func Follow(ctx context.Context, s *store.Store, read func(ctx context.Context, after Cursor) (Page, error)) (Cursor, error) {
	f, err := newFollower(ctx, s)
	if err != nil {
		return Cursor{}, err
	}
	f.keepsDerived = true
	err = f.follow(ctx, read)
	return f.Fetched, err
}

func (f *follower) follow(ctx context.Context, read func(context.Context, Cursor) (Page, error)) error {
	// A long log is taken in large steps, since each rewrites much of the index, but not in one, since each holds the clone's lock.
	const stepBytes = 32 << 20
	var events []event.Event
	for size, page := 0, (Page{End: f.Fetched, More: true}); page.More; {
		next, err := read(ctx, page.End)
		if err != nil { // what has come is kept, or a link that often fails would never get through a step
			return cmp.Or(f.receive(ctx, events, page.End), err)
		}
		page = next
		for _, line := range page.Lines {
			e, err := event.Parse(line)
			if err != nil {
				return fmt.Errorf("the hub gave a damaged event: %w", err)
			}
			if f.store.Rederives(e) && !f.keepsDerived {
				e = e.WithoutBody()
			}
			size += len(line)
			if !e.Private {
				events = append(events, e)
			}
		}
		if page.More && size < stepBytes {
			continue
		}
		if err := f.receive(ctx, events, page.End); err != nil {
			return err
		}
		events, size = nil, 0
	}
	return nil
}

// receive stores events along with the cursor after them. Indexing them drops the bodies that a tombstone among them covers.
func (f *follower) receive(ctx context.Context, events []event.Event, end Cursor) error {
	if end == f.Fetched {
		return nil
	}
	for _, e := range events {
		isReplica := f.keepsDerived
		if e.Op == item.OpPurged && !isReplica && !slices.Contains(f.Purged, e.Item) {
			f.Purged = append(f.Purged, e.Item)
		}
		if f.served != nil {
			f.served[e.ID] = true
		}
	}
	return f.store.Locked(ctx, func() error {
		f.Fetched = end
		added, err := f.store.Local.Receive(ctx, events, func() error { return f.save(ctx) })
		if err != nil {
			return err
		}
		f.added += added
		return f.store.Index.Wrote(ctx, nil)
	})
}
