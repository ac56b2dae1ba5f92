package lesson

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/text"
)

// Answer is the lessons for some work, and the text to load.
type Answer struct {
	Matches []Match
	Text    string
	Tokens  int
	Omitted int // advisory lessons that the budget cut
}

// Compose writes the text, after a preamble. Required and coactivated lessons
// are given whole whatever the budget, and advisory ones take what they leave of it.
func Compose(preamble string, matches []Match, budget int) (a Answer) {
	var out strings.Builder
	var last Class
	for _, m := range matches {
		entry := m.quote()
		if m.Class != last {
			entry = fmt.Sprintf("\n## %s\n%s", label(string(m.Class)), entry)
		}
		if last == "" {
			entry = preamble + entry
		}
		budget -= text.Tokens(entry)
		if budget < 0 && m.Class == Advisory {
			budget += text.Tokens(entry)
			a.Omitted++
			continue
		}
		out.WriteString(entry)
		a.Matches = append(a.Matches, m)
		last = m.Class
	}
	a.Text = out.String()
	a.Tokens = text.Tokens(a.Text)
	return a
}

// Fingerprint stands for a request, which must encode as JSON, and for all that its answer was
// made from. It is the same in any clone, and a lesson that has no bearing does not change it.
func (a Answer) Fingerprint(request any) string {
	inputs, _ := json.Marshal([]any{request, a.Matches, a.Text})
	return event.Digest("lessons/1", string(inputs))
}

// quote gives each value on one line, so that none can pass for a part of the text that it stands in.
func (m Match) quote() string {
	var out strings.Builder
	labels := []string{string(m.ID)}
	if m.Seen > 1 {
		labels = append(labels, fmt.Sprintf("seen %d times", m.Seen))
	}
	if m.Unmerged {
		labels = append(labels, "unmerged")
	}
	fmt.Fprintf(&out, "- %s (%s)\n", oneLine(m.Title), strings.Join(labels, ", "))
	fmt.Fprintf(&out, "  Why here: %s\n", oneLine(strings.Join(m.Reasons, "; ")))
	for _, name := range []string{"symptom", "trigger", "root_cause", "fix", "prevention"} {
		value := m.Fields[name]
		repeatsTitle := name != "fix" && strings.EqualFold(value, m.Title)
		if known(value) && !repeatsTitle {
			fmt.Fprintf(&out, "  %s: %s\n", label(name), record.Summary(value, 3*len(value)))
		}
	}
	for _, rule := range m.Rules {
		fmt.Fprintf(&out, "  Rule: %s (%s, %s)\n", oneLine(rule.Title), rule.Status, rule.ID)
	}
	return out.String()
}

func oneLine(s string) string { return text.Line(s, 3*len(s)) }

// label returns a field's name as a heading: root_cause is "Root cause".
func label(name string) string {
	runes := []rune(strings.ReplaceAll(name, "_", " "))
	first := min(len(runes), 1)
	return strings.ToUpper(string(runes[:first])) + string(runes[first:])
}

// GoneWarnings returns a line for each path of these lessons that the work tree no longer has.
func (t *Tree) GoneWarnings(matches []Match) (warnings []string) {
	for _, m := range slices.DeleteFunc(slices.Clone(matches), func(m Match) bool { return m.Class != Required || m.Unmerged }) {
		for _, p := range t.Gone(m.Lesson) {
			warnings = append(warnings, goneWarning(m.ID, p))
		}
	}
	return warnings
}

func goneWarning(id event.ItemID, p string) string {
	return fmt.Sprintf("%s is gone, and lesson %s keeps its route; `annals amend %[2]s --path PATH` moves it", p, id)
}
