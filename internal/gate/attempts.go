package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"annals/internal/gate/task"
	"annals/internal/store/item"
)

// Stints returns when a session was on which task. It folds none of them.
func (g *Gate) Stints(ctx context.Context, session string) ([]task.Stint, error) {
	values, err := g.Store.Index.Values(ctx, task.StintKind, session+" ")
	stints := make([]task.Stint, len(values))
	for i, value := range values {
		if err := json.Unmarshal([]byte(value[len(session):]), &stints[i]); err != nil {
			return nil, fmt.Errorf("read the tasks of session %s from the index: %w", session, err)
		}
	}
	return stints, err
}

// WorkedOn returns the one of a session's tasks that it was on at a time, and that attempt. It may have been on none.
func WorkedOn(tasks []item.Item, session string, at time.Time) (it item.Item, attempt task.Attempt) {
	attempts, stints := make([]task.Attempt, len(tasks)), make([]task.Stint, len(tasks))
	for i, t := range tasks {
		all := task.FactsOf(t).Attempts
		attempts[i] = all[slices.IndexFunc(all, func(a task.Attempt) bool { return a.Session == session })]
		stints[i] = task.StintOf(t, attempts[i])
	}
	if i := task.StintAt(stints, at); i >= 0 {
		return tasks[i], attempts[i]
	}
	return it, attempt
}
