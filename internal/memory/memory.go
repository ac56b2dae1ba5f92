// Package memory answers "has this broken before, and what did we decide?".
// It writes records, recognises failures in tools' output, counts how often
// they come back, and chooses what a new session should be told.
package memory

import (
	"context"
	"slices"
	"strings"
	"time"

	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Parts returns the folds of the items that memory owns.
func Parts() []item.Part {
	return []item.Part{record.Part(), failure.Part(), candidate.Part(), rule.Part()}
}

// Memory is the memory of one checkout.
type Memory struct {
	store *store.Store
}

// New returns the memory kept in s.
func New(s *store.Store) Memory { return Memory{s} }

// item folds one item as it is now.
func (m Memory) item(ctx context.Context, id event.ItemID) (item.Item, error) {
	h, err := m.store.Index.History(ctx, id)
	return h.Item, err
}

// live finds an item that may still be changed.
func (m Memory) live(ctx context.Context, name string) (item.Item, error) {
	h, err := m.store.Find(ctx, name)
	if err == nil && h.Item.Removed() {
		err = problem.Invalid("retracted", "%s has been retracted", h.Item.ID).WithHint("`annals add` records it anew")
	}
	return h.Item, err
}

// change finds a live item and commits the events that decide returns for it.
// It returns the item as it is afterwards, and whether there were any.
func (m Memory) change(ctx context.Context, name string, decide func(item.Item) ([]store.Draft, error)) (it item.Item, changed bool, err error) {
	err = m.store.Locked(ctx, func() error {
		if it, err = m.live(ctx, name); err != nil {
			return err
		}
		drafts, err := decide(it)
		if err != nil || len(drafts) == 0 {
			return err
		}
		if _, err := m.store.Commit(ctx, drafts...); err != nil {
			return err
		}
		changed = true
		it, err = m.item(ctx, it.ID)
		return err
	})
	return it, changed, err
}

// clean returns a record as it will be stored, so that ids are derived from redacted text alone.
func (m Memory) clean(c item.Content) item.Content {
	r := m.store.Redactor()
	c.Title = r.Text(c.Title) // before tidying joins its lines
	fields := make(map[string]string, len(c.Fields))
	for name, value := range c.Fields {
		fields[r.Text(name)] = r.Field(name, value)
	}
	c.Fields = fields
	c.Paths = m.cleanAll(c.Paths)
	c.Aliases = m.cleanAll(c.Aliases)
	return record.Tidy(c)
}

// cleanAll redacts each value and drops repeats. It keeps nil apart from empty.
func (m Memory) cleanAll(values []string) []string {
	cleaned := values[:0:0]
	for _, v := range values {
		v = m.store.Redactor().Text(strings.TrimSpace(v))
		if v != "" && !slices.Contains(cleaned, v) {
			cleaned = append(cleaned, v)
		}
	}
	return cleaned
}

// occurrence returns a keyed occurrence, reported today by this checkout.
func (m Memory) occurrence(source, note string) failure.Occurrence {
	r := m.store.Redactor()
	source = strings.TrimSpace(source)
	if source == "" {
		source = failure.SourceSelfReport
	}
	return failure.Occurrence{
		Date: m.store.Now().Format(time.DateOnly), Source: r.Text(source), Note: r.Text(strings.TrimSpace(note)), Checkout: m.store.Checkout,
	}.Keyed()
}

func factsOf(it item.Item) (*failure.Facts, error) {
	if facts := failure.FactsOf(it); facts != nil {
		return facts, nil
	}
	return nil, problem.Invalid("not_a_failure", "%s is a %s, and only a failure has occurrences", it.ID, it.Type).
		WithHint("`annals list --type failure` shows the failures")
}
