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
	if len(words) == 0 || isAny(words[0], "add", "apply", "applied", "bump", "clarify", "document", "refactor", "rename", "run", "ran", "wip") {
		return false
	}
	if isAboutReview(words) || slices.ContainsFunc(words, isUpkeepWord) {
		return false
	}
	telling := text.SetOf(strings.Join(slices.DeleteFunc(words, isFillerWord), " "))
	return len(telling) >= leastTelling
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
	return isAny(word, "lint", "linter", "linting", "ruff", "eslint", "clippy", "golangci", "gofmt", "prettier", "mypy", "pyright",
		"typo", "typos", "changelog", "flaky", "ci", "clarity", "readability", "reshuffle", "wording")
}

func isFillerWord(word string) bool {
	return isAny(word, "fix", "fixes", "fixed", "fixing", "bug", "bugs", "issue", "issues", "test", "tests", "more", "minor", "small", "some",
		"few", "various", "another", "other", "again", "now", "should", "good", "still", "work", "works", "working", "things", "stuff", "last", "final")
}
