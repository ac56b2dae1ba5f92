// Package text turns prose and code into terms to search and compare by,
// estimates what text costs a model, and makes stored text safe to show.
package text

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxTerm is the longest term in bytes. Longer words are cut, alike in texts and queries.
const maxTerm = 48

// Terms yields the terms of s in order, with repeats. Case, accents and English
// endings are folded away, and the commonest English words are left out. An
// identifier yields itself and its parts, so that parseHeader, parse_header and
// "parse the header" all meet. Chinese, Japanese and Korean, which have no
// spaces to split at, yield each character and each pair.
func Terms(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range words(fold(s)) {
			first, _ := utf8.DecodeRuneInString(word)
			if isCJK(first) {
				if !yieldGrams(word, yield) {
					return
				}
			} else if !yieldParts(word, yield) {
				return
			}
		}
	}
}

// fold gives accented, full-width and ligature letters their plain forms.
func fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return s
	}
	const firstAccent, lastAccent = '\u0300', '\u036f'
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= firstAccent && r <= lastAccent {
			return -1
		}
		return r
	}, norm.NFKD.String(s)))
}

// words yields runs of CJK characters, and runs of other letters, digits and
// underscores. A dot between digits stays, so that a version is one word.
func words(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, cjk := -1, false
		for i, r := range s {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || joinsWord(s, i, r)
			goesOn := start >= 0 && inWord && isCJK(r) == cjk
			if start >= 0 && !goesOn {
				if !yield(s[start:i]) {
					return
				}
				start = -1
			}
			if start < 0 && inWord {
				start, cjk = i, isCJK(r)
			}
		}
		if start >= 0 {
			yield(s[start:])
		}
	}
}

// joinsWord reports whether r, which is at s[i] and is no letter or digit, is a part of a word all the same.
func joinsWord(s string, i int, r rune) bool {
	switch r {
	case '_':
		return true
	case '.':
		return i > 0 && i+1 < len(s) && isDigit(s[i-1]) && isDigit(s[i+1])
	}
	return r >= utf8.RuneSelf && unicode.IsMark(r)
}

func yieldGrams(run string, yield func(string) bool) bool {
	previous := -1
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		if !yield(run[i:end]) {
			return false
		}
		if previous >= 0 && !yield(run[previous:end]) {
			return false
		}
		previous = i
	}
	return true
}

func yieldParts(word string, yield func(string) bool) bool {
	emit := func(part string) bool {
		part = strings.ToLower(part)
		if part == "" || isStopWord(part) {
			return true
		}
		return yield(stem(Cut(part, maxTerm)))
	}
	start := 0
	for i := 1; i < len(word); i++ {
		if word[i] == '_' || startsHump(word, i) {
			if !emit(strings.Trim(word[start:i], "_")) {
				return false
			}
			start = i
		}
	}
	if !emit(strings.Trim(word[start:], "_")) {
		return false
	}
	return start == 0 || emit(strings.ReplaceAll(word, "_", ""))
}

// startsHump reports whether a new part of a camel-case word starts at i: at the
// R of parseResponse or HTTPResponse, but not at the A of S3A or the D of IDs.
func startsHump(word string, i int) bool {
	if !isUpper(word[i]) {
		return false
	}
	if isLower(word[i-1]) {
		return true
	}
	rest := word[i+1:]
	return rest != "" && isLower(rest[0]) && rest != "s"
}

func isCJK(r rune) bool {
	const firstCJK, longVowel = '\u1100', 'ー'
	if r < firstCJK {
		return false
	}
	return r == longVowel || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
