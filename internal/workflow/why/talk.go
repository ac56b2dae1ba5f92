package why

import (
	"strings"

	"annals/internal/agent"
	"annals/internal/provenance/session"
	"annals/internal/text"
)

// isPersonsPrompt reports whether a step is words that a person typed, and not what an agent's client sent in their place.
func isPersonsPrompt(step session.Step) bool {
	return step.Kind == session.Prompt && step.Subagent == "" && agent.PersonsWords(step.Text) != ""
}

// isSmallTalk reports whether words only say how the work is going, as "Done." and "All tests pass now." do.
func isSmallTalk(words string) bool {
	const statusWords = `done ok okay good great perfect excellent sure alright right got yes thanks now next all both everything every
		test tests pass green build compile lint clean check succeed success successfully work fix fixed finish complete ready set
		look let ll ve m go ahead continue proceed start update change edit apply make made add file code run again verify commit push`
	status := text.SetOf(statusWords)
	for term := range text.Terms(words) {
		if !status[term] && strings.Trim(term, "0123456789") != "" {
			return false
		}
	}
	return true
}
