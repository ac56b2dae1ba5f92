package failure

import (
	"maps"
	"slices"
	"strings"

	"annals/internal/store/item"
	"annals/internal/testrun"
	"annals/internal/text"
)

// telling returns the search terms of the words in s that not every failure has.
func telling(s string) text.Set { return text.SetOf(strings.Join(testrun.Telling(s), " ")) }

// Clues returns the terms to search by for records that may resemble s.
func Clues(s Signature) map[string]float64 {
	clues := map[string]float64{}
	for term := range telling(s.Class + " " + s.Operation) {
		clues[term] = 1
	}
	return clues
}

// Closest returns how like the closest of some signatures a failure is. See [Compare].
func Closest(seen Signature, recorded []Signature) (likeness float64) {
	for _, s := range recorded {
		likeness = max(likeness, Compare(seen, s))
		if likeness == Same {
			break
		}
	}
	return likeness
}

// Likeness says how much a failure that was just seen is like a record, from 0 to [Same].
// It compares the record's signatures and, failing those, its own words.
func Likeness(seen Signature, recorded item.Item) float64 {
	facts := FactsOf(recorded)
	if facts == nil || seen.IsVague() {
		return 0
	}
	if likeness := Closest(seen, facts.Signatures); likeness > 0 {
		return likeness
	}
	symptom := recorded.Fields[symptomField]
	switch {
	case slices.ContainsFunc(facts.Signatures, Signature.mayBeBoilerplate):
		return max(symptomLikeness(seen, symptom, true), wordsLikeness(seen, recorded.Title), wordsLikeness(seen, symptom))
	case slices.ContainsFunc(facts.Signatures, func(s Signature) bool { return s.Excerpt != "" }):
		return symptomLikeness(seen, symptom, true)
	}
	return symptomLikeness(seen, symptom, false)
}

// mayBeBoilerplate reports whether s is a line that the first release picked from an unknown tool's output, and names nothing.
func (s Signature) mayBeBoilerplate() bool {
	isPicked := s.Version < SignatureVersion && s.Operation == "" && s.Excerpt != ""
	return isPicked && !slices.ContainsFunc(s.statements(), testrun.Explains)
}

// symptomLikeness finds a symptom that someone quoted or closely described in the output. If the
// record has output of its own, and that is unlike this, the symptom must name something to count.
func symptomLikeness(seen Signature, symptom string, mustName bool) float64 {
	const (
		shortestQuote = 12 // bytes
		mostOfIt      = 0.8
	)
	words, names := telling(symptom), testrun.Names(testrun.Normalize(symptom))
	if symptom == item.Unknown || len(words) == 0 {
		return 0
	}
	if mustName && len(names) == 0 {
		return 0
	}
	output := seen.Class + "\n" + seen.Module + "\n" + seen.Operation + "\n" + seen.Excerpt
	isMissing := func(name string) bool { return !strings.Contains(output, name) }
	if slices.ContainsFunc(names, isMissing) {
		return 0
	}
	if mustName && overlap(names, testrun.Names(seen.Class)) == 0 {
		return 0
	}
	if len(symptom) >= shortestQuote && len(words) >= 2 && strings.Contains(output, testrun.Normalize(symptom)) {
		return 0.7
	}
	shared := words.Shared(text.SetOf(output))
	if share := float64(shared) / float64(len(words)); !mustName && shared >= 3 && share >= mostOfIt {
		return 0.6 * share
	}
	return 0
}

// wordsLikeness finds what a title or symptom is about in a failure. It is all that can recall a record whose signature says nothing.
func wordsLikeness(seen Signature, said string) float64 {
	if said == item.Unknown {
		return 0
	}
	identity := seen.Operation + "\n" + seen.Class
	if names := testrun.Names(said); len(names) > 0 {
		if slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(text.Words(identity, "_-./@"), name) }) {
			return 0
		}
		return 0.5
	}
	words := telling(said)
	if shared := words.Shared(text.SetOf(identity)); shared >= 2 && 3*shared >= 2*len(words) {
		return 0.5
	}
	return 0
}

// IsDistinctive reports whether a symptom says enough to be one failure's alone. "Request timed out" does not.
func IsDistinctive(s Signature) bool {
	const withName, alone = 2, 6 // words
	words := len(testrun.Telling(s.Class))
	if s.Operation != "" || words >= alone {
		return true
	}
	return words >= withName && len(testrun.Names(s.Class)) > 0
}

// Agree reports whether two reports tell of one failure: by their causes or, where one is not known, their fixes or else their titles.
func Agree(a, b item.Content) bool {
	for _, field := range []string{"root_cause", "fix"} {
		if a.Fields[field] != item.Unknown && b.Fields[field] != item.Unknown {
			return sayTheSame(a.Fields[field], b.Fields[field])
		}
	}
	return sayTheSame(a.Title, b.Title)
}

// HaveOneFix reports whether two reports that agree also give the same fix, or one of them gives none.
func HaveOneFix(a, b item.Content) bool {
	ours, theirs := a.Fields["fix"], b.Fields["fix"]
	if !Agree(a, b) {
		return false
	}
	return ours == item.Unknown || theirs == item.Unknown || sayTheSame(ours, theirs)
}

// sayTheSame reports whether two texts have the same words, but for a few that one of them adds.
func sayTheSame(a, b string) bool {
	ours, theirs := text.SetOf(a), text.SetOf(b)
	if len(ours) == 0 || len(theirs) == 0 {
		return strings.EqualFold(a, b)
	}
	shared := ours.Shared(theirs)
	oneHoldsTheOther := shared >= 2 && shared == min(len(ours), len(theirs))
	return oneHoldsTheOther || maps.Equal(ours, theirs)
}
