package item

import (
	"slices"

	"annals/internal/problem"
	"annals/internal/store/event"
)

// OpUndone takes back earlier events about the same item. They stay in the ledger, and the fold leaves them out.
const OpUndone event.Op = "item.undone"

// Undoing is the body of OpUndone.
type Undoing struct {
	Events []event.ID `json:"events"`
}

// Check refuses an undoing of nothing.
func (u *Undoing) Check() error {
	if len(u.Events) == 0 {
		return problem.Invalid("usage", "no event to undo was named").WithHint("`annals show ID` gives an item's history")
	}
	return nil
}

// undone returns the events that are taken back, given all of an item's in order and a test for which may alter it.
// An undoing that is itself undone takes back nothing, and a purge is never taken back.
func undone(events []Stored, alters func(Stored) bool) map[event.ID]bool {
	var named map[event.ID]bool
	for _, e := range slices.Backward(events) {
		if e.Op == OpPurged {
			delete(named, e.ID)
		}
		if e.Op != OpUndone || e.Version != event.Version || named[e.ID] || !alters(e) {
			continue
		}
		var body Undoing
		if _, err := event.Decode(e.Body, &body); err != nil {
			continue // it was purged
		}
		if named == nil {
			named = map[event.ID]bool{}
		}
		for _, id := range body.Events {
			named[id] = true
		}
	}
	return named
}
