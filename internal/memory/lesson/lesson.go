// Package lesson routes failures whose fix is known to the work that they concern.
// It resolves them for a task, compiles them to pages, routes and a graph, and
// keeps those that a person has promoted.
package lesson

import (
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/code"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Lesson is a failure record with a known fix.
type Lesson struct {
	ID       event.ItemID      `json:"id"`
	Title    string            `json:"title"`
	Fields   map[string]string `json:"fields"`
	Paths    []string          `json:"paths,omitempty"`
	Links    []item.Link       `json:"links,omitempty"`
	Recorded time.Time         `json:"recorded"`
	Seen     int               `json:"seen,omitempty"` // occurrences

	// Superseded says that another record replaces it. It keeps its page, and loses its routes.
	Superseded bool `json:"superseded,omitempty"`
	// Unmerged says that only another branch or checkout holds it.
	Unmerged bool `json:"-"`

	// Compile sets these, and a lesson that is read from the ledger has neither.
	Moved   map[string][]string `json:"moved,omitempty"`   // what each renamed path is called now
	Symbols []string            `json:"symbols,omitempty"` // declared, or found in its text and its files
}

// Rule is a rule that guards against lessons' failures.
type Rule struct {
	ID     event.ItemID   `json:"id"`
	Title  string         `json:"title"`
	Status string         `json:"status"`
	Paths  []string       `json:"paths,omitempty"`
	Guards []event.ItemID `json:"guards,omitempty"`
}

// Is reports whether an item is a lesson. A failure that was learnt from sessions is not: it differs from clone to clone.
func Is(it item.Item) bool {
	return it.Type == record.Failure && !it.Removed() && known(it.Fields["fix"]) && it.Fields["learnt"] == ""
}

func known(value string) bool { return value != "" && value != item.Unknown }

// Of returns the lesson that an item is, which has been seen so many times.
func Of(it item.Item, seen int) Lesson {
	return Lesson{
		ID: it.ID, Title: it.Title, Fields: it.Fields, Paths: it.Paths, Links: it.Links,
		Recorded: it.CreatedAt.UTC().Truncate(time.Second), Seen: seen, Unmerged: it.Place == item.Unmerged,
	}
}

// RuleOf returns the rule that an item is, if it is one.
func RuleOf(it item.Item) (Rule, bool) {
	r := Rule{ID: it.ID, Title: it.Title, Status: it.Status, Paths: it.Paths}
	for _, link := range it.Links {
		if link.Type == rule.LinkGuards {
			r.Guards = append(r.Guards, link.To)
		}
	}
	return r, it.Type == rule.Type && !it.Removed()
}

// Tags returns the values of the fields tag and tags, in lower case and sorted.
func (l Lesson) Tags() []string {
	return splitList(strings.ToLower(l.Fields["tag"] + "," + l.Fields["tags"]))
}

// declared returns the symbols that the fields symbol and symbols name, sorted.
func (l Lesson) declared() []string {
	var list strings.Builder
	depth := 0
	for _, r := range strings.NewReplacer(" and ", ",", " / ", ",", "`", "").Replace(l.Fields["symbol"] + "\n" + l.Fields["symbols"]) {
		switch {
		case r == '(':
			depth++
		case r == ')' || r == '\n':
			depth = 0
		case r == ',' && depth > 0: // between arguments
			r = ' '
		}
		list.WriteRune(r)
	}
	return slices.DeleteFunc(splitList(list.String()), func(symbol string) bool { return nameOf(symbol) == "" })
}

func nameOf(symbol string) string {
	_, name := code.SplitSymbol(symbol)
	return name
}

// mentioned returns the words of its text that may be symbols, sorted.
func (l Lesson) mentioned() []string { return code.Mentions(l.prose()) }

func (l Lesson) prose() string {
	parts := []string{l.Title}
	for _, name := range slices.Sorted(maps.Keys(l.Fields)) {
		if value := l.Fields[name]; known(value) && name != "symbol" && name != "symbols" {
			parts = append(parts, value)
		}
	}
	return strings.Join(parts, "\n")
}

// fieldOrder returns the names of its fields in reading order.
func (l Lesson) fieldOrder() []string {
	return record.FieldOrder(item.Item{Type: record.Failure, Fields: l.Fields})
}

func splitList(list string) (values []string) {
	for value := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
		value = strings.TrimSpace(value)
		if known(value) && !strings.EqualFold(value, item.Unknown) {
			values = append(values, value)
		}
	}
	return distinct(values)
}

func distinct(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}

// Any is the key of every lesson.
func Any() item.Key { return item.Key{Kind: "lesson"} }

func declaring(name string) item.Key  { return item.Key{Kind: "symbol", Value: name} }
func mentioning(name string) item.Key { return item.Key{Kind: "mention", Value: name} }
func tagged(tag string) item.Key      { return item.Key{Kind: "tag", Value: tag} }

// Keys returns the keys by which a lesson is found, beyond its paths and links.
func (l Lesson) Keys() []item.Key {
	const mostMentions = 64 // a pasted log has thousands
	keys := []item.Key{Any()}
	for _, symbol := range l.declared() {
		keys = append(keys, declaring(nameOf(symbol)))
	}
	for _, tag := range l.Tags() {
		keys = append(keys, tagged(tag))
	}
	if slices.ContainsFunc(l.Paths, code.IsSource) {
		names := l.mentioned()
		for _, name := range names[:min(len(names), mostMentions)] {
			keys = append(keys, mentioning(name))
		}
	}
	return keys
}
