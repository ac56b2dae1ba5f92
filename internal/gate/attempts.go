package gate

import (
	"context"
	"slices"
	"time"

	"annals/internal/gate/task"
	"annals/internal/store/item"
)

// Attempted returns the tasks that a session has worked on.
func (g *Gate) Attempted(ctx context.Context, session string) ([]item.Item, error) {
	const most = 100
	ids, err := g.Store.Index.Top(ctx, task.AttemptedBy(session), most)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return g.Store.Index.Items(ctx, ids)
}

// WorkedOn returns the one of a session's tasks that it was on at a time, and that attempt. It may have been on none.
func WorkedOn(tasks []item.Item, session string, at time.Time) (it item.Item, attempt task.Attempt) {
	var since time.Time
	for _, t := range tasks {
		facts := task.FactsOf(t)
		a := facts.Attempts[slices.IndexFunc(facts.Attempts, func(a task.Attempt) bool { return a.Session == session })]
		// A session is attached only at its next prompt, command or stop, so its work may come a little earlier.
		began := a.At
		if at.Before(began) {
			began = facts.StartedAt.Truncate(time.Millisecond)
		}
		if !at.Before(began) && (facts.ClosedAt.IsZero() || at.Before(facts.ClosedAt)) && !began.Before(since) {
			it, attempt, since = t, a, began
		}
	}
	return it, attempt
}
