package itemcmd

import (
	"context"
	"maps"
	"slices"

	"annals/internal/app"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/memory/record"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/text"
	"annals/internal/workflow/search"
)

type searchInput struct {
	Query   string `json:"query" cli:"-,words" jsonschema:"words, a question or a pasted trace"`
	Type    string `json:"type,omitempty" cli:",T" jsonschema:"only this type, such as failure or session"`
	Status  string `json:"status,omitempty" cli:",S" jsonschema:"only items with this status"`
	Path    string `json:"path,omitempty" cli:",P" jsonschema:"only items that concern this file, folder or glob"`
	Records bool   `json:"records,omitempty" jsonschema:"only records, unless a type is given"`
	app.Paging
}

// admits reports whether the search is for a type that is kept outside the ledger.
func (in searchInput) admits(typ string) bool {
	if in.Type != "" {
		return in.Type == typ
	}
	return !in.Records
}

// Search declares `annals search`.
func Search() app.Capability {
	return app.Define(app.Capability{
		Name:    "search",
		Summary: "Find records, documents and past sessions by their words, best first",
		Details: "An item matches if it has any of the words, in any form. No character has a special meaning. " +
			"A session is found by its prompts, messages, commands and files; its field step is the turn that matched.",
		Example:  "annals search why do refunds round down",
		Everyday: true,
		OnHub:    true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in searchInput) (ItemList, error) {
		w, err := in.Window()
		if err != nil {
			return ItemList{}, err
		}
		if in.Status != "" {
			return searchWithin(ctx, env, itemQuery(env, in, w), in)
		}
		var sources []search.Source
		if !env.Replica && in.Path == "" { // a replica has only the ledger
			sources = slices.DeleteFunc(search.Sources(), func(s search.Source) bool { return !in.admits(s.Type) })
		}
		return searchAll(ctx, env, in, w, sources)
	}))
}

func itemQuery(env *app.Env, in searchInput, w index.Window) index.Query {
	var otherwise []string
	if in.Records {
		otherwise = record.Types()
	}
	query := index.Query{Terms: text.Query(in.Query), Types: types(env, in.Type, otherwise), Window: w}
	if isAtomKind(in.Type) {
		query.Also = atom.OfKind(atom.Kind(in.Type))
	}
	return query
}

// result is an item that was found, with how well it fits the query.
type result struct {
	Item
	fit float64
}

// searchAll ranks what some sources find among the items that match.
func searchAll(ctx context.Context, env *app.Env, in searchInput, w index.Window, sources []search.Source) (ItemList, error) {
	terms := slices.Sorted(maps.Keys(text.Query(in.Query)))
	lists, total := [][]result{nil}, 0
	for _, source := range sources {
		found, err := source.Find(ctx, env.Workspace, terms)
		if err != nil {
			env.Warn("no %s was searched: %v", source.Type, err)
		}
		list := make([]result, len(found))
		for i, f := range found {
			list[i] = result{ViewOf(f.Item), f.Fit}
		}
		lists, total = append(lists, list), total+len(list)
	}

	// Any of the items up to the window's end may fall within it.
	upToEnd := index.Window{}
	if w.Limit > 0 {
		upToEnd.Limit = w.Offset + w.Limit
	}
	items, itemTotal, err := searchLedger(ctx, env, in, upToEnd)
	if err != nil {
		return ItemList{}, err
	}
	atoms := 0
	for _, it := range items {
		fit := search.Fit(it.Item, terms)
		if it.Extracted != nil {
			fit = knowledge.Coverage(in.Query, it.Title+" "+it.Body)
		}
		if knowledge.Owns(it.Type) {
			fit, atoms = fit*search.AtomWorth(in.Query, atoms), atoms+1
		}
		lists[0] = append(lists[0], result{it, fit})
	}
	passages, passageTotal := searchPassages(ctx, env, in, upToEnd.Limit)
	lists, total = append(lists, passages), total+passageTotal

	merged := search.Merge(lists, func(r result) float64 { return r.fit })
	var part []Item
	for _, r := range merged[min(w.Offset, len(merged)):] {
		if w.Limit == 0 || len(part) < w.Limit {
			part = append(part, r.Item)
		}
	}
	return ItemList{Page: app.PageOf(part, total+itemTotal, w), None: "Nothing matches."}, nil
}

// searchLedger returns the best items that match and concern the path, if one is given, and how many do.
func searchLedger(ctx context.Context, env *app.Env, in searchInput, first index.Window) ([]Item, int, error) {
	if in.Path == "" {
		return searchItems(ctx, env, itemQuery(env, in, first))
	}
	in.Paging = app.Paging{Limit: &first.Limit}
	list, err := searchWithin(ctx, env, itemQuery(env, in, first), in)
	return list.Items, list.Total, err
}

// searchItems returns the best items that match, and how many do.
// Which atoms no longer belong here is known only once they are read, so others are fetched in their place.
func searchItems(ctx context.Context, env *app.Env, query index.Query) (items []Item, total int, err error) {
	limit, dropped := query.Limit, 0
	for {
		hits, matching, err := env.Store().Index.Search(ctx, query)
		if err != nil {
			return nil, 0, err
		}
		ids := make([]event.ItemID, len(hits))
		for i, hit := range hits {
			ids[i] = hit.ID
		}
		part, err := ListOf(ctx, env, ids, matching, query.Window, "")
		kept := slices.DeleteFunc(part.Items, func(it Item) bool {
			return knowledge.Owns(it.Type) && (it.Status == atom.Obsolete || it.Status == atom.Merged)
		})
		dropped += len(hits) - len(kept)
		items = append(items, kept...)
		if err != nil || part.Next == nil || len(items) >= limit {
			return items, matching - dropped, err
		}
		query.Window = index.Window{Offset: query.Offset + len(hits), Limit: limit - len(items)}
	}
}
