package whycmd

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// findFiles returns the names that match a query, best first. Each word of the query must be in a name, whole or as letters in order.
func findFiles(names []string, query string) []string {
	words := strings.Fields(strings.ToLower(query))
	costs := map[string]int{}
	var found []string
	for _, name := range names {
		total, matches := 0, true
		for _, word := range words {
			cost, ok := matchCost(strings.ToLower(name), word)
			total, matches = total+cost, matches && ok
		}
		if matches {
			costs[name] = total
			found = append(found, name)
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(costs[a]-costs[b], len(a)-len(b), strings.Compare(a, b)) })
	return slices.Compact(found) // git lists a file in conflict once for each side
}

// matchCost says how loosely a word matches a path.
func matchCost(name, word string) (cost int, ok bool) {
	base := path.Base(name)
	switch {
	case word == base || word == name || word+path.Ext(base) == base:
		return 0, true
	case strings.HasPrefix(base, word):
		return 1, true
	case strings.Contains(base, word):
		return 2, true
	case strings.Contains(name, word):
		return 3, true
	case hasInOrder(base, word):
		return 4, true
	}
	return 5, strings.Contains(word, "/") && hasInOrder(name, word)
}

func hasInOrder(s, letters string) bool {
	for _, letter := range letters {
		var found bool
		_, s, found = strings.Cut(s, string(letter))
		if !found {
			return false
		}
	}
	return true
}
