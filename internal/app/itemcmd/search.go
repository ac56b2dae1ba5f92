package itemcmd

import (
	"context"
	"slices"

	"annals/internal/app"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/text"
)

type searchInput struct {
	Query  string `json:"query" cli:"-,words" jsonschema:"words, a question or a pasted trace"`
	Type   string `json:"type,omitempty" cli:",T" jsonschema:"only items of this type"`
	Status string `json:"status,omitempty" cli:",S" jsonschema:"only items with this status"`
	Path   string `json:"path,omitempty" cli:",P" jsonschema:"only items that concern this file, folder or glob"`
	app.Paging
}

// Search declares `annals search`.
func Search() app.Capability {
	return app.Define(app.Capability{
		Name:     "search",
		Summary:  "Find items by their text, best first",
		Details:  "An item matches if it has any of the words, in any form. No character has a special meaning.",
		Example:  "annals search why do refunds round down",
		Everyday: true,
		OnHub:    true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in searchInput) (ItemList, error) {
		w, err := in.Window()
		if err != nil {
			return ItemList{}, err
		}
		query := index.Query{Terms: text.Query(in.Query), Types: types(env, in.Type, nil), Window: w}
		if isAtomKind(in.Type) {
			query.Also = atom.OfKind(atom.Kind(in.Type))
		}
		if in.Status != "" || in.Path != "" {
			return searchWithin(ctx, env, query, in)
		}
		list := ItemList{app.Page[Item]{Items: []Item{}}, "Nothing matches."}
		// Which atoms no longer belong here is known only once they are read, so others are fetched in their place.
		for dropped := 0; ; {
			hits, total, err := s.Index.Search(ctx, query)
			if err != nil {
				return ItemList{}, err
			}
			ids := make([]event.ItemID, len(hits))
			for i, hit := range hits {
				ids[i] = hit.ID
			}
			part, err := ListOf(ctx, env, ids, total, query.Window, "")
			kept := slices.DeleteFunc(part.Items, func(it Item) bool {
				return knowledge.Owns(it.Type) && (it.Status == atom.Obsolete || it.Status == atom.Merged)
			})
			dropped += len(hits) - len(kept)
			list.Items, list.Total, list.Next = append(list.Items, kept...), total-dropped, part.Next
			if err != nil || part.Next == nil || len(list.Items) >= w.Limit {
				return list, err
			}
			query.Window = index.Window{Offset: query.Offset + len(hits), Limit: w.Limit - len(list.Items)}
		}
	}))
}
