package task

import (
	"encoding/json"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Assignment is when a session was on a task. The index holds it as a key, so that
// the tasks of many sessions can be told without folding any.
type Assignment struct {
	Session                   string
	Task                      event.ItemID
	Title                     string
	Started, Attached, Closed time.Time
}

// AssignmentKind is the kind of an assignment's key, whose value is the session, a space and the assignment in JSON.
const AssignmentKind = "stint"

// AssignmentOf returns the assignment of one of a task's attempts.
func AssignmentOf(it item.Item, a Attempt) Assignment {
	facts := FactsOf(it)
	return Assignment{a.Session, it.ID, it.Title, facts.StartedAt.Truncate(time.Millisecond), a.At, facts.ClosedAt}
}

func (s Assignment) key() item.Key {
	value, _ := json.Marshal(s) // its times were read from JSON
	return item.Key{Kind: AssignmentKind, Value: s.Session + " " + string(value)}
}

// AssignmentAt returns the index of the one of a session's assignments that it was on at a time, or -1.
func AssignmentAt(assignments []Assignment, at time.Time) int {
	found, since := -1, time.Time{}
	for i, s := range assignments {
		// A session is attached only at its next prompt, command or stop, so its work may come a little earlier.
		began := s.Attached
		if at.Before(began) {
			began = s.Started
		}
		stillOpen := s.Closed.IsZero() || at.Before(s.Closed)
		if !at.Before(began) && stillOpen && !began.Before(since) {
			found, since = i, began
		}
	}
	return found
}
