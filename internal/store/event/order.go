package event

import (
	"cmp"
	"slices"
)

// Order sorts one item's events by cause, then time, then id, so that every
// clone that holds the same set sees the same sequence. A cause that is not in
// the set is ignored. Since ids are hashes, causes cannot form a cycle.
func Order[E any](events []E, of func(E) *Event) []E {
	byTime := slices.Clone(events)
	slices.SortFunc(byTime, func(a, b E) int {
		return cmp.Or(of(a).Time.Compare(of(b).Time), cmp.Compare(of(a).ID, of(b).ID))
	})
	position := make(map[ID]int, len(byTime))
	for i, e := range byTime {
		position[of(e).ID] = i
	}
	waiting := make([]int, len(byTime)) // how many of its causes are not yet placed
	effects := make([][]int, len(byTime))
	var ready []int // ascending
	for i, e := range byTime {
		for _, id := range of(e).Follows {
			if cause, ok := position[id]; ok {
				waiting[i]++
				effects[cause] = append(effects[cause], i)
			}
		}
		if waiting[i] == 0 {
			ready = append(ready, i)
		}
	}
	ordered := make([]E, 0, len(byTime))
	for len(ready) > 0 {
		next := ready[0]
		ready = ready[1:]
		ordered = append(ordered, byTime[next])
		for _, effect := range effects[next] {
			waiting[effect]--
			if waiting[effect] == 0 {
				at, _ := slices.BinarySearch(ready, effect)
				ready = slices.Insert(ready, at, effect)
			}
		}
	}
	return ordered
}
