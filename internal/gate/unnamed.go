package gate

import (
	"context"
	"maps"
	"strings"

	"annals/internal/gate/task"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Work that is finished with no task gets one, named for its files, so that its refusal and its
// acceptance are recorded as any task's are, and a person can waive a doctrine for it. That task is never active.

// unnamedTask returns the task of this checkout's refused work, or none.
func (g *Gate) unnamedTask(ctx context.Context) (item.Item, error) {
	m, err := g.marks(ctx)
	if err != nil || m.Unnamed == "" || m.UnnamedBranch != g.Store.Branch {
		return item.Item{}, err
	}
	it, err := g.item(ctx, m.Unnamed)
	if err != nil || it.Status != task.Ready || task.FactsOf(it).First != nil {
		return item.Item{}, err
	}
	return it, nil
}

// addUnnamed adds the task for changes that have none.
func (g *Gate) addUnnamed(ctx context.Context, changed []string) (item.Item, error) {
	const named = 2
	title := "Changes to " + strings.Join(changed[:min(len(changed), named)], ", ")
	switch {
	case len(changed) == 0:
		title = "Work without a task"
	case len(changed) > named:
		title += " and " + text.Plural(len(changed)-named, "more file")
	}
	it, err := g.addUnsaved(ctx, Plan{Content: item.Content{Title: title}})
	if err != nil {
		return it, err
	}
	return it, g.mark(ctx, func(m *marks) { m.Unnamed, m.UnnamedBranch = it.ID, g.Store.Branch })
}

// nameWork adds a planned task. If finish has refused the same work without one, that task becomes it, and keeps its refusal.
func (g *Gate) nameWork(ctx context.Context, p Plan) (item.Item, error) {
	unnamed, err := g.unnamedTask(ctx)
	if err != nil {
		return unnamed, err
	}
	if unnamed.ID == "" {
		return g.addUnsaved(ctx, p)
	}
	draft, err := g.draft(ctx, p)
	if err != nil {
		return unnamed, err
	}
	planned := draft.Body.(task.Added).Content
	if err := task.Check(g.redactedContent(planned)); err != nil {
		return unnamed, err
	}
	drafts := []store.Draft{{Item: unnamed.ID, Op: item.OpAmended, Body: item.Amendment{Title: planned.Title, Fields: planned.Fields, Paths: planned.Paths}}}
	for _, link := range planned.Links {
		drafts = append(drafts, store.Draft{Item: unnamed.ID, Op: item.OpLinked, Body: link})
	}
	if err := g.Store.Note(ctx, drafts...); err != nil {
		return unnamed, err
	}
	return g.item(ctx, unnamed.ID)
}

func (g *Gate) redactedContent(c item.Content) item.Content {
	c.Fields = maps.Clone(c.Fields)
	for name, value := range c.Fields {
		c.Fields[name] = g.Store.Redactor().Text(value)
	}
	return c
}

// isNamed reports whether a name that a user gave is that of a given task.
func (g *Gate) isNamed(ctx context.Context, name string, id event.ItemID) bool {
	it, err := g.Find(ctx, name)
	return err == nil && it.ID == id
}
