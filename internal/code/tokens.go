package code

import (
	"slices"
	"strings"

	"annals/internal/text"
)

type token struct {
	text   string
	kind   Kind
	first  bool // on its line
	indent int  // of its line
	reach  int  // how many tokens on the bracket that it opens is closed, or 0
}

// is reports whether t is one of the space-separated words of list.
func (t token) is(list string) bool { return text.Among(t.text, list) }

func (t token) isString() bool { return t.kind == String && strings.ContainsAny(t.text[:1], "\"'`") }

func (t token) closes(opener token) bool {
	return t.kind == Symbol && text.Among(opener.text+t.text, "() [] {}")
}

// bare returns t without its quotes.
func (t token) bare() string { return strings.Trim(t.text, "\"'`") }

// tokens is a stretch of source. Its methods accept any index, so that no broken file needs a check.
type tokens []token

// tokenize returns a source's lexemes without its comments. A bracket that is never closed runs to the end.
func tokenize(source string, syntax *Syntax) tokens {
	var (
		all    tokens
		open   []int // the brackets still to be closed
		end    int   // of the lexeme before
		indent int
		first  = true
	)
	for lexeme := range syntax.Lex(source) {
		space := source[end:lexeme.From]
		if newline := strings.LastIndexByte(space, '\n'); newline >= 0 {
			first, indent = true, len(space)-newline-1
		}
		end = lexeme.To
		t := token{text: source[lexeme.From:lexeme.To], kind: lexeme.Kind, first: first, indent: indent}
		switch {
		case t.kind == Comment:
			continue
		case t.kind == Docstring:
			t.kind = String
		case t.text == "(" || t.text == "[" || t.text == "{":
			open = append(open, len(all))
		case len(open) > 0 && t.closes(all[open[len(open)-1]]):
			i := open[len(open)-1]
			all[i].reach = len(all) - i
			open = open[:len(open)-1]
		}
		all = append(all, t)
		first = false
	}
	for _, i := range open {
		all[i].reach = len(all) - i
	}
	return all
}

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

func hasPrefix(s, prefixes string) bool {
	for prefix := range strings.FieldsSeq(prefixes) {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}
