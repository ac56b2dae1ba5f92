package commitmsg

import (
	"annals/internal/text"
)

// IsUpkeep reports whether a subject says that its change only tidies: it
// renames, moves, reformats, annotates or documents, and means to change no behaviour.
func IsUpkeep(message string) bool {
	subject, _ := split(message)
	if opensWith(subject, "refactor", "style", "chore", "docs", "test", "lint", "ci:", "ci(") {
		return true
	}
	words := text.LowerWords(readHeading(subject).text, "")
	if len(words) == 0 {
		return false
	}
	return text.AnyAmong(words[:1], upkeepVerbs) || text.AnyAmong(words, upkeepTopics) || text.AnyAmong(words, checkers)
}

const (
	upkeepVerbs = `rename renamed renames move moved moves extract extracted split inline inlined unexport export reformat format reorder
		restructure restructured reorganize reorganized simplify simplified tidy clean cleaned cleanup modernize deduplicate`
	upkeepTopics = `refactor refactored refactoring cleanup cleanups typo typos typing annotations whitespace formatting`
	checkers     = `lint linter linting gofmt prettier eslint flake8 ruff pyupgrade mypy pyright clippy staticcheck golangci`
)

// IsBehaviourFix is a stricter IsFix, for when a wrong answer would interrupt someone: it leaves out what
// only satisfies a linter or a type checker, or mends a test. A fix that is put back after a revert counts.
func IsBehaviourFix(message string) bool {
	if opensWith(message, "Merge commit from fork", "Merge pull request from GHSA-") {
		return true // GitHub's subjects for the fix of a security advisory
	}
	subject, _ := split(afterPullRequest(message))
	if inner, depth := unwrap(subject); depth > 0 {
		return depth%2 == 0 && IsBehaviourFix(inner)
	}
	if !IsFix(message) {
		return false
	}
	h := readHeading(subject)
	words := text.LowerWords(h.text, "")
	if text.AnyAmong(words, checkers) {
		return false
	}
	if h.declared {
		return true
	}
	mendsTest := len(words) > 1 && isAny(words[0], "fix", "fixed") && isAny(words[1], "test", "tests")
	tidies := len(words) > 0 && text.AnyAmong(words[:1], upkeepVerbs) && !text.AnyAmong(words, "fix fixes bug")
	return !mendsTest && !tidies && !text.AnyAmong(words, "typing annotations hints")
}

// DeclaresFix reports whether a subject has a label that calls it a fix, as "fix(ui): revert the cache" has.
func DeclaresFix(message string) bool {
	subject, _ := split(message)
	return readHeading(subject).declared
}
