package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/gate/task"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Briefing returns the lines of a brief that are the gate's, most important
// first: a task, if one is given, and the notes that unfinished tasks were left with.
func (g *Gate) Briefing(ctx context.Context, it item.Item) ([]string, error) {
	const notes = 3
	var lines []string
	if it.ID != "" {
		lines = taskLines(it)
	}
	left, err := g.handedOver(ctx)
	if err != nil || len(left) == 0 {
		return lines, err
	}
	past, err := g.history(ctx)
	left = slices.DeleteFunc(left, func(other item.Item) bool { return other.ID == it.ID || g.turnedGreen(other, past) })
	for _, other := range left[:min(len(left), notes)] {
		lines = append(lines, fmt.Sprintf("- %s (%s) %s\n", text.Line(other.Title, 120), other.ID, handoverLine(other)))
	}
	return lines, err
}

func handoverLine(it item.Item) string {
	h := task.FactsOf(it).Handover
	return fmt.Sprintf("Left as %s: %s", text.Line(h.Outcome, 20), text.Line(h.Note, 500))
}

func taskLines(it item.Item) []string {
	lines := []string{fmt.Sprintf("- The task here: %s (%s). `annals finish` checks it.\n", text.Line(it.Title, 160), it.ID)}
	add := func(label string, values ...string) {
		if joined := strings.Join(values, "; "); joined != "" {
			lines = append(lines, fmt.Sprintf("  %s%s\n", label, text.Line(joined, 500)))
		}
	}
	if task.FactsOf(it).Handover != nil {
		add("", handoverLine(it))
	}
	terms := task.TermsOf(it)
	add("Objective: ", it.Fields["objective"])
	add("Scope: ", terms.Scope...)
	add("Out of scope: ", terms.OutOfScope...)
	add("Acceptance: ", terms.Acceptance...)
	add("Verified by: ", terms.Verify...)
	add("Evidence required: ", terms.Required...)
	add("Why: ", it.Fields["why"])
	add("Desired state: ", it.Fields["desired_state"])
	return lines
}
