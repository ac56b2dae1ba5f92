package claim

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// maxClaims is the most clauses of one text that are looked at.
const maxClaims = 4

// Of returns a claim for each of the first four clauses of text that assert something.
// A question or a mere label gives none, and the subject of an order is "we".
// Clauses that are duplicates of one another have one fingerprint.
func Of(text string) []Claim {
	var claims []Claim
	for _, s := range newReader().spans(text) {
		if !s.asserts {
			continue
		}
		sum := sha256.Sum256([]byte(canonical(s.tokens)))
		c := Claim{
			Subject: s.words(inSubject), Predicate: s.words(inPredicate), Scope: s.words(inScope),
			Strength: s.strength(), Fingerprint: hex.EncodeToString(sum[:]),
		}
		if c.Subject == "" {
			c.Subject = "we"
		}
		if c.Predicate != "" && !slices.ContainsFunc(claims, func(d Claim) bool { return d.Fingerprint == c.Fingerprint }) {
			claims = append(claims, c)
		}
		if len(claims) == maxClaims {
			break
		}
	}
	return claims
}

// words returns the text of one zone as it is written.
func (s span) words(z zone) string {
	var parts []string
	for i := 0; i < len(s.tokens); i++ {
		if s.tokens[i].zone != z {
			continue
		}
		start := s.tokens[i].start
		for i+1 < len(s.tokens) && s.tokens[i+1].zone == z && !s.gapAfter(i) {
			i++
		}
		parts = append(parts, strings.Trim(s.sentence[start:s.tokens[i].end], " ,;:"))
	}
	return strings.Join(parts, " ")
}

// gapAfter reports whether words of another clause stand between a token and the next.
func (s span) gapAfter(i int) bool {
	from, to := s.tokens[i].end, s.tokens[i+1].start
	return from < to && strings.ContainsFunc(s.sentence[from:to], isWordRune)
}

// The strengths of a claim, from the firmest.
const (
	Definite    = "definite"
	Likely      = "likely"
	Possible    = "possible"
	Speculative = "speculative"
)

// strength goes by the weakest hedge outside the scope. "May not" forbids, and is no hedge.
func (s span) strength() string {
	strength := Definite
	for i, t := range s.tokens {
		if t.zone == inScope {
			continue
		}
		switch t.lower {
		case "might", "perhaps", "maybe", "someday", "suspect", "hypothetically":
			return Speculative
		case "may", "could", "possibly", "sometimes", "potentially":
			if i+1 == len(s.tokens) || s.tokens[i+1].class != negation {
				strength = Possible
			}
		case "should", "would", "ought_to", "probably", "likely", "usually", "typically", "generally", "seems", "appears", "apparently":
			if strength == Definite {
				strength = Likely
			}
		}
	}
	return strength
}
