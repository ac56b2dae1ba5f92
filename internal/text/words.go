package text

import (
	"slices"
	"strings"
	"unicode"
)

// Words splits s into its runs of letters and digits, as they are written.
// The characters in joiners, such as "_" or "-", count as part of a word.
func Words(s, joiners string) []string {
	return strings.FieldsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(joiners, r)
	})
}

// LowerWords is Words in lower case.
func LowerWords(s, joiners string) []string { return Words(strings.ToLower(s), joiners) }

// Among reports whether word is one of those that white space separates in list. Such a list is a constant, and so costs nothing at start-up.
func Among(word, list string) bool {
	if !strings.Contains(list, word) {
		return false
	}
	for each := range strings.FieldsSeq(list) {
		if each == word {
			return true
		}
	}
	return false
}

// AnyAmong reports whether any of some words is [Among] a list.
func AnyAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return Among(word, list) })
}

// IsASCIIAlphanumeric reports whether r is a letter or a digit of ASCII.
func IsASCIIAlphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
