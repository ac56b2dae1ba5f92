package commitmsg

import (
	"slices"
	"strings"
	"unicode"

	"annals/internal/text"
)

// NamesDefect reports whether a fix's subject says what was wrong with the product. One that only says
// who asked for it, which tool made it, or that there are "more fixes" would make a record of nothing.
func NamesDefect(subject string) bool {
	const leastTelling = 2
	words := strings.FieldsFunc(strings.ToLower(readHeading(subject).text), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 || isAny(words[0], "add", "apply", "applied", "bump", "clarify", "comment", "document", "refactor", "rename", "run", "ran", "wip") {
		return false
	}
	if isAboutReview(words) || isProgressReport(words) || slices.ContainsFunc(words, isUpkeepWord) {
		return false
	}
	telling := text.SetOf(strings.Join(slices.DeleteFunc(words, isFillerWord), " "))
	return len(telling) >= leastTelling
}

// SaysFix reports whether a subject says outright that it mends something, by a label, a word such as "fix", or the name of a defect.
func SaysFix(subject string) bool {
	h := readHeading(subject)
	return h.declared || readSubject(h.text).all&(mend|harm) != 0
}

// isProgressReport reports whether a subject tells how an attempt is going, as "still wrong, but now it works" does.
func isProgressReport(words []string) bool {
	sentence := " " + strings.Join(words, " ") + " "
	phrases := []string{" now it ", " it works now ", " working now ", " but still ", " another try ", " another attempt ", " hopefully "}
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(sentence, phrase) })
}

func isAboutReview(words []string) bool {
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	whose := has("review", "reviews", "reviewer", "reviewers", "pr", "address", "addressed", "addresses", "addressing")
	return whose && has("feedback", "comment", "comments", "nit", "nits", "findings", "suggestion", "suggestions")
}

// isUpkeepWord reports whether a word makes a subject one about the project's own checks and papers.
func isUpkeepWord(word string) bool {
	return isAny(word, "lint", "linter", "linters", "linting", "ruff", "eslint", "clippy", "golangci", "gofmt", "prettier", "mypy", "pyright",
		"typo", "typos", "changelog", "flaky", "ci", "clarity", "readability", "reshuffle", "wording",
		"doc", "docs", "docstring", "readme", "tutorial", "quickstart")
}

func isFillerWord(word string) bool {
	return isAny(word, "fix", "fixes", "fixed", "fixing", "bug", "bugs", "issue", "issues", "test", "tests", "more", "minor", "small", "some",
		"few", "various", "another", "other", "again", "now", "should", "good", "still", "work", "works", "working", "things", "stuff", "last", "final")
}
