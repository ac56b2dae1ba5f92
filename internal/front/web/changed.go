package web

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"annals/internal/text/unidiff"
)

// stretch is some of a line's bytes.
type stretch struct{ from, to int }

// changedStretches finds, by the index of a hunk's line, the part that differs from the line which it replaces or is replaced by.
// Lines are paired only where as many were added as removed.
func changedStretches(lines []unidiff.Line) map[int]stretch {
	runOf := func(op unidiff.Op, from int) (n int) {
		for from+n < len(lines) && lines[from+n].Op == op {
			n++
		}
		return n
	}
	found := map[int]stretch{}
	for at := 0; at < len(lines); {
		removed := runOf(unidiff.Removed, at)
		added := runOf(unidiff.Added, at+removed)
		for i := at; removed == added && i < at+removed; i++ {
			found[i], found[i+removed] = difference(lines[i].Text, lines[i+removed].Text)
		}
		at += max(removed+added, 1)
	}
	return found
}

// difference returns the whole words between what two lines begin and end with alike. Both are empty if the lines have little in common.
func difference(a, b string) (inA, inB stretch) {
	shorter := min(len(a), len(b))
	head, tail := 0, 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	inWord := func(r rune) bool { return r == '_' || r == utf8.RuneError || unicode.IsLetter(r) || unicode.IsDigit(r) }
	start, end := strings.TrimRightFunc(a[:head], inWord), strings.TrimLeftFunc(a[len(a)-tail:], inWord)
	if 3*len(strings.TrimSpace(start+end)) < len(strings.TrimSpace(a)) {
		return stretch{}, stretch{}
	}
	return stretch{len(start), len(a) - len(end)}, stretch{len(start), len(b) - len(end)}
}
