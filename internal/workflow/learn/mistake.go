package learn

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"annals/internal/memory/failure"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/workflow/learn/detect"
)

// The fields of a learnt failure that only this package reads.
const (
	fieldEvidence = "evidence"
	fieldFixedAt  = "worked_at"
	fieldRule     = "rule"
	fieldWithout  = "without"
	fieldFolder   = "folder"
	fieldScope    = "whatever_the_arguments"
)

// perKey is how many mistakes are looked at for one command or one error.
const perKey = 8

// Mistake is a failure that was learnt from sessions.
type Mistake struct {
	ID       event.ItemID `json:"id"`
	Kind     string       `json:"kind" jsonschema:"command, setup or rule"`
	Title    string       `json:"title"`
	Message  string       `json:"message" jsonschema:"what the tool printed"`
	Fix      string       `json:"fix,omitempty"`
	Sessions int          `json:"sessions" jsonschema:"how many made it"`
	Session  session.ID   `json:"session,omitempty" jsonschema:"the latest that did"`
	Step     int          `json:"step,omitempty"`

	item    item.Item
	facts   *failure.Facts
	trigger detect.Trigger
}

func mistakeOf(it item.Item) Mistake {
	facts := failure.FactsOf(it)
	m := Mistake{
		ID: it.ID, Kind: it.Fields[failure.FieldLearnt], Title: it.Title, Message: it.Fields["symptom"], Sessions: len(facts.Occurrences),
		item: it, facts: facts, trigger: readTrigger(it.Fields),
	}
	if fix := it.Fields["fix"]; fix != item.Unknown {
		m.Fix = fix
	}
	for _, o := range facts.Occurrences {
		id, step, _ := strings.Cut(o.Note, ":")
		if number, err := strconv.Atoi(step); err == nil && event.IsItemID(id) {
			m.Session, m.Step = session.ID(id), number
		}
	}
	return m
}

func writeTrigger(fields map[string]string, t detect.Trigger) {
	fields[failure.FieldCommand] = strings.Join(t.Head, " ")
	if t.With != "" {
		fields[failure.FieldWith] = t.With
	}
	if t.Without != "" {
		fields[fieldWithout] = t.Without
	}
	if t.AtRoot {
		fields[fieldFolder] = "."
	}
	if t.Always {
		fields[fieldScope] = "yes"
	}
}

func readTrigger(fields map[string]string) detect.Trigger {
	return detect.Trigger{
		Head: strings.Fields(fields[failure.FieldCommand]), With: fields[failure.FieldWith], Without: fields[fieldWithout],
		AtRoot: fields[fieldFolder] == ".", Always: fields[fieldScope] == "yes",
	}
}

// matcher returns a test of whether a command is one that has failed in this way. Where the error does not blame
// the trigger's own words, it must also be run on the same thing, until it has failed on several.
func (m Mistake) matcher() func(detect.Command) bool {
	const several = 3
	var targets []string
	for _, o := range m.facts.Occurrences {
		if m.trigger.Always || len(targets) >= several {
			break
		}
		for _, c := range detect.Commands(o.Excerpt, "") {
			if !slices.Contains(targets, c.Target()) {
				targets = append(targets, c.Target())
			}
		}
	}
	return func(c detect.Command) bool {
		if !m.trigger.Matches(c) {
			return false
		}
		if m.trigger.Always {
			return true
		}
		hasFailedOnTarget := len(targets) >= several || slices.Contains(targets, c.Target())
		return hasFailedOnTarget && c.Dir != session.Elsewhere && !c.AsksForHelp()
	}
}

func load(ctx context.Context, s *store.Store, ids []event.ItemID) ([]Mistake, error) {
	items, err := s.Index.Items(ctx, ids)
	var mistakes []Mistake
	for _, it := range items {
		if failure.IsLearnt(it) && len(failure.FactsOf(it).Signatures) > 0 {
			mistakes = append(mistakes, mistakeOf(it))
		}
	}
	return mistakes, err
}

// lookUp returns up to limit mistakes that have a key, those of the most sessions first.
func lookUp(ctx context.Context, s *store.Store, key item.Key, limit int) ([]Mistake, error) {
	ids, err := s.Index.Top(ctx, key, limit)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return load(ctx, s, ids)
}
