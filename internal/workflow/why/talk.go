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

// isStatusReport reports whether a turn's last message only says that something was done and how the checks stand,
// as "Fixed the panic. All tests pass." does. Whatever else it says may be a reason.
func isStatusReport(message string) bool {
	const checks = "test tests suite lint linter build typecheck tsc mypy pyright eslint ruff clippy vet pytest ci"
	const results = "pass passes passed passing fail fails failed failing green clean"
	for _, sentence := range text.Sentences(message) {
		words := text.LowerWords(sentence, "")
		isOfChecks := text.AnyAmong(words[:min(len(words), 3)], checks) && text.AnyAmong(words, results) && !text.AnyAmong(words, "because since")
		isBareFix := len(words) <= 3 && text.AnyAmong(words, "fixed done")
		if !isOfChecks && !isBareFix && !isSmallTalk(sentence) {
			return false
		}
	}
	return true
}
