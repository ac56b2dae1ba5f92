package text

import (
	"slices"
	"strings"
	"unicode"
)

// Sentences splits a paragraph into its sentences, each on one line.
func Sentences(paragraph string) []string {
	words := strings.Fields(paragraph)
	var all []string
	start := 0
	for i, word := range words {
		if i == len(words)-1 || endsSentence(word) {
			for part := range strings.SplitAfterSeq(strings.Join(words[start:i+1], " "), "。") {
				if strings.ContainsFunc(part, unicode.IsLetter) {
					all = append(all, strings.TrimSpace(part))
				}
			}
			start = i + 1
		}
	}
	return all
}

func endsSentence(word string) bool {
	word = strings.ToLower(strings.Trim(word, `"'()”’*`))
	switch word {
	case "e.g.", "i.e.", "vs.", "cf.", "etc.", "approx.":
		return false
	}
	return len(word) > 1 && strings.ContainsAny(word[len(word)-1:], ".?!") && !strings.HasSuffix(word, "..")
}

// HasNumbersOf reports whether source has every number that s has.
func HasNumbersOf(source, s string) bool {
	numbers := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsDigit(r) })
	}
	have := numbers(source)
	return !slices.ContainsFunc(numbers(s), func(n string) bool { return !slices.Contains(have, n) })
}
