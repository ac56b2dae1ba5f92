package outdated

import (
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/text"
)

// withoutPlanned drops the references to what their own document asks to have removed.
// A document that asks that of several is a plan, whatever it is called, and all of its references go.
func withoutPlanned(gone []reference, removals map[name]*Removal) []reference {
	const several = 3
	planned := map[string][]name{} // by document
	for _, r := range gone {
		isProgram := r.kind == File && code.IsProgram(r.text)
		isCode := isProgram || removals[r.name].Kind == Symbol
		if isCode && !r.forAgents && r.asksForRemoval() && !slices.Contains(planned[r.document], r.name) {
			planned[r.document] = append(planned[r.document], r.name)
		}
	}
	return slices.DeleteFunc(gone, func(r reference) bool {
		return len(planned[r.document]) >= several || slices.Contains(planned[r.document], r.name)
	})
}

// asksForRemoval reports whether a reference comes just after a word such as "Replace".
func (r reference) asksForRemoval() bool {
	const reach = 3 // words
	before, _, _ := strings.Cut(r.lineText, r.written)
	words := text.LowerWords(before, "")
	return slices.ContainsFunc(words[max(len(words)-reach, 0):], func(word string) bool {
		return slices.Contains([]string{"remove", "delete", "drop", "replace", "swap", "rename"}, word)
	})
}
