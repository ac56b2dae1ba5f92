package code

import (
	"slices"
	"strings"
)

// Expectation is a test that expects another value than it did. Test is "" for a snapshot or a golden file.
type Expectation struct{ Path, Test string }

// ChangedExpectations returns the tests in which revisions replaced one literal by another.
// A test that only gained or only lost some is not among them. A path may come several times, in order.
func ChangedExpectations(revisions []Revision) (changed []Expectation) {
	c := changeOf(revisions)
	for _, r := range revisions {
		for _, test := range r.After.Tests {
			id := testID{r.Path, test.Name}
			was, now := c.original[id].Literals, c.tests[id].Literals
			e := Expectation{r.Path, test.Name}
			if hasOthers(was, now) && hasOthers(now, was) && !slices.Contains(changed, e) {
				changed = append(changed, e)
			}
		}
	}
	// A suite holds the literals of the tests in it, and it is enough to name those.
	return slices.DeleteFunc(slices.Clone(changed), func(e Expectation) bool {
		return slices.ContainsFunc(changed, func(inner Expectation) bool {
			return inner.Path == e.Path && strings.HasPrefix(inner.Test, e.Test+"/")
		})
	})
}

// hasOthers reports whether one sorted list holds some hash more often than another does.
func hasOthers(list, other []uint16) bool {
	for _, hash := range list {
		i, found := slices.BinarySearch(other, hash)
		if !found {
			return true
		}
		other = other[i+1:]
	}
	return false
}

// literalsOf returns a hash of each value that a body spells out, sorted. The words of a failure's message are no value.
func literalsOf(body tokens) (hashes []uint16) {
	for i, t := range body {
		isValue := t.kind == Number || t.kind == String || t.is("true false True False nil null None undefined")
		isMessage := t.kind == String && body.at(i-1).text == "(" && body.at(i-2).is("Error Errorf Fatal Fatalf Log Logf Skip fail")
		if isValue && !isMessage {
			hashes = append(hashes, t.hash())
		}
	}
	slices.Sort(hashes)
	return hashes
}
