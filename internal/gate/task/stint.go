package task

import (
	"encoding/json"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Stint is when a session was on a task. The index holds it as a key, so that
// the tasks of many sessions can be told without folding any.
type Stint struct {
	Session                   string
	Task                      event.ItemID
	Title                     string
	Started, Attached, Closed time.Time
}

// StintKind is the kind of a stint's key, whose value is the session, a space and the stint in JSON.
const StintKind = "stint"

// StintOf returns the stint of one of a task's attempts.
func StintOf(it item.Item, a Attempt) Stint {
	facts := FactsOf(it)
	return Stint{a.Session, it.ID, it.Title, facts.StartedAt.Truncate(time.Millisecond), a.At, facts.ClosedAt}
}

func (s Stint) key() item.Key {
	value, _ := json.Marshal(s) // its times were read from JSON
	return item.Key{Kind: StintKind, Value: s.Session + " " + string(value)}
}

// StintAt returns the index of the one of a session's stints that it was on at a time, or -1.
func StintAt(stints []Stint, at time.Time) int {
	found, since := -1, time.Time{}
	for i, s := range stints {
		// A session is attached only at its next prompt, command or stop, so its work may come a little earlier.
		began := s.Attached
		if at.Before(began) {
			began = s.Started
		}
		if !at.Before(began) && (s.Closed.IsZero() || at.Before(s.Closed)) && !began.Before(since) {
			found, since = i, began
		}
	}
	return found
}
