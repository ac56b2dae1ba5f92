package memory

import (
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Correction is what to change in a record.
type Correction struct {
	Title  string
	Fields map[string]string
	Unset  []string // fields to remove
	Paths  []string // nil leaves them
}

// Amend corrects a record with a new event that holds only what changed,
// and reports whether anything did.
func (m Memory) Amend(ctx context.Context, name string, c Correction) (item.Item, bool, error) {
	if c.Title == "" && len(c.Fields)+len(c.Unset) == 0 && c.Paths == nil {
		return item.Item{}, false, problem.Invalid("usage", "nothing to change was given").WithHint("give a title, a field or a path")
	}
	given := m.clean(item.Content{Title: c.Title, Fields: c.Fields, Paths: c.Paths})
	return m.change(ctx, name, func(it item.Item) ([]store.Draft, error) {
		after := item.Content{Type: it.Type, Title: it.Title, Fields: maps.Clone(it.Fields), Paths: given.Paths}
		maps.Copy(after.Fields, given.Fields)
		if c.Title != "" {
			after.Title = given.Title
		}
		a := item.Amendment{Fields: map[string]string{}}
		for _, field := range c.Unset {
			field = record.FieldName(field)
			delete(after.Fields, field)
			if field == item.PathsField {
				after.Paths = []string{}
			} else if _, had := it.Fields[field]; had {
				a.Fields[field] = ""
			}
		}
		if err := checkAmended(it, after); err != nil {
			return nil, err
		}
		// Restating a value in dispute is a change: it resolves the conflict.
		differs := func(field string, same bool) bool {
			return !same || slices.ContainsFunc(it.Conflicts, func(c item.Conflict) bool { return c.Field == field })
		}
		for field, value := range given.Fields {
			if differs(field, value == it.Fields[field]) {
				a.Fields[field] = value
			}
		}
		if c.Title != "" && differs(item.TitleField, after.Title == it.Title) {
			a.Title = after.Title
		}
		if differs(item.PathsField, slices.Equal(after.Paths, it.Paths)) {
			a.Paths = after.Paths
		}
		if _, changed := a.Fields["symptom"]; changed && it.Type == record.Failure && it.Fields["symptom"] != item.Unknown {
			return nil, problem.Invalid("symptom_is_fixed", "a failure keeps its symptom as first seen, which is what the next person will search for").
				WithHint("put what you know now in root_cause or in a new field")
		}
		if a.Title == "" && len(a.Fields) == 0 && a.Paths == nil {
			return nil, nil
		}
		return []store.Draft{{Item: it.ID, Op: item.OpAmended, Body: a}}, nil
	})
}

func checkAmended(it item.Item, after item.Content) error {
	if it.Type != rule.Type {
		return record.Check(after)
	}
	if after.Paths == nil {
		after.Paths = it.Paths
	}
	return rule.Check(after)
}

// Answer gives a question its answer. With no name for who answered, it is whoever runs the command.
func (m Memory) Answer(ctx context.Context, name, answer, by string) (item.Item, bool, error) {
	it, err := m.live(ctx, name)
	if err != nil {
		return it, false, err
	}
	if it.Type != record.Question {
		return it, false, problem.Invalid("not_a_question", "%s is a %s, not a question", it.ID, it.Type).
			WithHint("`annals amend` fills in any record's fields")
	}
	if by == "" {
		by = m.store.Actor(ctx).String()
	}
	return m.Amend(ctx, string(it.ID), Correction{Fields: map[string]string{"answer": answer, "answered_by": by}})
}

// Link links one item to another, and reports whether the link is new.
func (m Memory) Link(ctx context.Context, from, linkType, to string) (item.Item, bool, error) {
	return m.change(ctx, from, func(it item.Item) ([]store.Draft, error) {
		target, err := m.live(ctx, to)
		link := item.Link{Type: record.FieldName(m.store.Redactor().Text(linkType)), To: target.ID}
		switch {
		case err != nil:
			return nil, err
		case link.Type == "" || target.ID == it.ID:
			return nil, problem.Invalid("invalid_link", "a link needs a type and two different items").
				WithHint("for example: annals link NEW supersedes OLD")
		case slices.Contains(it.Links, link):
			return nil, nil
		}
		return []store.Draft{{Item: it.ID, Op: item.OpLinked, Body: link}}, nil
	})
}

// Occurred adds an occurrence to a failure, unless the same entry is there already or a tool has counted this incident.
func (m Memory) Occurred(ctx context.Context, name, source, note string) (it item.Item, counted bool, err error) {
	o := m.occurrence(source, note)
	it, _, err = m.change(ctx, name, func(it item.Item) ([]store.Draft, error) {
		facts, err := factsOf(it)
		if err != nil {
			return nil, err
		}
		entries, err := m.entriesOf(ctx, it)
		if err != nil || facts.Counts(entries.keyOf(o)) {
			return nil, err
		}
		ownKey := o.Key
		o.Key = m.incidentOf(ctx, it, entries, o)
		counted = !facts.Counts(o.Key)
		return []store.Draft{{Item: it.ID, Op: failure.OpSeen, Key: ownKey, Body: o}}, nil
	})
	return it, counted, err
}

// Retract removes an item from every answer. Its events stay in the ledger.
func (m Memory) Retract(ctx context.Context, name, why string) (item.Item, error) {
	if err := checkReason(why); err != nil {
		return item.Item{}, err
	}
	it, _, err := m.change(ctx, name, func(it item.Item) ([]store.Draft, error) {
		if it.Type == rule.Type && it.Status == rule.Proven {
			return nil, problem.Invalid("proven_rule", "%s is a proven rule", it.ID).WithHint("a person can end it with `annals rule retire %s --why W`", it.ID)
		}
		return []store.Draft{{Item: it.ID, Op: item.OpRetracted, Body: item.Removal{Type: it.Type, Why: why}}}, nil
	})
	return it, err
}

// Purge retracts an item, retracted or not, and erases its text as store.Purge
// does, and empties the private tables that may be quoting it. It returns what is left of it, and the checkouts whose ledgers changed.
func (m Memory) Purge(ctx context.Context, name, why string, quoting ...string) (item.Item, []string, error) {
	if err := checkReason(why); err != nil {
		return item.Item{}, nil, err
	}
	h, err := m.store.Find(ctx, name)
	if err != nil {
		return h.Item, nil, err
	}
	changed, err := m.store.Purge(ctx, h.Item.ID, why, append(Private(), quoting...)...)
	if err != nil {
		return h.Item, changed, err
	}
	it, err := m.item(ctx, h.Item.ID)
	return it, changed, err
}

// Private returns the names of the tables that quote commands and output, for a purge to empty. They are cheap to lose.
func Private() []string { return []string{streakTable, lastRunTable, ciTable} }

func checkReason(why string) error {
	if strings.TrimSpace(why) == "" {
		return problem.Invalid("usage", "a reason is needed").WithHint("give one with --why")
	}
	return nil
}

func flaked(id event.ItemID) store.Draft {
	return store.Draft{Item: id, Op: failure.OpFlaked, Key: event.Digest("flaked"), Body: failure.Flaked{Note: "failed and passed on the same content"}}
}
