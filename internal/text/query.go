package text

import (
	"math"
	"strings"
	"unicode/utf8"
)

// maxQueryTerms bounds the cost of a query. A pasted trace says what matters near its top.
const maxQueryTerms = 256

// Count adds weight to counts for each time that a term occurs in s.
func Count(counts map[string]int, s string, weight int) {
	for term := range Terms(s) {
		counts[term] += weight
	}
}

// Query returns the terms to search for, with their weights. Any text is a
// valid query. Its first line counts double, as a report's title or a trace's
// message says more than what follows, and repeats count for less and less.
func Query(s string) map[string]float64 {
	weights := map[string]float64{}
	first, rest, _ := strings.Cut(strings.TrimSpace(s), "\n")
	for i, part := range []string{first, rest} {
		for term := range Terms(part) {
			if _, known := weights[term]; known || len(weights) < maxQueryTerms {
				weights[term] += float64(2 - i)
			}
		}
	}
	// A pair of CJK characters is a substring; one alone is in too many unrelated words.
	for term := range weights {
		if r, width := utf8.DecodeRuneInString(term); isCJK(r) && width < len(term) {
			delete(weights, term[:width])
			delete(weights, term[width:])
		}
	}
	for term, count := range weights {
		weights[term] = math.Sqrt(count)
	}
	return weights
}

// Set is the distinct terms of a text.
type Set map[string]bool

// SetOf returns the terms of s.
func SetOf(s string) Set {
	set := Set{}
	for term := range Terms(s) {
		set[term] = true
	}
	return set
}

// Shared counts the terms that are in both sets.
func (s Set) Shared(other Set) int {
	n := 0
	for term := range s {
		if other[term] {
			n++
		}
	}
	return n
}

// Likeness is the Dice coefficient of two sets: 1 if they are equal, 0 if they share nothing.
func (s Set) Likeness(other Set) float64 {
	if len(s)+len(other) == 0 {
		return 0
	}
	return 2 * float64(s.Shared(other)) / float64(len(s)+len(other))
}
