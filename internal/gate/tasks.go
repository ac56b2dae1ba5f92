package gate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/gate/task"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
)

// Plan is a task to add.
type Plan struct {
	item.Content
	After []string // the tasks that it waits on
}

// AddTerms writes terms other than the scope into the plan's fields.
func (p Plan) AddTerms(terms task.Terms) error {
	for field, values := range map[string][]string{
		task.FieldOutOfScope: terms.OutOfScope, task.FieldVerify: terms.Verify, task.FieldEvidence: terms.Required, task.FieldAcceptance: terms.Acceptance,
	} {
		for _, value := range values {
			value = strings.TrimSpace(value)
			if value == "" || strings.Contains(value, "\n") {
				return problem.Invalid("invalid_task", "each entry of %s is one line, and not blank", field).WithHint("put a longer command in a script")
			}
			p.Fields[field] = strings.TrimSpace(p.Fields[field] + "\n" + value)
		}
	}
	return nil
}

// Add writes a task to the ledger.
func (g *Gate) Add(ctx context.Context, p Plan) (it item.Item, err error) {
	err = g.Store.Locked(ctx, func() error {
		draft, err := g.draft(ctx, p)
		if err != nil {
			return err
		}
		if _, err := g.Store.Commit(ctx, draft); err != nil {
			return err
		}
		it, err = g.item(ctx, draft.Item)
		return err
	})
	return it, err
}

func (g *Gate) draft(ctx context.Context, p Plan) (store.Draft, error) {
	p.Type = task.Type
	p.Title = strings.Join(strings.Fields(p.Title), " ")
	for _, name := range p.After {
		other, err := g.Find(ctx, name)
		if err != nil {
			return store.Draft{}, problem.Invalid("unknown_dependency", "the task cannot wait on %q: %w", name, err).
				WithHint("`annals list --type task` shows the tasks")
		}
		p.Links = append(p.Links, item.Link{Type: task.LinkAfter, To: other.ID})
	}
	return store.Draft{Item: event.ItemID(project.RandomHex(8)), Op: task.OpAdded, Body: task.Added{Content: p.Content}}, nil
}

// change finds an open task, commits the event that decide returns for it, and returns the task as it is afterwards.
func (g *Gate) change(ctx context.Context, name string, decide func(item.Item) (event.Op, any, error)) (it item.Item, err error) {
	err = g.Store.Locked(ctx, func() error {
		if it, err = g.open(ctx, name); err != nil {
			return err
		}
		op, body, err := decide(it)
		if err != nil {
			return err
		}
		if _, err := g.Store.Commit(ctx, store.Draft{Item: it.ID, Op: op, Body: body}); err != nil {
			return err
		}
		it, err = g.item(ctx, it.ID)
		return err
	})
	return it, err
}

// Amend corrects a task. Once it has been started, it is still judged by its terms as they stood then.
func (g *Gate) Amend(ctx context.Context, name string, a item.Amendment) (item.Item, error) {
	return g.change(ctx, name, func(it item.Item) (event.Op, any, error) {
		after := item.Content{Title: it.Title, Fields: maps.Clone(it.Fields)}
		for field, value := range a.Fields {
			after.Fields[field] = g.Store.Redactor().Text(value)
			if value == "" {
				delete(after.Fields, field)
			}
		}
		return item.OpAmended, a, task.Check(after)
	})
}

// Depend makes one task wait on another, unless that would close a cycle.
func (g *Gate) Depend(ctx context.Context, name, on string) (item.Item, error) {
	return g.change(ctx, name, func(it item.Item) (event.Op, any, error) {
		other, err := g.Find(ctx, on)
		if err != nil {
			return "", nil, err
		}
		seen := map[event.ItemID]bool{}
		for next := []event.ItemID{other.ID}; len(next) > 0; next = next[1:] {
			if next[0] == it.ID {
				return "", nil, problem.Invalid("dependency_cycle", "%s cannot wait on %s, which waits on it", it.ID, other.ID).
					WithHint("`annals show %s` gives what it waits on", other.ID)
			}
			if !seen[next[0]] {
				seen[next[0]] = true
				dependency, err := g.item(ctx, next[0])
				if err != nil {
					return "", nil, err
				}
				next = append(next, task.After(dependency)...)
			}
		}
		return item.OpLinked, item.Link{Type: task.LinkAfter, To: other.ID}, nil
	})
}

// Cancel closes a task without its being done.
func (g *Gate) Cancel(ctx context.Context, name, why string) (item.Item, error) {
	active, err := g.Active(ctx)
	if err != nil {
		return item.Item{}, err
	}
	it, err := g.change(ctx, name, func(item.Item) (event.Op, any, error) {
		return task.OpCancelled, task.Reason{Why: why}, needReason(why)
	})
	if err != nil || it.ID != active {
		return it, err
	}
	return it, g.mark(ctx, func(m *marks) { m.SetAside = g.Store.Now() })
}

// Waive records that a doctrine is excused for a task. It counts only if a person gave it.
func (g *Gate) Waive(ctx context.Context, name, doctrine, why string) (item.Item, error) {
	doctrine = strings.ReplaceAll(doctrine, "_", "-")
	if !slices.Contains(task.Doctrines(), doctrine) {
		return item.Item{}, problem.Invalid("unknown_doctrine", "%q is no doctrine", doctrine).WithHint("they are: %s", strings.Join(task.Doctrines(), ", "))
	}
	return g.change(ctx, name, func(item.Item) (event.Op, any, error) {
		return task.OpWaived, task.Waived{Doctrine: doctrine, Why: why}, needReason(why)
	})
}

func needReason(why string) error {
	if strings.TrimSpace(why) == "" {
		return problem.Invalid("usage", "a reason is needed").WithHint("give one with --why")
	}
	return nil
}

// Attach makes a session an attempt at this checkout's active task, if there is one and it is not yet.
func (g *Gate) Attach(ctx context.Context, session, agent string) error {
	id, err := g.Active(ctx)
	if err != nil || id == "" {
		return err
	}
	it, err := g.item(ctx, id)
	if err != nil || slices.ContainsFunc(task.FactsOf(it).Attempts, func(a task.Attempt) bool { return a.Session == session }) {
		return err
	}
	return g.Store.Note(ctx, store.Draft{Item: id, Op: task.OpAttempted, Key: session, Body: task.Attempted{Session: session, Agent: agent}})
}
