package brief

import (
	"fmt"
	"slices"
	"strings"

	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/store/item"
	"annals/internal/text"
)

// How many bytes of each field a line quotes.
const (
	FullDetail = 220
	someDetail = 90
	titleOnly  = 0
	titleBytes = 120
)

// section is a part of the brief, and the fields that its lines quote.
type section struct {
	heading string
	typ     string
	fields  []string
}

// A quote from a document is a candidate of the type Document, whose title is its words and whose FieldSource says where they stand.
const (
	Document      = "atom"
	Passage       = "passage" // the same, for a part of a section
	FieldSource   = "source"
	DocumentBytes = 260
)

const patterns = "Recurring failures"

var sections = []section{
	{patterns, "", nil},
	{"Rules", rule.Type, []string{rule.FieldWhy, rule.FieldCommand, rule.FieldForbid}},
	{"Requirements", record.Requirement, []string{"statement"}},
	{"Drift", record.Drift, []string{"before", "after", "why"}},
	{"Decisions", record.Decision, []string{"what", "why", "alternatives"}},
	{"Failures", record.Failure, []string{"symptom", "root_cause", "fix"}},
	{"Surprises", record.Surprise, []string{"behavior", "misleading_symptom", "why"}},
	{"Questions", record.Question, []string{"asked", "answer"}},
	{"From the documents", Document, nil},
}

func sectionFor(typ string) section {
	if typ == Passage {
		typ = Document
	}
	return sections[max(slices.IndexFunc(sections, func(s section) bool { return s.typ == typ }), 0)]
}

func sectionOf(it item.Item) string {
	if facts := failure.FactsOf(it); facts != nil && facts.Recurring {
		return patterns
	}
	return sectionFor(it.Type).heading
}

func sectionIndex(heading string) int {
	return slices.IndexFunc(sections, func(s section) bool { return s.heading == heading })
}

func headingLine(heading string) string { return "\n## " + heading + "\n" }

// Gist gives what a record says beyond its title, with up to detail bytes of each field.
func Gist(it item.Item, detail int) string {
	var parts []string
	for _, name := range sectionFor(it.Type).fields {
		if value := it.Fields[name]; value != "" && value != item.Unknown && !strings.EqualFold(value, it.Title) {
			parts = append(parts, Label(name)+": "+sentence(record.Summary(value, detail)))
		}
	}
	return strings.Join(parts, " ")
}

// Quote gives a record on one line, so that no text in it can pass for a part of
// what it stands in. Detail is how many bytes of each field it may take.
func Quote(it item.Item, detail int) string {
	var out strings.Builder
	room := titleBytes
	if it.Type == Document || it.Type == Passage { // half a sentence may say the opposite of the whole
		room = 2 * DocumentBytes
	}
	fmt.Fprintf(&out, "- %s (%s)", text.Line(it.Title, room), strings.Join(append(labels(it), string(it.ID)), ", "))
	if detail > titleOnly {
		out.WriteString(strings.TrimRight(" "+Gist(it, detail), " "))
	}
	if gaps := record.Gaps(it); len(gaps) > 0 {
		fmt.Fprintf(&out, " Gap: %s unknown; ask the owner.", text.Line(strings.ReplaceAll(strings.Join(gaps, ", "), "_", " "), titleBytes))
	}
	if it.Status == failure.StatusBreached && detail > titleOnly {
		out.WriteString(" " + failure.Question(it))
	}
	return out.String() + "\n"
}

// Label returns a field's name as it is shown to a reader: root_cause is "Root cause".
func Label(name string) string {
	name = strings.ReplaceAll(name, "_", " ")
	first := text.Cut(name, 1)
	return strings.ToUpper(first) + name[len(first):]
}

func labels(it item.Item) []string {
	var all []string
	switch facts := failure.FactsOf(it); {
	case it.Type == Document, it.Type == Passage:
		all = append(all, text.Line(it.Fields[FieldSource], 200))
	case it.Type == rule.Type:
		all = append(all, it.Status+" rule")
	case it.Type == record.Requirement, it.Status == record.StatusOpen:
		all = append(all, text.Line(it.Status, 20))
	case it.Type == record.Drift && it.Fields["area"] != item.Unknown:
		all = append(all, text.Line(it.Fields["area"], 30))
	case facts == nil:
	case facts.Flaky:
		all = append(all, "a known flake")
	case facts.Recurring:
		all = append(all, fmt.Sprintf("seen %d times", len(facts.Occurrences)))
		if facts.Distilled != nil {
			all = append(all, "settled: "+text.Line(facts.Distilled.As, 20))
		}
	}
	if it.Place == item.Unmerged {
		all = append(all, strings.TrimSpace("unmerged "+text.Line(it.Branch, 40)))
	}
	if len(it.Conflicts) > 0 {
		all = append(all, "has conflicting corrections")
	}
	return all
}

func sentence(s string) string {
	if strings.TrimRight(s, ".!?…。") != s {
		return s
	}
	return s + "."
}
