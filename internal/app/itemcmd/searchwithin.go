package itemcmd

import (
	"context"
	"slices"

	"annals/internal/app"
	"annals/internal/gate/task"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
)

// searchWithin is a search among the items that have a status or concern a path.
func searchWithin(ctx context.Context, env *app.Env, query index.Query, in searchInput) (ItemList, error) {
	ix := env.Store().Index
	query.Window = index.Window{}
	hits, _, err := ix.Search(ctx, query)
	if err != nil {
		return ItemList{}, err
	}
	filter := index.Filter{Status: in.Status}
	if in.Path != "" {
		paths, err := env.Paths(in.Path)
		if err != nil {
			return ItemList{}, err
		}
		filter.Path = paths[0]
	}
	wanted, err := idSet(ctx, ix, filter)
	if err != nil {
		return ItemList{}, err
	}
	// The status of these is worked out when they are read, so the index cannot select by it.
	derived, err := idSet(ctx, ix, index.Filter{Types: []string{task.Type, atom.Type}, Path: filter.Path})
	if err != nil {
		return ItemList{}, err
	}
	var ids []event.ItemID
	for _, hit := range hits {
		keep := wanted[hit.ID]
		if derived[hit.ID] {
			keep, err = hasStatus(ctx, env, hit.ID, in.Status)
			if err != nil {
				return ItemList{}, err
			}
		}
		if keep {
			ids = append(ids, hit.ID)
		}
	}
	if len(ids) == 0 {
		if err := env.WarnOfEmpty(ctx, filter); err != nil {
			return ItemList{}, err
		}
	}
	part, err := app.SlicePage(ids, in.Paging)
	if err != nil {
		return ItemList{}, err
	}
	window, _ := in.Window() // it was valid just now
	return ListOf(ctx, env, part.Items, part.Total, window, "Nothing matches.")
}

func idSet(ctx context.Context, ix *index.Index, filter index.Filter) (map[event.ItemID]bool, error) {
	ids, _, err := ix.List(ctx, filter, index.Window{})
	set := make(map[event.ItemID]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set, err
}

// hasStatus reports whether an item now has a status, or with "" any that a search gives.
func hasStatus(ctx context.Context, env *app.Env, id event.ItemID, status string) (bool, error) {
	h, err := env.Store().Index.History(ctx, id)
	if err != nil {
		return false, err
	}
	views, err := Views(ctx, env, h.Item)
	if err != nil {
		return false, err
	}
	if status != "" {
		return views[0].Status == status, nil
	}
	return !knowledge.Owns(h.Item.Type) || !slices.Contains([]string{atom.Obsolete, atom.Merged, item.StatusRetracted}, views[0].Status), nil
}
