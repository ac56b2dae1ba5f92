package testrun

import (
	"strconv"
	"strings"
	"unicode"
)

// A tally is one tool's two ways to count its tests.
type tally struct {
	tool           string
	summary, named counts
}

type counts struct{ passed, failed, skipped int }

func (c *counts) add(result Result, n int) {
	switch result {
	case Passed:
		c.passed += n
	case Failed:
		c.failed += n
	case Skipped:
		c.skipped += n
	}
}

// outOf returns c with the rest of total counted as passed.
func (c counts) outOf(total int) counts {
	c.passed = max(0, total-c.failed-c.skipped)
	return c
}

// saw notes that tool ran, and returns its tally.
func (s *scan) saw(tool string) *tally {
	for _, t := range s.tools {
		if t.tool == tool {
			return t
		}
	}
	s.tools = append(s.tools, &tally{tool: tool})
	return s.tools[len(s.tools)-1]
}

// summarize adds the counts that tool printed to those of its earlier runs.
func (s *scan) summarize(tool string, c counts) {
	sum := &s.saw(tool).summary
	*sum = counts{sum.passed + c.passed, sum.failed + c.failed, sum.skipped + c.skipped}
	s.idle = s.idle || c == counts{}
	if c.failed > 0 {
		s.unclaimed.red = true
	} else if c.passed > 0 {
		s.overrule()
	}
}

// resultOf returns the result that a tool's word or mark stands for, or "".
func resultOf(word string) Result {
	switch strings.ToLower(word) {
	case "ok", "pass", "passed", "passing", "successful", "xpass", "xpassed", "✓", "✔", "√", "[ok]":
		return Passed
	case "fail", "failed", "failing", "failure", "failures", "error", "errors", "cancelled", "✕", "×", "✖", "✘", "✗", "[x]":
		return Failed
	case "skip", "skipped", "ignored", "pending", "todo", "aborted", "xfail", "xfailed", "○", "✎", "↓", "﹣", "↷", "■", "[s]", "[a]":
		return Skipped
	}
	return ""
}

// countsBefore reads a summary such as "3 failed, 2 passed".
func countsBefore(summary string) counts { return readCounts(summary, -1) }

// countsAfter reads a summary such as "Failures: 3, Skipped: 2".
func countsAfter(summary string) counts { return readCounts(summary, +1) }

// readCounts adds up the number that lies offset words from each result's word.
func readCounts(summary string, offset int) (c counts) {
	words := strings.FieldsFunc(summary, func(r rune) bool { return !unicode.IsLetter(r) && !isDigit(r) })
	for i, word := range words {
		if j := i + offset; 0 <= j && j < len(words) {
			c.add(resultOf(word), number(words[j]))
		}
	}
	return c
}

// number returns the count that digits spell, or 0.
func number(digits string) int {
	n, err := strconv.ParseUint(digits, 10, 30)
	if err != nil {
		return 0
	}
	return int(n)
}
