package redact

import "strings"

// A class is a set of bytes.
type class uint16

const (
	lower class = 1 << iota
	upper
	digit
	dash
	underscore
	dot
	plusSlash
	equals
	blank
	newline
	quote
	backslash
	other

	letter     = lower | upper
	alnum      = letter | digit
	identifier = alnum | underscore
	nameChar   = identifier | dash | dot
	base64Char = alnum | plusSlash | equals
	tokenChar  = nameChar | base64Char
	space      = blank | newline
	wordChar   = tokenChar | other
)

func classOf(b byte) class { return classTable[b] }

var classTable = func() [256]class {
	table := [256]class{
		'-': dash, '_': underscore, '.': dot, '+': plusSlash, '/': plusSlash, '=': equals,
		' ': blank, '\t': blank, '\n': newline, '\r': newline,
		'"': quote, '\'': quote, '`': quote, '\\': backslash,
	}
	for b := range table {
		switch {
		case 'a' <= b && b <= 'z':
			table[b] = lower
		case 'A' <= b && b <= 'Z':
			table[b] = upper
		case '0' <= b && b <= '9':
			table[b] = digit
		case table[b] == 0:
			table[b] = other
		}
	}
	return table
}()

// classesOf returns the classes that the bytes of s belong to.
func classesOf(s string) (c class) {
	for i := range len(s) {
		c |= classOf(s[i])
	}
	return c
}

func (c class) has(b byte) bool { return c&classOf(b) != 0 }

// all reports whether s holds nothing outside c.
func (c class) all(s string) bool { return c.skip(s, 0) == len(s) }

// skip returns the end of the run of c that starts at s[i].
func (c class) skip(s string, i int) int {
	for i < len(s) && c.has(s[i]) {
		i++
	}
	return i
}

// skipBack returns the start of the run of c that ends before s[i], going no
// further back than floor.
func (c class) skipBack(s string, i, floor int) int {
	for i > max(floor, 0) && c.has(s[i-1]) {
		i--
	}
	return i
}

// byteAt returns s[i], as if s had a line break on either side.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return '\n'
	}
	return s[i]
}

// upTo returns at most the first n bytes of s.
func upTo(s string, n int) string { return s[:min(n, len(s))] }

func oneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }

// hasPrefixFold is strings.HasPrefix without regard to case.
func hasPrefixFold(s, prefix string) bool { return strings.EqualFold(upTo(s, len(prefix)), prefix) }

// hasSuffixFold is strings.HasSuffix without regard to case.
func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

// A wordList is lower-case words that are looked up without regard to case.
type wordList []string

func (l wordList) has(word string) bool {
	for _, w := range l {
		if len(w) == len(word) && fold(w[0]) == fold(word[0]) && strings.EqualFold(w, word) {
			return true
		}
	}
	return false
}

// hasWordOf reports whether any word of s is in l.
func (l wordList) hasWordOf(s string) bool {
	for word, rest := lastWord(s); word != ""; word, rest = lastWord(rest) {
		if l.has(word) {
			return true
		}
	}
	return false
}

// lastWord cuts the last run of letters from s, which may be in snake case,
// camel case or any other. The word is empty if s has no letter.
func lastWord(s string) (word, rest string) {
	end := (^letter).skipBack(s, len(s), 0)
	start := lower.skipBack(s, end, 0)
	if start == end {
		start = upper.skipBack(s, end, 0)
	} else {
		start = upper.skipBack(s, start, start-1)
	}
	return s[start:end], s[:start]
}
