package failure

import (
	"slices"
	"strings"
	"unicode"

	"annals/internal/store/item"
	"annals/internal/testrun"
	"annals/internal/text"
)

// maxDiscriminator is how many words a discriminator holds. More would only make it brittle.
const maxDiscriminator = 3

// Discriminator learns what tells one sighting from others with the same
// fingerprint: words that its text has and none of theirs. It prefers words
// that survive normalising, such as a function in the trace. Failing those it
// takes what normalising erased, such as a port. It is empty if nothing differs.
func Discriminator(sighting string, others []string) []string {
	elsewhere := text.Words(strings.Join(others, "\n"), "_")
	var own []string
	for _, word := range text.Words(sighting, "_") {
		if !slices.Contains(elsewhere, word) && !slices.Contains(own, word) {
			own = append(own, word)
		}
	}
	var lasting []string
	for line := range strings.Lines(sighting) {
		lasting = append(lasting, text.Words(testrun.Normalize(line), "_")...)
	}
	steady := slices.DeleteFunc(slices.Clone(own), func(word string) bool {
		return !slices.Contains(lasting, word) || strings.ContainsFunc(word[:1], unicode.IsDigit)
	})
	if len(steady) > 0 {
		return steady[:min(len(steady), maxDiscriminator)]
	}
	// What is left may hold line numbers and timings. Only a word of the message itself could recur.
	for _, word := range own {
		if !isPosition(sighting, word) {
			return []string{word}
		}
	}
	return nil
}

// isPosition reports whether word is a line number or part of a timing in s.
func isPosition(s, word string) bool {
	before, after, _ := strings.Cut(s, word)
	name := before[strings.LastIndexAny(before, " \t\n(")+1:]
	afterFile := strings.HasSuffix(name, ":") && strings.Contains(name, ".") && strings.ContainsFunc(name, unicode.IsLetter)
	return afterFile || strings.HasSuffix(before, "line ") || strings.HasSuffix(word, "s") || strings.HasPrefix(after, ".")
}

// Discriminates reports whether a sighting's text has every word of a discriminator.
func Discriminates(discriminator []string, sighting string) bool {
	words := text.Words(sighting, "_")
	return len(discriminator) > 0 && !slices.ContainsFunc(discriminator, func(word string) bool { return !slices.Contains(words, word) })
}

// LinkSplitFrom is the type of link from a failure to the one that it was split from.
const LinkSplitFrom = "split_from"

// WasSplitOff reports whether a failure shares its fingerprint with an older one, which has the first claim to it.
func WasSplitOff(it item.Item) bool {
	return slices.ContainsFunc(it.Links, func(l item.Link) bool { return l.Type == LinkSplitFrom })
}
