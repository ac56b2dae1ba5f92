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

// Assignments returns when a session was on which task. It folds none of them.
func (g *Gate) Assignments(ctx context.Context, session string) ([]task.Assignment, error) {
	values, err := g.Store.Index.Values(ctx, task.AssignmentKind, session+" ")
	assignments := make([]task.Assignment, len(values))
	for i, value := range values {
		if err := json.Unmarshal([]byte(value[len(session):]), &assignments[i]); err != nil {
			return nil, fmt.Errorf("read the tasks of session %s from the index: %w", session, err)
		}
	}
	return assignments, err
}

// WorkedOn returns the one of a session's tasks that it was on at a time, and that attempt. It may have been on none.
func WorkedOn(tasks []item.Item, session string, at time.Time) (it item.Item, attempt task.Attempt) {
	attempts, assignments := make([]task.Attempt, len(tasks)), make([]task.Assignment, len(tasks))
	for i, t := range tasks {
		all := task.FactsOf(t).Attempts
		attempts[i] = all[slices.IndexFunc(all, func(a task.Attempt) bool { return a.Session == session })]
		assignments[i] = task.AssignmentOf(t, attempts[i])
	}
	if i := task.AssignmentAt(assignments, at); i >= 0 {
		return tasks[i], attempts[i]
	}
	return it, attempt
}
