package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Cut returns the longest prefix of s that has at most n bytes and splits no character.
func Cut(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// Safe returns s with everything that could steer a terminal, or hide or
// reorder text, replaced by a visible mark. Line feeds and tabs stay.
func Safe(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r':
			return -1
		case unicode.IsControl(r), r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r), r >= '\U000E0000' && r <= '\U000E007F':
			return utf8.RuneError
		}
		return r
	}, s)
}

// Line returns s as one safe line of at most about n bytes, cut at a space if it must be cut.
func Line(s string, n int) string {
	s = Safe(strings.Join(strings.Fields(Cut(s, 4*n+4)), " "))
	if len(s) <= n {
		return s
	}
	s = Cut(s, n)
	if space := strings.LastIndexByte(s, ' '); space > n/2 {
		s = s[:space]
	}
	return s + "…"
}

// Plural returns a count with its noun, as in "1 event" or "2 events".
func Plural(n int, noun string) string {
	if stem, found := strings.CutSuffix(noun, "ty"); found && n != 1 {
		noun = stem + "ties"
	} else if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Tokens estimates how many tokens a model spends on s. It errs high for
// English, ids and code, so that a budget kept by it is kept in fact.
func Tokens(s string) int {
	const perToken = 12 // the unit is a twelfth of a token
	units := 0
	for i := range len(s) {
		switch c := s[i]; {
		case isLower(c), c == ' ':
			units += 3
		case isUpper(c), c >= utf8.RuneSelf:
			units += 6
		default:
			units += 10
		}
	}
	return (units + perToken - 1) / perToken
}

// Markdown returns one line of text so that Markdown shows it as it is: no markup, link, HTML or mention.
func Markdown(s string) string {
	var out strings.Builder
	for _, r := range s {
		switch {
		case strings.ContainsRune("\\`*_[]<>#|~&!$", r):
			out.WriteByte('\\')
		case r == '@':
			out.WriteString("@\u200b") // a forge looks for mentions after it has undone escapes
			continue
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Fenced returns s as a block of Markdown, in a fence that nothing in s can close.
func Fenced(s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + "text\n" + s + "\n" + fence
}
