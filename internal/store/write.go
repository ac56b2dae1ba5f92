package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
	"annals/internal/store/redact"
)

// Draft is an event that has not been written yet.
type Draft struct {
	Item event.ItemID
	Op   event.Op
	// Key is the event.Digest of the real-world fact, or "" for a random one.
	Key  string
	Body any
}

// Note stores events in the local store alone, and leaves the work tree as it
// is. It is for whatever happens on its own. All are stored or none, and a nil
// error means that they will outlive a crash.
func (s *Store) Note(ctx context.Context, drafts ...Draft) error {
	return s.Locked(ctx, func() error {
		events, err := s.seal(ctx, drafts)
		if err != nil {
			return err
		}
		if err := s.Local.Add(ctx, events); err != nil {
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

// Commit is Note for a deliberate write: it also adds a segment to the ledger,
// which takes this checkout's unsaved events along. After an error the drafts
// are either all absent or all in the local store, and retrying is safe.
func (s *Store) Commit(ctx context.Context, drafts ...Draft) (saved Saved, err error) {
	err = s.Locked(ctx, func() error {
		unsaved, err := s.Index.Unsaved(ctx)
		if err != nil {
			return err
		}
		events, err := s.seal(ctx, drafts)
		if err != nil {
			return err
		}
		if err := s.Local.Add(ctx, events); err != nil {
			return err
		}
		saved, err = s.publish(ctx, append(bare(unsaved), events...))
		return err
	})
	return saved, err
}

// publish adds events, which some store holds already, to the ledger. The caller holds the lock.
func (s *Store) publish(ctx context.Context, events []event.Event) (saved Saved, err error) {
	if len(events) == 0 {
		return saved, nil
	}
	if events, err = s.withTombstones(ctx, events); err != nil {
		return saved, err
	}
	if err = s.Project.Protect(); err == nil {
		saved.Files, err = s.ledger.Append(s.Now(), events)
	}
	if err != nil {
		s.Index.Recheck()
		return saved, problem.Unavailable("not_saved", "%w", err).
			WithHint("nothing is lost: the events are kept as unsaved, and `annals save` writes them once this is mended")
	}
	saved.Events = len(events)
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

// seal is the one way that an event comes to be: it redacts each body, checks
// it, and places it after what is known about its item.
func (s *Store) seal(ctx context.Context, drafts []Draft) ([]event.Event, error) {
	if len(drafts) == 0 {
		return nil, nil
	}
	head := event.Head{Actor: s.Actor(ctx), Checkout: s.Checkout, Branch: s.Branch, Commit: s.Project.Commit(ctx)}
	now := s.Now().Truncate(time.Microsecond)
	events := make([]event.Event, 0, len(drafts))
	pending := map[event.ItemID][]item.Stored{}
	for _, d := range drafts {
		body, err := s.encode(d)
		if err != nil {
			return nil, err
		}
		h, err := s.Index.History(ctx, d.Item)
		if err != nil {
			return nil, err
		}
		if earlier := pending[d.Item]; len(earlier) > 0 {
			h = s.opts.Catalog.Fold(d.Item, append(h.Events, earlier...))
		}
		head.Op, head.Item, head.Follows, head.Time, head.Key = d.Op, d.Item, h.Next, now, s.key(d)
		e, err := event.Seal(head, body)
		if err != nil {
			return nil, err
		}
		events = append(events, e)
		pending[d.Item] = append(pending[d.Item], item.Stored{Event: e, Place: item.Unsaved})
	}
	return events, nil
}

// key returns a draft's key as it will be stored. A head outlives a purge, so text never goes there.
func (s *Store) key(d Draft) string {
	switch {
	case d.Key == "":
		return project.RandomHex(8)
	case event.IsItemID(d.Key): // the form of every digest
		return d.Key
	}
	return event.Digest(s.Redactor().Text(d.Key))
}

// Actor returns who new events are signed by.
func (s *Store) Actor(ctx context.Context) event.Actor {
	a := &s.opts.Actor
	if a.Kind == "" {
		a.Kind = event.Person
	}
	if a.Kind == event.Person && a.Name == "" {
		a.Name = s.Project.Value(ctx, "config", "user.name")
	}
	r := s.Redactor()
	return event.Actor{Kind: a.Kind, Name: r.Text(a.Name), Session: r.Text(a.Session)}
}

// encode returns a draft's body as it will be stored.
func (s *Store) encode(d Draft) ([]byte, error) {
	op, ok := s.opts.Catalog.Op(d.Op)
	if !ok {
		return nil, fmt.Errorf("write %s: unknown operation", d.Op)
	}
	body, err := redactJSON(s.Redactor(), d.Body)
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", d.Op, err)
	}
	if len(body) > event.MaxBodyBytes {
		return nil, problem.Invalid("too_large", "the text comes to %d KB, and one event holds at most %d KB", len(body)>>10, event.MaxBodyBytes>>10).
			WithHint("keep the long text in a file and record its path")
	}
	decoded := op.New()
	if unknown, err := event.Decode(body, decoded); unknown {
		return nil, fmt.Errorf("write %s: a %T is not its body: %w", d.Op, d.Body, err)
	}
	if checked, ok := decoded.(interface{ Check() error }); ok {
		return body, checked.Check()
	}
	return body, nil
}

// redactJSON encodes v with the secrets removed from every string in it, names included.
func redactJSON(r *redact.Redactor, v any) ([]byte, error) {
	raw, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	return event.Marshal(redactTree(r, "", tree))
}

func redactTree(r *redact.Redactor, name string, tree any) any {
	switch v := tree.(type) {
	case string:
		return r.Field(name, v)
	case []any:
		for i := range v {
			v[i] = redactTree(r, name, v[i])
		}
	case map[string]any:
		clean := make(map[string]any, len(v))
		for name, child := range v {
			clean[r.Text(name)] = redactTree(r, name, child)
		}
		return clean
	}
	return tree
}

// bare returns the events without their places.
func bare(stored []item.Stored) []event.Event {
	events := make([]event.Event, len(stored))
	for i, e := range stored {
		events[i] = e.Event
	}
	return events
}
