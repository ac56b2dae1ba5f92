package atom

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"annals/internal/store/event"
)

// Fingerprint is the same for the same knowledge, whichever run or document it came from:
// the SHA-256 of a canonical object, in which nothing about a run has a part.
func (s Statement) Fingerprint() string {
	names := make([]string, len(s.Entities))
	for i, m := range s.Entities {
		names[i] = m.Name
	}
	canonical, _ := event.Marshal(map[string]any{ // plain data always encodes, and a map's keys are sorted
		"kind": s.Kind, "body": Canonical(s.Body), "entities": canonicalSet(names),
		"polarity": s.Polarity, "severity": s.Severity, "tags": canonicalSet(s.Tags),
	})
	return fmt.Sprintf("%x", sha256.Sum256(canonical))
}

// IDOf returns the id of the atom with a fingerprint.
func IDOf(fingerprint string) event.ItemID { return event.ItemID(fingerprint[:16]) }

// Canonical returns text in lower case, with single spaces and no punctuation at its edges.
func Canonical(s string) string {
	return strings.TrimFunc(strings.Join(strings.Fields(strings.ToLower(s)), " "), func(r rune) bool {
		if r == '%' || r == '#' { // as in 5% and C#
			return false
		}
		return unicode.IsSpace(r) || unicode.IsPunct(r)
	})
}

func canonicalSet(values []string) []string {
	set := make([]string, len(values))
	for i, v := range values {
		set[i] = Canonical(v)
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// NameKey returns what is the same in the spellings of an entity's name, such as "the Order Service" and "order-service".
func NameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '+' || r == '#' {
			return r
		}
		return -1
	}, strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "the "))
}
