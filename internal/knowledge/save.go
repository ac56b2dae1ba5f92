package knowledge

import (
	"context"
	"maps"
	"slices"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/entity"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Savable returns what `save --atoms` writes: all that belongs here, and how many atoms were held back for quoting what is outside the repository.
func (k *Knowledge) Savable(ctx context.Context, outside bool) (ids []event.ItemID, held int, err error) {
	withheld := map[event.ItemID]bool{}
	for _, typ := range []string{atom.Type, entity.Type, contradiction.Type} {
		all, err := k.candidates(ctx, Filter{Type: typ})
		if err != nil {
			return nil, 0, err
		}
		for _, id := range all {
			folded, err := k.item(ctx, id)
			if err != nil {
				return nil, 0, err
			}
			it, err := k.See(ctx, folded)
			if err != nil {
				return nil, 0, err
			}
			switch {
			case it.Status == atom.Obsolete || it.Status == atom.Stale:
			case !outside && len(OutsideSources(folded)) > 0:
				withheld[id] = true
			default:
				ids = append(ids, id)
			}
		}
	}
	if len(withheld) == 0 {
		return ids, 0, nil
	}
	// What links to one that is held back would take it along.
	ids, err = k.without(ctx, ids, withheld)
	return ids, len(withheld), err
}

// without returns those of ids that lead to none of some items, and that are not known only through them.
func (k *Knowledge) without(ctx context.Context, ids []event.ItemID, withheld map[event.ItemID]bool) ([]event.ItemID, error) {
	items, err := k.seeAll(ctx, ids)
	leftOut := maps.Clone(withheld)
	leadsToOne := func(it item.Item) bool {
		return slices.ContainsFunc(it.Links, func(link item.Link) bool { return leftOut[link.To] })
	}
	isKnownOnlyByThem := func(it item.Item) bool {
		f := entity.FactsOf(it)
		return f != nil && !slices.ContainsFunc(f.Mentions, func(m entity.Mention) bool { return !leftOut[m.Atom] })
	}
	// Each that is left out may take others with it, so this goes on until none does.
	for before := -1; before != len(items); {
		before = len(items)
		items = slices.DeleteFunc(items, func(it item.Item) bool {
			leftOut[it.ID] = leadsToOne(it) || isKnownOnlyByThem(it)
			return leftOut[it.ID]
		})
	}
	return slices.DeleteFunc(ids, func(id event.ItemID) bool { return leftOut[id] }), err
}

// OutsideSources returns the sources outside the repository of an atom that cannot be saved without a quote from one of them.
func OutsideSources(it item.Item) (paths []string) {
	if f := atom.FactsOf(it); f != nil {
		for _, e := range f.Evidence {
			if !e.Outside || e.Place == item.Saved {
				return nil
			}
			if !slices.Contains(paths, e.Path) {
				paths = append(paths, e.Path)
			}
		}
	}
	return paths
}
