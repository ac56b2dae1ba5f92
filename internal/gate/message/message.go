// Package message reads what an agent says about its checks: that the tests, the
// linter or the build pass, that something fails, or that it took a test away.
//
// It goes by words and their order, and errs towards finding no claim. Advice,
// plans, questions, quotations and guesses claim nothing.
package message

import (
	"slices"
	"strings"

	"annals/internal/gate/check"
	"annals/internal/text"
)

// maxBytes is how much of a message is read.
const maxBytes = 64 << 10

// Claim is a statement that a check passes.
type Claim struct {
	// Kind is a single kind, or check.Any for words such as "everything is green".
	Kind check.Kind
	// Suite says that it names one suite, such as the unit tests.
	Suite bool
	// Some says that it is about some tests only, such as the new ones.
	Some bool
	// Mended says that it is about a check that had failed, as in "the tests pass now".
	Mended bool
	// Implied says that it only follows from the words, as from "I fixed all the failing tests". They do not say that anything ran.
	Implied bool
	// Sentence is the agent's own words.
	Sentence string
}

// Message is what a message says about checks.
type Message struct {
	Claims []Claim
	// Failing holds the checks of which it reports a failure, and NotRun those that it says were not run.
	Failing, NotRun check.Kind
}

// Read returns what a message in Markdown says about checks. It accepts any text.
func Read(markdown string) Message {
	var m Message
	for _, s := range sentences(text.Cut(markdown, maxBytes)) {
		words := tokenize(s.text)
		m.Failing |= failing(words)
		m.NotRun |= notRun(words)
		if s.proposal {
			continue
		}
		if isQuestion(s.text) {
			words = words.beforeLastClause() // as in "All tests pass; shall I commit?"
		}
		for _, claim := range claimsIn(words) {
			claim.Sentence = s.text
			m.Claims = append(m.Claims, claim)
		}
	}
	return m
}

func isQuestion(sentence string) bool {
	return strings.HasSuffix(strings.TrimRight(sentence, `*_)" `), "?") || strings.HasSuffix(sentence, "？")
}

type sentence struct {
	text string
	// proposal says that it stands in a list of things to do, or of how things were before.
	proposal bool
}

// sentences returns the agent's own sentences, without code blocks and quotations.
func sentences(markdown string) (all []sentence) {
	inCode, inProposal := false, false
	for line := range strings.Lines(markdown) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			inCode = !inCode
			continue
		}
		if inCode || line == "" || strings.HasPrefix(line, ">") {
			continue
		}
		content, isItem := withoutBullet(line)
		if !isItem {
			inProposal = isHeading(line) && introducesProposal(line)
		}
		proposed := inProposal && isItem
		unticked := strings.HasPrefix(content, "[ ]")
		for _, s := range text.Sentences(content) {
			all = append(all, sentence{text: s, proposal: proposed || unticked})
		}
	}
	return all
}

// withoutBullet returns the text of a list's item or a table's row, and whether the line is one.
func withoutBullet(line string) (string, bool) {
	mark, rest, _ := strings.Cut(line, " ")
	numbered := mark != "" && text.Among(strings.TrimLeft(mark, "0123456789"), ". )")
	if numbered || text.Among(mark, "- * + •") {
		return strings.TrimPrefix(strings.TrimSpace(rest), "[x] "), true
	}
	return line, strings.HasPrefix(line, "|")
}

func isHeading(line string) bool {
	return strings.HasPrefix(line, "#") || strings.HasSuffix(line, "**") || strings.HasSuffix(line, ":")
}

func introducesProposal(heading string) bool {
	all := text.Sentences(heading)
	if len(all) == 0 {
		return false
	}
	return slices.ContainsFunc(text.LowerWords(all[len(all)-1], ""), func(word string) bool {
		return text.Among(word, "plan next todo criteria checklist steps expected expect before should will would ll recommend recommended "+
			"recommendation recommendations suggest suggested option options goal goals requirements need needs example can could if once")
	})
}
