package itemcmd

import (
	"cmp"
	"context"
	"slices"

	"annals/internal/app"
	"annals/internal/memory/failure"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
)

// listLearnt lists the learnt mistakes that still hold and that a filter selects, those of the most sessions first.
func listLearnt(ctx context.Context, env *app.Env, f index.Filter, paging app.Paging) (ItemList, error) {
	ix := env.Store().Index
	var ids []event.ItemID
	for _, kind := range []string{failure.LearntCommand, failure.LearntSetup, failure.LearntRule} {
		ofKind := f
		ofKind.Keys = append(slices.Clone(f.Keys), failure.Learnt(kind))
		found, _, err := ix.List(ctx, ofKind, index.Window{})
		if err != nil {
			return ItemList{}, err
		}
		ids = append(ids, found...)
	}
	all, err := ix.Items(ctx, ids)
	if err != nil {
		return ItemList{}, err
	}
	sessions := func(it item.Item) int { return len(failure.FactsOf(it).Occurrences) }
	slices.SortFunc(all, func(a, b item.Item) int { return cmp.Or(sessions(b)-sessions(a), cmp.Compare(a.ID, b.ID)) })
	part, err := app.SlicePage(all, paging)
	if err != nil {
		return ItemList{}, err
	}
	views, err := Views(ctx, env, part.Items...)
	return ItemList{Page: app.Page[Item]{Items: views, Total: part.Total, Next: part.Next}, None: "No mistake is known to recur."}, err
}
