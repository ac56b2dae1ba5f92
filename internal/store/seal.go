package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/store/redact"
)

// add is the one way that an event comes to be: it redacts each body, checks
// it, places it after what is known about its item, and puts it in the local
// store. All are stored or none. The caller holds the lock.
func (s *Store) add(ctx context.Context, drafts []Draft) error {
	if len(drafts) == 0 {
		return nil
	}
	head := event.Head{
		Time: s.Now().Truncate(time.Microsecond), Actor: s.Actor(ctx), Checkout: s.Checkout, Branch: s.Branch, Commit: s.Project.Commit(ctx),
	}
	return s.Index.Snapshot(ctx, func() error {
		latest := map[event.ItemID]event.ID{} // among drafts, which the index does not know yet
		return s.Local.AddEach(ctx, len(drafts), func(i int) (event.Event, error) {
			d := drafts[i]
			op, ok := s.opts.Catalog.Op(d.Op)
			if !ok {
				return event.Event{}, fmt.Errorf("write %s: unknown operation", d.Op)
			}
			body, err := s.encode(op, d.Body)
			if err != nil {
				return event.Event{}, err
			}
			h, err := s.Index.History(ctx, d.Item)
			if err != nil {
				return event.Event{}, err
			}
			head.Op, head.Item, head.Follows, head.Key, head.Private = d.Op, d.Item, h.Next, s.key(d), op.Private || d.Private || h.Private()
			head.Derived = op.Derived || d.Derived
			if id, ok := latest[d.Item]; ok {
				head.Follows = append(head.Follows, id)
			}
			e, err := event.Seal(head, body)
			latest[d.Item] = e.ID
			return e, err
		})
	})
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
func (s *Store) encode(op item.Op, v any) ([]byte, error) {
	body, err := redactJSON(s.Redactor(), v)
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", op.Name, err)
	}
	if len(body) > event.MaxBodyBytes {
		return nil, problem.Invalid("too_large", "the text comes to %d KB, and one event holds at most %d KB", len(body)>>10, event.MaxBodyBytes>>10).
			WithHint("keep the long text in a file and record its path")
	}
	decoded := op.New()
	if unknown, err := event.Decode(body, decoded); unknown {
		return nil, fmt.Errorf("write %s: a %T is not its body: %w", op.Name, v, err)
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
