package why

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"annals/internal/gate/task"
	"annals/internal/knowledge/atom"
	"annals/internal/memory/brief"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workflow/rejection"
	"annals/internal/workspace"
)

// askedFor returns the atoms and records that a task was adopted from, as they stand.
func askedFor(ctx context.Context, ws *workspace.Workspace, id event.ItemID) (items []Item, err error) {
	h, err := ws.Store().Index.History(ctx, id)
	var ids []event.ItemID
	for _, link := range h.Item.Links {
		if (link.Type == task.LinkMeets || link.Type == task.LinkDerivedFrom) && !slices.Contains(ids, link.To) {
			ids = append(ids, link.To)
		}
	}
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	linked, err := ws.Store().Index.Items(ctx, ids)
	if err != nil {
		return nil, err
	}
	for _, it := range linked {
		it, err := ws.Knowledge().See(ctx, it)
		if err != nil {
			return nil, err
		}
		asked := Item{ID: it.ID, Type: it.Type, Title: it.Title, Status: it.Status, Text: it.Fields["statement"], Asked: true}
		if f := atom.FactsOf(it); f != nil {
			asked.Text, asked.Path, asked.Line = strings.Join(strings.Fields(f.Evidence[0].Snippet), " "), f.Evidence[0].Path, f.Evidence[0].Start
		}
		items = append(items, asked)
	}
	return items, err
}

// atomsBearingOn returns the atoms that were drawn from a band's lines, and a few that speak of the same things.
func atomsBearingOn(ctx context.Context, ws *workspace.Workspace, file string, b Band) (items []Item, err error) {
	const most, sharedWords = 3, 3
	atoms, err := ws.Knowledge().In(ctx, file, b.Start, b.End)
	if err != nil {
		return nil, err
	}
	about := text.Cut(b.Text, 2000) + "\n" + strings.TrimSuffix(path.Base(file), path.Ext(file)) + " " + cmp.Or(b.Intent, &Quote{}).Text
	near, err := ws.Knowledge().MostWorthKnowing(ctx, about, true, most)
	for _, a := range near {
		f := atom.FactsOf(a.Item)
		words := text.SetOf(f.Body)
		// The lines must have half of its words, and not just a few that much code has.
		shared := words.Shared(text.SetOf(about))
		bears := shared >= sharedWords && 2*shared >= len(words) && f.Kind != atom.ActionItem && f.Evidence[0].Path != file
		// One that came with a renamed file is not yet known by its path.
		if (bears || f.Quotes(file, b.Start, b.End)) && !slices.ContainsFunc(atoms, func(it item.Item) bool { return it.ID == a.ID }) {
			atoms = append(atoms, a.Item)
		}
	}
	for _, it := range atoms[:min(len(atoms), most)] {
		f := atom.FactsOf(it)
		items = append(items, Item{ID: it.ID, Type: it.Type, Title: it.Title + " (" + f.Evidence[0].Where() + ")", Status: it.Status, Text: f.Body})
	}
	return items, err
}

// ExplainSpan joins what the other parts know to a file's provenance.
func ExplainSpan(ctx context.Context, ws *workspace.Workspace, f *blame.File, span mark.Span) ([]Band, error) {
	p, err := ws.Provenance(ctx)
	if err != nil {
		return nil, err
	}
	e := Explainer{Repo: ws.Project().Repo, File: f, Sessions: p.Sessions}
	e.Task = func(ctx context.Context, id event.ItemID) (Task, bool, error) { return taskForWhy(ctx, ws, id) }
	e.Rejected = func(ctx context.Context, path string) ([]rejected.Path, error) {
		if err := rejection.Refresh(ctx, ws, path); err != nil {
			ws.Warn("some rejected paths may be missing: %v", err)
		}
		return rejection.In(ctx, ws, path)
	}
	e.Items = func(ctx context.Context, b Band) ([]Item, error) { return bearingOn(ctx, ws, f.Paths, b) }
	runs := sync.OnceValues(func() ([]Run, error) { return defaultBranchRuns(ctx, ws) })
	e.Runs = func(context.Context) ([]Run, error) { return runs() }
	return e.Explain(ctx, span)
}

func taskForWhy(ctx context.Context, ws *workspace.Workspace, id event.ItemID) (t Task, found bool, err error) {
	h, err := ws.Store().Index.History(ctx, id)
	facts := task.FactsOf(h.Item)
	if err != nil || facts == nil || h.Item.Removed() {
		return t, false, err
	}
	t = Task{Title: h.Item.Title, Ticket: h.Item.Fields["ticket"], Why: h.Item.Fields["why"]}
	for _, a := range facts.Attempts {
		t.Attempts = append(t.Attempts, session.ID(a.Session))
	}
	return t, true, nil
}

func defaultBranchRuns(ctx context.Context, ws *workspace.Workspace) (runs []Run, err error) {
	branch := ws.Project().DefaultBranch(ctx)
	outcomes, err := ws.Memory().Outcomes(ctx, branch)
	for _, o := range outcomes {
		runs = append(runs, Run{Branch: branch, Outcome: o})
	}
	return runs, err
}

// bearingOn returns the items that bear on some lines of a file, the most fitting first.
func bearingOn(ctx context.Context, ws *workspace.Workspace, paths []string, b Band) (found []Item, err error) {
	items, err := ws.Memory().BearingOn(ctx, paths, b.Text, b.Task)
	if err != nil {
		return nil, err
	}
	for _, it := range items {
		found = append(found, Item{ID: it.ID, Type: it.Type, Title: it.Title, Status: it.Status, Text: brief.Gist(it, brief.FullDetail)})
	}
	atoms, err := atomsBearingOn(ctx, ws, paths[0], b)
	if found = append(found, atoms...); err != nil || b.Task == "" {
		return found, err
	}
	asked, err := askedFor(ctx, ws, b.Task)
	return append(asked, slices.DeleteFunc(found, func(it Item) bool {
		return slices.ContainsFunc(asked, func(other Item) bool { return other.ID == it.ID })
	})...), err
}
