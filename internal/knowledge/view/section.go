package view

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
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

// take picks the first few facts that are in force. Of two where one only repeats a part of the other, it keeps the fuller.
func take(facts []*Fact, most int) (s selection) {
	for _, f := range facts {
		switch {
		case len(s.facts) == most:
			if !f.Stale {
				s.leftOut++
			}
		case f.Stale:
			s.weakened = true
		case !slices.ContainsFunc(s.facts, func(taken *Fact) bool { return repeats(f, taken) }):
			s.facts = append(slices.DeleteFunc(s.facts, func(taken *Fact) bool { return repeats(taken, f) }), f)
		}
	}
	return s
}

// repeats reports whether a fact is no more than whole sentences of another. One that has been made a task is never passed over.
func repeats(f, other *Fact) bool {
	sentences := func(s string) string { return ". " + strings.TrimSuffix(s, ".") + ". " }
	return f.Task == "" && f.Missing == other.Missing && strings.Contains(sentences(other.Text), sentences(f.Text))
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
	if f.Missing {
		labels = append(labels, "not met yet")
	}
	if f.Severity != "" && f.Severity != "medium" {
		labels = append(labels, f.Severity)
	}
	if b.disputed[f.ID] {
		labels = append(labels, "disputed")
	}
	if f.Gone != "" {
		labels = append(labels, "outdated: "+f.Gone+" is gone")
	}
	s.Label = strings.Join(labels, ", ")
	if len(f.Replaces) > 0 {
		s.Text += fmt.Sprintf(" It replaces “%s”.", strings.Join(f.Replaces, "” and “"))
	}
	return s
}

// introduce quotes a fact in a section, after its topic unless that goes without saying.
func (b *builder) introduce(s *Section, f *Fact) {
	st, topic := b.say(f), cmp.Or(f.Heading, f.Area, f.Document)
	switch {
	case f.Main:
		topic = f.Title
	case f.Listed, f.Principle:
		topic = "" // it opens with its own name
	case topic == f.Document && strings.HasPrefix(strings.ToLower(f.Source.Path), "readme"):
		topic = "" // the project's name
	}
	topic = strings.TrimRight(topic, ".: ")
	body, words := st.Text, text.SetOf(topic)
	for _, joint := range []string{": ", ". "} {
		if rest, found := strings.CutPrefix(st.Text, topic+joint); found {
			body = rest
		}
	}
	known := s.Title + " " + body
	switch {
	case strings.TrimSuffix(body, ".") == topic:
	case f.Main && keyOf(topic) != keyOf(s.Title):
		known = "" // a list of decisions is read by their titles
	case slices.ContainsFunc(s.Statements, func(st Statement) bool { return st.Topic != "" }):
		known = s.Title // or it would seem to go on with the last
	}
	if body != st.Text {
		st.Text = capital(body)
	}
	keepsTopic := !f.Main && topic == s.topic
	if !keepsTopic && words.Shared(text.SetOf(known)) < len(words) {
		st.Topic = capital(topic)
		st.Text = st.Topic + afterTopic + st.Text
	}
	s.Statements = append(s.Statements, st)
	s.topic = topic
}

// afterTopic stands between a statement's topic and the rest of its text.
const afterTopic = " — "

// quote adds a section that quotes a selection.
func (b *builder) quote(group, title string, s selection) {
	b.add(b.quoting(group, title, s), s.weakened)
}

func (b *builder) quoting(group, title string, s selection) Section {
	section := Section{Group: group, Title: title, LeftOut: s.leftOut}
	for _, f := range s.facts {
		b.introduce(&section, f)
		section.rest = listing(f.Kind)
	}
	return section
}

// listing returns the command that gives all the facts of a kind.
func listing(kind atom.Kind) string {
	if kind == atom.Decision || kind == atom.Requirement || kind == Drift {
		return "annals list --type " + string(kind)
	}
	return "annals list --type atom --kind " + string(kind)
}

// add validates a section and adds it, unless it has nothing to say. One that has lost all its support stays, to show that.
func (b *builder) add(s Section, weakened bool) {
	s.Statements = slices.DeleteFunc(append([]Statement{}, s.Statements...), func(st Statement) bool { return Validate(st, b.citable) != nil })
	if len(s.Statements) == 0 && !weakened {
		return
	}
	parts := []string{"section/2", string(b.Name), s.Group, s.Title}
	for _, st := range s.Statements {
		parts = append(parts, fmt.Sprint(st))
		for _, id := range st.Cites {
			weakened = weakened || b.disputed[id]
			if b.byID[id] != nil {
				b.Sources[id] = b.byID[id].Source
			}
		}
	}
	s.Digest = event.Digest(parts...)
	s.State = b.Read
	if weakened {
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
