package rules

import (
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// readScenarios adds each scenario as one atom, and marks its blocks as taken: a step says nothing by itself.
func (r *reader) readScenarios() {
	blocks := r.doc.Blocks
	for i := 0; i < len(blocks); i++ {
		if !isStep(blocks[i], "given", "when") {
			continue
		}
		end := i + 1
		for end < len(blocks) && continuesScenario(blocks[i:end], blocks[end]) {
			end++
		}
		if r.addScenario(blocks[i:end]) {
			for _, b := range blocks[i:end] {
				r.taken[b.Start] = true
			}
			i = end - 1
		}
	}
}

func isStep(b source.Block, keywords ...string) bool {
	first, _, _ := strings.Cut(b.Text, " ")
	return isItemOrParagraph(b) && slices.Contains(keywords, strings.ToLower(strings.TrimSuffix(first, ":")))
}

func isItemOrParagraph(b source.Block) bool {
	return b.Kind == source.Item || b.Kind == source.Paragraph
}

func hasOutcome(steps []source.Block) bool {
	return slices.ContainsFunc(steps, func(b source.Block) bool {
		if isStep(b, "then") || strings.Contains(b.Text, " Then ") || strings.Contains(b.Text, " THEN ") {
			return true
		}
		return isStep(b, "given") && strings.Contains(b.Text, " then ")
	})
}

func continuesScenario(steps []source.Block, next source.Block) bool {
	first := steps[0]
	switch {
	case isStep(next, "and", "but", "then"), next.Kind == source.Item && first.Kind == source.Item && next.Level > first.Level:
		return true
	case isStep(next, "when", "given"):
		return !hasOutcome(steps)
	}
	return next.Kind == source.Item && isScenarioHeading(first) // an outcome with no keyword
}

func isScenarioHeading(b source.Block) bool {
	return strings.HasPrefix(words(b.Under).last(), "Scenario")
}

// addScenario reports whether the steps make a scenario, whether or not that is kept.
func (r *reader) addScenario(steps []source.Block) bool {
	first, last := steps[0], steps[len(steps)-1]
	isScenario := hasOutcome(steps) || isScenarioHeading(first)
	isRequirement := len(steps) == 1 && strings.Contains(first.Text, " SHALL ")
	if !isScenario || isRequirement {
		return false
	}
	var parts []string
	for _, b := range steps {
		parts = append(parts, strings.TrimRight(b.Text, ".,; "))
	}
	draft := draftOf(atom.Requirement, 0.6, atom.TagScenario)
	draft.Body = strings.ReplaceAll(strings.Join(parts, "; "), ":;", ":")
	if _, name, named := strings.Cut(words(first.Under).last(), ": "); named && isScenarioHeading(first) {
		draft.Body = name + ": " + draft.Body
	}
	draft.Quote, draft.Domain = r.lines(first.Start, last.End), r.featureOf(first)
	endsInCode := strings.HasSuffix(last.Text, ":")
	isRead := r.doc.Role == source.Spec || !r.roleOf(first.Under).isUnread()
	if isRead && hasOutcome(steps) && !endsInCode {
		r.add(draft)
	}
	return true
}
