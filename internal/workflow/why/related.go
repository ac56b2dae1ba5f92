package why

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"annals/internal/gate/task"
	"annals/internal/knowledge/atom"
	"annals/internal/memory/brief"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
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
	near, err := ws.Knowledge().Fitting(ctx, about, most)
	for _, a := range near {
		f := atom.FactsOf(a.Item)
		words := text.SetOf(f.Body)
		// The lines must have half of its words, and not just a few that much code has.
		shared := words.Shared(text.SetOf(about))
		bears := shared >= sharedWords && 2*shared >= len(words) && f.Kind != atom.ActionItem && f.Evidence[0].Path != file
		// One that came with a renamed file is not yet known by its path.
		bears = bears || f.Quotes(file, b.Start, b.End)
		if bears && !slices.ContainsFunc(atoms, func(it item.Item) bool { return it.ID == a.ID }) {
			atoms = append(atoms, a.Item)
		}
	}
	for _, it := range atoms[:min(len(atoms), most)] {
		f := atom.FactsOf(it)
		items = append(items, Item{ID: it.ID, Type: it.Type, Title: it.Title + " (" + f.Evidence[0].Where() + ")", Status: it.Status, Text: f.Body})
	}
	return items, err
}

// bearingOn returns the items that bear on some lines of a file, the most fitting first.
func bearingOn(ctx context.Context, ws *workspace.Workspace, paths []string, b Band) (found []Item, err error) {
	items, err := ws.Memory().BearingOn(ctx, paths, b.Text, b.Task)
	if err != nil {
		return nil, err
	}
	for _, it := range items {
		found = append(found, Item{ID: it.ID, Type: it.Type, Title: it.Title, Status: it.Status, Text: brief.Gist(it, brief.FullDetail), alternatives: it.Fields["alternatives"]})
	}
	atoms, err := atomsBearingOn(ctx, ws, paths[0], b)
	found = append(found, atoms...)
	if err != nil || b.Task == "" {
		return found, err
	}
	asked, err := askedFor(ctx, ws, b.Task)
	return append(asked, slices.DeleteFunc(found, func(it Item) bool {
		return slices.ContainsFunc(asked, func(other Item) bool { return other.ID == it.ID })
	})...), err
}
