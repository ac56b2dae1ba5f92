package claim

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// Of returns the claims of a text.
func Of(text string) []Claim {
	words := strings.Fields(text)
	for i, w := range words {
		if i > 0 && slices.Contains([]string{"is", "are", "must", "shall", "should", "will", "uses", "use"}, w) {
			sum := sha256.Sum256([]byte(canon(text)))
			return []Claim{{Subject: strings.Join(words[:i], " "), Predicate: strings.Join(words[i:], " "), Strength: "definite", Fingerprint: hex.EncodeToString(sum[:])}}
		}
	}
	return nil
}

func canon(text string) string {
	words := strings.Fields(strings.ToLower(strings.TrimRight(text, ". ")))
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "the" || w == "a" || w == "an" }), " ")
}

// Compare says how a, at place 0, and b, at place 1, bear on one another.
func Compare(a, b Statement) (Pair, bool) {
	if pairs := Relate([]Statement{a, b}); len(pairs) > 0 {
		return pairs[0], true
	}
	return Pair{}, false
}

// Relate returns the duplicates, supports and conflicts among all.
func Relate(all []Statement) []Pair {
	var pairs []Pair
	first := map[string]int{}
	for i, s := range all {
		key := strings.Replace(canon(s.Text), " not ", " ", 1)
		j, ok := first[key]
		switch {
		case !ok:
			first[key] = i
		case canon(all[j].Text) != canon(s.Text):
			pairs = append(pairs, Pair{A: j, B: i, Relation: Conflict, Severity: "high", Confidence: 0.9, Reasons: []string{"negation"}, Explanation: "one denies the other"})
		case all[j].Kind == s.Kind:
			pairs = append(pairs, Pair{A: j, B: i, Relation: Duplicate})
		}
	}
	return pairs
}
