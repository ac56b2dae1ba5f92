// Package search finds what is not in the ledger's index, such as sessions, and ranks it among the items that are.
package search

import (
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workspace"
)

// Found is one result.
type Found struct {
	item.Item
	// Fit, from 0 to 1, lets results of different sources be compared: it is the share
	// of the query's terms that the result holds, less for a source that is worth less.
	Fit float64
}

// A Source finds results of one type, best first.
type Source struct {
	Type string
	Find func(ctx context.Context, ws *workspace.Workspace, terms []string) ([]Found, error)
}

// Sources lists what is searched beside the items.
func Sources() []Source {
	return []Source{
		{SessionType, findSessions},
	}
}

// Fit returns the share of the terms that an item's title, fields and paths hold.
func Fit(it item.Item, terms []string) float64 {
	held := text.SetOf(strings.Join(slices.Concat([]string{it.Title}, slices.Collect(maps.Values(it.Fields)), it.Paths), "\n"))
	matched := 0
	for _, term := range terms {
		if held[term] {
			matched++
		}
	}
	return float64(matched) / float64(len(terms))
}

// Merge joins lists that are each in their own best order, and keeps those orders. It takes
// the head that fits best each time, and of two that fit alike the one from the earlier list.
func Merge[T any](lists [][]T, fit func(T) float64) (merged []T) {
	lists = slices.Clone(lists)
	for {
		best := -1
		for i, list := range lists {
			if len(list) > 0 && (best < 0 || fit(list[0]) > fit(lists[best][0])) {
				best = i
			}
		}
		if best < 0 {
			return merged
		}
		merged = append(merged, lists[best][0])
		lists[best] = lists[best][1:]
	}
}
