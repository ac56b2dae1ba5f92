package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

func contains(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(s, p) })
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(p string) bool { return strings.HasSuffix(s, p) })
}

// byteAt returns s[i], or a space outside s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return ' '
	}
	return s[i]
}

func boolInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

func isSpace(c byte) bool {
	isTabOrBreak := '\t' <= c && c <= '\r'
	return c == ' ' || isTabOrBreak
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c >= utf8.RuneSelf }

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

// span counts the bytes at the start of s that are in set.
func span(s, set string) int { return len(s) - len(strings.TrimLeft(s, set)) }

// margin counts the bytes of a line's indentation.
func margin(s string) int {
	n := 0
	for n < len(s) && isSpace(s[n]) {
		n++
	}
	return n
}

// indent is the width of a line's indentation, with a tab stop every four columns.
func indent(s string) int {
	width := 0
	for _, c := range s[:margin(s)] {
		width++
		if c == '\t' {
			width = (width + 3) / 4 * 4
		}
	}
	return width
}

// isRule reports whether s is one character of set, repeated at least n times.
func isRule(s, set string, n int) bool {
	s = strings.TrimSpace(s)
	return len(s) >= n && strings.Contains(set, s[:1]) && span(s, s[:1]) == len(s)
}

func firstWord(s string) string {
	s = s[margin(s):]
	if end := strings.IndexAny(s, " \t"); end >= 0 {
		return s[:end]
	}
	return s
}

func startsLower(s string) bool {
	r, _ := utf8.DecodeRuneInString(strings.TrimSpace(s))
	return unicode.IsLower(r)
}

// endsSentence reports whether s ends in a full stop or the like, inside any closing quotes.
func endsSentence(s string) bool {
	return hasSuffix(strings.TrimRight(s, " \t\"')*”’"), ".", "!", "?", "。", "！", "？")
}

// isUnspaced reports whether r is of a script that puts no spaces between words.
func isUnspaced(r rune) bool {
	isCJK := 0x3000 <= r && r <= 0x9FFF
	isFullWidth := 0xFF00 <= r && r <= 0xFF60
	return isCJK || isFullWidth
}

// isInvisible reports whether r takes no room on a page.
func isInvisible(r rune) bool {
	return r == 0xAD || r == 0x200B || r == 0x2060 || r == 0xFEFF
}
