package view

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"annals/internal/store/event"
	"annals/internal/text"
)

func where(facts []*Fact, keep func(*Fact) bool) []*Fact {
	return slices.DeleteFunc(slices.Clone(facts), func(f *Fact) bool { return !keep(f) })
}

func inForce(f *Fact) bool { return !f.Stale }

// selection is what was taken for a section.
type selection struct {
	facts   []*Fact
	leftOut int
	// weakened says that a stale fact would have been taken.
	weakened bool
}

// take picks the first few facts that are in force, passing over one that only repeats another.
func take(facts []*Fact, most int) (s selection) {
	const repeat = 0.9
	var said []text.Set
	for _, f := range facts {
		switch {
		case len(s.facts) == most:
			if !f.Stale {
				s.leftOut++
			}
		case f.Stale:
			s.weakened = true
		default:
			words := text.SetOf(f.Text)
			repeats := func(i int) bool {
				return said[i].Likeness(words) >= repeat && (strings.Contains(s.facts[i].Text, f.Text) || strings.Contains(f.Text, s.facts[i].Text))
			}
			i := 0
			for i < len(said) && !repeats(i) {
				i++
			}
			if i == len(said) {
				s.facts, said = append(s.facts, f), append(said, words)
			}
		}
	}
	return s
}

// inReadingOrder returns the selection in the order of its sources.
func (s selection) inReadingOrder() selection {
	s.facts = slices.SortedFunc(slices.Values(s.facts), readingOrder)
	return s
}

// say quotes a fact.
func (b *builder) say(f *Fact) Statement {
	s := Statement{Text: f.Text, Cites: []event.ItemID{f.ID}}
	var labels []string
	for _, label := range []struct {
		when  bool
		words string
	}{{f.Missing, "not met yet"}, {f.Severity != "" && f.Severity != "medium", f.Severity}, {b.disputed[f.ID], "disputed"}} {
		if label.when {
			labels = append(labels, label.words)
		}
	}
	if s.Label = strings.Join(labels, ", "); len(f.Replaces) > 0 {
		s.Text += fmt.Sprintf(" It replaces “%s”.", strings.Join(f.Replaces, "” and “"))
	}
	return s
}

// quote adds a section that quotes a selection.
func (b *builder) quote(group, title string, s selection) {
	section := Section{Group: group, Title: title, LeftOut: s.leftOut}
	for _, f := range s.facts {
		section.Statements = append(section.Statements, b.say(f))
	}
	b.add(section, s.weakened)
}

// add validates a section and adds it, unless it has nothing to say. One that has lost all its support stays, to show that.
func (b *builder) add(s Section, weakened bool) {
	s.Statements = slices.DeleteFunc(append([]Statement{}, s.Statements...), func(st Statement) bool { return Validate(st, b.citable) != nil })
	if len(s.Statements) == 0 && !weakened {
		return
	}
	parts := []string{"section/1", string(b.Name), s.Group, s.Title}
	for _, st := range s.Statements {
		parts = append(parts, fmt.Sprint(st))
		for _, id := range st.Cites {
			if weakened = weakened || b.disputed[id]; b.byID[id] != nil {
				b.Sources[id] = b.byID[id].Source
			}
		}
	}
	if s.Digest, s.State = event.Digest(parts...), b.Read; weakened {
		s.State = weaker(s.State, PreviewStable)
	}
	b.Sections = append(b.Sections, s)
}

func (b *builder) citable(id event.ItemID) bool { return b.byID[id] != nil && !b.byID[id].Stale }

// Validate returns an error for a statement that cites nothing, or cites an item that is not
// in force: one that is unknown, dismissed, superseded or stale.
func Validate(s Statement, inForce func(event.ItemID) bool) error {
	switch {
	case strings.TrimSpace(s.Text) == "":
		return errors.New("it says nothing")
	case len(s.Cites) == 0:
		return errors.New("it cites nothing")
	}
	for _, id := range s.Cites {
		if !inForce(id) {
			return fmt.Errorf("it cites %s, which is not in force", id)
		}
	}
	return nil
}
