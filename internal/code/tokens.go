package code

import (
	"slices"
	"strings"
)

type kind uint8

const (
	blank   kind = iota // space, a comment, or what lies past either end
	word                // a name or a keyword
	literal             // a string or a number
	symbol              // one character of any other sort
)

type token struct {
	text   string
	kind   kind
	first  bool // on its line
	indent int  // of its line
	reach  int  // how many tokens on the bracket that it opens is closed, or 0
}

// is reports whether t is one of the space-separated words of list.
func (t token) is(list string) bool { return among(t.text, list) }

func (t token) isString() bool { return t.kind == literal && strings.ContainsAny(t.text[:1], "\"'`") }

// bare returns t without its quotes.
func (t token) bare() string { return strings.Trim(t.text, "\"'`") }

// tokens is a stretch of source. Its methods accept any index, so that no broken file needs a check.
type tokens []token

func (ts tokens) at(i int) token {
	if 0 <= i && i < len(ts) {
		return ts[i]
	}
	return token{}
}

func (ts tokens) slice(from, to int) tokens {
	to = min(to, len(ts))
	return ts[min(from, to):to]
}

func (ts tokens) from(i int) tokens { return ts.slice(i, len(ts)) }

// past returns the index after the token at i, or after the whole bracket that it opens.
func (ts tokens) past(i int) int { return i + ts.at(i).reach + 1 }

// inside returns what the bracket at i holds.
func (ts tokens) inside(i int) tokens { return ts.slice(i+1, i+ts.at(i).reach) }

// seek returns the index of the first token from i on that is in list and in no bracket, or len(ts).
func (ts tokens) seek(i int, list string) int {
	for i < len(ts) && !ts[i].is(list) {
		i = ts.past(i)
	}
	return min(i, len(ts))
}

// lineEnd returns the index after the line that holds i. Brackets continue a line.
func (ts tokens) lineEnd(i int) int {
	for i = ts.past(i); i < len(ts) && !ts[i].first; {
		i = ts.past(i)
	}
	return i
}

// blockEnd returns the index after the line that holds i and the lines indented under it.
func (ts tokens) blockEnd(i int) int {
	end := ts.lineEnd(i)
	for end < len(ts) && ts[end].indent > ts.at(i).indent {
		end = ts.lineEnd(end)
	}
	return end
}

// startsWith reports whether the first tokens are the space-separated words of phrase.
func (ts tokens) startsWith(phrase string) bool {
	i := 0
	for text := range strings.FieldsSeq(phrase) {
		if ts.at(i).text != text {
			return false
		}
		i++
	}
	return true
}

// has reports whether any token is in list.
func (ts tokens) has(list string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.is(list) })
}

// among reports whether s is one of the space-separated words of list. Unlike a map, a list costs nothing at start.
func among(s, list string) bool {
	if !strings.Contains(list, s) {
		return false
	}
	for w := range strings.SplitSeq(list, " ") {
		if w == s {
			return true
		}
	}
	return false
}

func hasPrefix(s, prefixes string) bool {
	for prefix := range strings.FieldsSeq(prefixes) {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}
