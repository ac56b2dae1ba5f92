package learn

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/store"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workflow/learn/detect"
)

// What an agent is told is quoted as data, on lines of its own, and says that it was only observed.

// NotePrefix opens what an agent is told of earlier sessions.
const NotePrefix = "Annals, quoting earlier sessions here (observed, not confirmed):"

const (
	messageBytes = 160
	fixBytes     = 300
)

// Line gives the mistake on one line.
func (m Mistake) Line() string {
	parts := []string{fmt.Sprintf("- %s: \"%s\".", text.Line(m.Title, messageBytes), text.Line(m.Message, messageBytes))}
	if m.Fix != "" {
		parts = append(parts, text.Line(m.Fix, fixBytes))
	}
	if cause := m.item.Fields["root_cause"]; cause != "" && cause != item.Unknown {
		parts = append(parts, "Cause: "+text.Line(cause, fixBytes))
	}
	source := fmt.Sprintf("%.8s", m.ID)
	if m.ID == "" {
		source = "step " + citation(m.Session, m.Step)
	}
	return fmt.Sprintf("%s (%s, %s)\n", strings.Join(parts, " "), text.Plural(m.Sessions, "session"), source)
}

// Rule returns the name of the linter's rule that the mistake is about, or "".
func (m Mistake) Rule() string { return text.Line(m.item.Fields[fieldRule], 60) }

// Refusal is the reason to refuse a command once.
func Refusal(m Mistake) string {
	return fmt.Sprintf("%s this command was not run, since it has failed in this way in %d sessions and has not worked since.\n%s"+
		"If it is right this time, run it again: it is refused only once.\n", NotePrefix, m.facts.Streak, m.Line())
}

// Warning is Refusal for a command that is let through.
func Warning(m Mistake) string {
	return NotePrefix + " this command has failed before, and has not worked since.\n" + m.Line()
}

// Remedy is what is said after a failure.
func Remedy(m Mistake) string { return NotePrefix + " this has failed before.\n" + m.Line() }

// RulesNote is what is said at the first edit of a file. The commonest rules come with a message, and the rest by name.
// It ends with the command among checks that sessions lint with.
func RulesNote(language string, rules []Mistake, checks []Check) string {
	const inFull = 8
	if len(rules) == 0 {
		return ""
	}
	var note strings.Builder
	fmt.Fprintf(&note, "%s checks keep failing on these rules in %s files.\n", NotePrefix, text.Line(language, 20))
	for _, m := range rules[:min(len(rules), inFull)] {
		fmt.Fprintf(&note, "- %s (%s): \"%s\"", m.Rule(), text.Plural(m.Sessions, "session"), text.Line(m.Message, messageBytes))
		if m.Fix != "" {
			note.WriteString(" Fix: " + text.Line(m.Fix, fixBytes))
		}
		note.WriteString("\n")
	}
	if len(rules) > inFull {
		note.WriteString("Less often: " + ruleNames(rules[inFull:]) + ".\n")
	}
	for _, c := range checks {
		if c.Purpose == detect.Lints {
			note.WriteString("Sessions lint with " + code(text.Line(c.Command, messageBytes)) + ".\n")
		}
	}
	return note.String()
}

// ruleNames lists rules by name. A code such as TS6133 says nothing by itself, so the first few come with the start of a message.
func ruleNames(rules []Mistake) string {
	const mostExplained, hintBytes = 4, 70
	var names []string
	for i, m := range rules {
		name := m.Rule()
		isCode := strings.ContainsAny(name, "0123456789") && name == strings.ToUpper(name)
		if isCode && i < mostExplained {
			name += fmt.Sprintf(" (\"%s\")", text.Line(m.Message, hintBytes))
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

// BriefSection returns the part of a brief that tells the costliest mistakes and the project's
// real checks, within a budget of tokens, and the mistakes that it quotes. It is "" if nothing is learnt.
func BriefSection(ctx context.Context, s *store.Store, budget int) (section string, quoted []item.Item, err error) {
	const mostCommands, mostRules = 6, 12
	const heading = "\n## Learnt from agents' sessions (observed, not confirmed)\n"
	commands, rules, err := Costliest(ctx, s, mostRules)
	if err != nil {
		return "", nil, err
	}
	checks, err := Checks(ctx, s)
	if err != nil {
		return "", nil, err
	}
	add := func(line string) bool {
		fits := text.Tokens(heading+section+line) <= budget
		if fits {
			section += line
		}
		return fits
	}
	addRules := func() {
		if len(rules) > 0 && add("- Rules that checks keep failing on: "+ruleNames(rules)+".\n") {
			for _, m := range rules {
				quoted = append(quoted, m.item)
			}
		}
		rules = nil
	}
	for _, m := range commands[:min(len(commands), mostCommands)] {
		if len(rules) > 0 && rules[0].Sessions > m.Sessions {
			addRules()
		}
		if add(m.Line()) {
			quoted = append(quoted, m.item)
		}
	}
	addRules()
	if len(checks) > 0 {
		add(checksLine(checks))
	}
	if section == "" {
		return "", nil, nil
	}
	return heading + section, quoted, nil
}

func checksLine(checks []Check) string {
	var ways []string
	for _, c := range checks {
		ways = append(ways, fmt.Sprintf("%s with %s", c.Purpose, code(text.Line(c.Command, messageBytes))))
	}
	return "- Sessions " + strings.Join(ways, ", ") + ".\n"
}
