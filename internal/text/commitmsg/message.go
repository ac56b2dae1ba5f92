// Package commitmsg reads commit messages: whether one mends a defect, what it
// reverts, the tickets it names and the explanation it gives. It knows English
// only, and accepts any bytes.
package commitmsg

import "strings"

// split parts a message into its first line with text on it, and the rest.
func split(message string) (subject, body string) {
	subject, body, _ = strings.Cut(strings.TrimSpace(message), "\n")
	return strings.TrimSpace(subject), body
}

// isSquashed reports whether a subject ends as a forge's does for a squashed branch: "… (#12)".
func isSquashed(subject string) bool {
	return strings.HasSuffix(subject, ")") && strings.Contains(subject, "(#")
}

// cutFold is [strings.CutPrefix] without regard to the case of an ASCII prefix.
func cutFold(s, prefix string) (rest string, found bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}

// opensWith reports whether s starts with any of the prefixes, in any case.
func opensWith(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if _, found := cutFold(s, prefix); found {
			return true
		}
	}
	return false
}

// span returns how many bytes at the start of s are in a class.
func span(s string, in func(byte) bool) int {
	n := 0
	for n < len(s) && in(s[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isUpper(c &^ 0x20) }
func isHex(c byte) bool    { return strings.IndexByte("0123456789abcdef", c) >= 0 }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' }
