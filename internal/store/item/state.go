package item

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"annals/internal/store/event"
)

// The title and the paths are corrected just as fields are, under names that no field may have.
const (
	TitleField = "title"
	PathsField = "paths"
)

// write is one value of a field that no later event has knowingly replaced.
type write struct {
	by    []fact // the events that said it; to have seen one is to have seen the value
	value string
}

func written(step Step, value string) write { return write{[]fact{factOf(step.Event)}, value} }

// state folds what all items share.
type state struct {
	item      *Item
	events    []Stored
	firstSeen []string
	// writes holds each field's rival values, the one in force first.
	writes map[string][]write
	// past holds the values that each field has had, to tell news from a repeat.
	past map[string][]string
}

func newState(it *Item, events []Stored, firstSeen []string) *state {
	return &state{item: it, events: events, firstSeen: firstSeen, writes: map[string][]write{}, past: map[string][]string{}}
}

func (s *state) apply(step Step) {
	if step.Time.After(s.item.UpdatedAt) {
		s.item.UpdatedAt = step.Time
	}
	switch body := step.Body.(type) {
	case interface{ content() *Content }:
		s.create(step, body.content())
	case *Amendment:
		s.amend(step, body)
	case *Link:
		s.item.Links = appendNew(s.item.Links, *body)
	}
}

// create takes in an event that creates the item. When there are several, the
// first one's values stand; a later one fills gaps, and is reported as a
// conflict where it says something else without having seen the earlier.
func (s *state) create(step Step, c *Content) {
	it := s.item
	if it.Type == "" {
		it.Type, it.CreatedAt = c.Type, cmp.Or(c.CreatedAt, step.Time)
		s.set(TitleField, written(step, c.Title), nil)
	}
	s.repeats(step, TitleField, c.Title)
	if nearness(step.Place) > nearness(it.Place) {
		it.Place, it.Branch = step.Place, ""
		if step.Place == Unmerged {
			it.Branch = step.Branch
		}
	}
	it.Aliases, it.Links = appendNew(it.Aliases, c.Aliases...), appendNew(it.Links, c.Links...)
	s.addPaths(step, c.Paths)
	known := s.causesOf(step)
	for name, value := range c.Fields {
		rivals := s.writes[name]
		switch {
		case s.repeats(step, name, value):
		case len(rivals) == 0, rivals[0].value == Unknown:
			s.set(name, written(step, value), nil)
		case value == Unknown, known(rivals[0]), slices.Contains(s.firstSeen, name), slices.Contains(s.past[name], value):
		default:
			s.writes[name] = append(rivals, written(step, value))
		}
	}
}

// repeats reports whether a field has this value already, and if so notes that step said it too.
func (s *state) repeats(step Step, name, value string) bool {
	writes := s.writes[name]
	i := slices.IndexFunc(writes, func(w write) bool { return w.value == value })
	if i >= 0 {
		writes[i].by = append(writes[i].by, factOf(step.Event))
	}
	return i >= 0
}

// addPaths adds the paths that the item has never had, so that one which an amendment removed stays removed.
func (s *state) addPaths(step Step, paths []string) {
	had := splitPaths(joinPaths(s.past[PathsField]))
	news := keep(paths, func(p string) bool { return !slices.Contains(had, p) })
	if len(news) == 0 {
		s.repeats(step, PathsField, joinPaths(paths))
		return
	}
	s.set(PathsField, written(step, joinPaths(appendNew(splitPaths(s.value(PathsField)), news...))), nil)
}

// amend puts each new value in force. Values that the amendment had not seen stay as its rivals.
func (s *state) amend(step Step, a *Amendment) {
	changes := map[string]string{}
	maps.Copy(changes, a.Fields)
	if a.Title != "" {
		changes[TitleField] = a.Title
	}
	if a.Paths != nil {
		changes[PathsField] = joinPaths(a.Paths)
	}
	known := s.causesOf(step)
	for name, value := range changes {
		s.set(name, written(step, value), keep(s.writes[name], func(w write) bool { return !known(w) }))
	}
}

func (s *state) set(name string, w write, rivals []write) {
	s.writes[name] = append([]write{w}, rivals...)
	s.past[name] = append(s.past[name], w.value)
}

func (s *state) value(name string) string {
	if writes := s.writes[name]; len(writes) > 0 {
		return writes[0].value
	}
	return ""
}

// causesOf returns a test for whether a write is among the causes of step, however distant.
func (s *state) causesOf(step Step) func(write) bool {
	var facts map[fact]bool
	return func(w write) bool {
		if facts == nil {
			facts = map[fact]bool{}
			// Causes sort before their effects, so one pass backwards finds them all.
			causes := map[event.ID]bool{step.ID: true}
			for _, e := range slices.Backward(s.events) {
				if causes[e.ID] {
					facts[factOf(e.Event)] = true
					for _, cause := range e.Follows {
						causes[cause] = true
					}
				}
			}
		}
		return slices.ContainsFunc(w.by, func(f fact) bool { return facts[f] })
	}
}

// finish writes the values in force, and their rivals, to the item.
func (s *state) finish() {
	for _, name := range slices.Sorted(maps.Keys(s.writes)) {
		var values []string
		for _, w := range s.writes[name] {
			values = appendNew(values, w.value)
		}
		if len(values) > 1 {
			s.item.Conflicts = append(s.item.Conflicts, Conflict{Field: name, Values: values})
		}
		switch {
		case name == TitleField:
			s.item.Title = values[0]
		case name == PathsField:
			s.item.Paths = splitPaths(values[0])
		case values[0] != "":
			s.item.Fields[name] = values[0]
		}
	}
}

// nearness orders places from none to the checkout's own ledger.
func nearness(p Place) int { return slices.Index([]Place{Unmerged, Unsaved, Saved}, p) }

func joinPaths(paths []string) string { return strings.Join(paths, "\n") }

func splitPaths(joined string) []string {
	return strings.FieldsFunc(joined, func(r rune) bool { return r == '\n' })
}
