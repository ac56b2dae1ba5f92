// Package record defines the six kinds of thing that a person or an agent
// writes down, what each must say, and what each is worth remembering.
package record

import (
	"maps"
	"slices"

	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// The record types.
const (
	Failure     = "failure"
	Question    = "question"
	Decision    = "decision"
	Surprise    = "surprise"
	Requirement = "requirement"
	Drift       = "drift"
)

// Types lists the record types.
func Types() []string { return []string{Failure, Question, Decision, Surprise, Requirement, Drift} }

// Required returns the fields that a record of a type must have, in reading
// order, or nil if there is no such type. Any other field is allowed.
func Required(typ string) []string {
	switch typ {
	case Failure:
		return []string{"symptom", "trigger", "root_cause", "fix"}
	case Question:
		return []string{"asked", "answer", "answered_by"}
	case Decision:
		return []string{"what", "alternatives", "why"}
	case Surprise:
		return []string{"behavior", "misleading_symptom", "why"}
	case Requirement:
		return []string{"statement", "status", "source"}
	case Drift:
		return []string{"area", "before", "after", "why"}
	}
	return nil
}

// FieldOrder returns the names of an item's fields: the required ones in reading order, then the others sorted.
func FieldOrder(it item.Item) []string {
	required := slices.DeleteFunc(Required(it.Type), func(name string) bool { return it.Fields[name] == "" })
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(it.Fields)), func(name string) bool { return slices.Contains(required, name) })
	return append(required, others...)
}

// RequirementStatuses lists the closed set of a requirement's statuses, most urgent first.
func RequirementStatuses() []string { return []string{"missing", "changed", "current", "dropped"} }

// The statuses of records other than requirements and failures.
const (
	StatusActive   = "active"
	StatusOpen     = "open"
	StatusAnswered = "answered"
)

// OpAdded creates a record of any type but failure.
const OpAdded event.Op = "record.added"

// Added is the body of OpAdded.
type Added struct{ item.Content }

// Check refuses a malformed record.
func (a *Added) Check() error { return Check(a.Content) }

// Digest identifies what a record says. It is the id of a record other than a
// failure, so adding the same one twice, or on two branches, gives one item.
func Digest(c item.Content) string {
	parts := []string{"record/1", c.Type, c.Title}
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		parts = append(parts, name+"="+c.Fields[name])
	}
	return event.Digest(slices.Concat(parts, []string{""}, slices.Sorted(slices.Values(c.Paths)), []string{""}, c.Aliases)...)
}

// Part folds and lists the records that OpAdded creates.
func Part() item.Part {
	return item.Part{
		Ops:  []item.Op{item.OpOf[Added](OpAdded, item.Creates)},
		Fold: func(it *item.Item, _ []item.Step) { it.Status = status(*it) },
		List: List,
	}
}

func status(it item.Item) string {
	switch {
	case it.Type == Requirement:
		return it.Fields["status"]
	case it.Type != Question:
		return StatusActive
	case it.Fields["answer"] == item.Unknown:
		return StatusOpen
	}
	return StatusAnswered
}

// LinkSupersedes is the type of link from a record to one that it replaces.
const LinkSupersedes = "supersedes"

// Superseding is the key of every record that replaces id.
func Superseding(id event.ItemID) item.Key { return item.Key{Kind: LinkSupersedes, Value: string(id)} }

// titleWeight is how many times a word of the title counts in search.
const titleWeight = 3

// List says how a record is found.
func List(it item.Item) item.Listing {
	l := item.Listing{Rank: Rank(Urgency(it), Worth(it)), Terms: map[string]int{}}
	text.Count(l.Terms, it.Title, titleWeight)
	for _, value := range it.Fields {
		if value != item.Unknown {
			text.Count(l.Terms, value, 1)
		}
	}
	for _, s := range slices.Concat(it.Paths, it.Aliases) {
		text.Count(l.Terms, s, 1)
	}
	for _, link := range it.Links {
		if link.Type == LinkSupersedes {
			l.Keys = append(l.Keys, Superseding(link.To))
		}
	}
	return l
}

// Gaps returns the fields of a record that are marked unknown.
func Gaps(it item.Item) []string {
	return slices.DeleteFunc(FieldOrder(it), func(name string) bool { return it.Fields[name] != item.Unknown })
}
