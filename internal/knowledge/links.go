package knowledge

import (
	"context"
	"slices"

	"annals/internal/knowledge/atom"
	"annals/internal/store/item"
)

// Lapsed reports whether one of an item's links was found by an ingestion, and is true no longer.
func (k *Knowledge) Lapsed(ctx context.Context, it item.Item, link item.Link) (bool, error) {
	f := atom.FactsOf(it)
	if f == nil || !slices.ContainsFunc(f.Related, func(r atom.Related) bool { return r.Link == link }) {
		return false, nil
	}
	var err error
	if link.Type == atom.Supersedes {
		it, err = k.item(ctx, link.To)
	}
	if err == nil {
		it, err = k.See(ctx, it)
	}
	switch f := atom.FactsOf(it); {
	case err != nil || f == nil:
		return false, err
	case link.Type == atom.Duplicates:
		return it.Status != atom.Merged || f.By != link.To, nil
	case link.Type == atom.Supersedes || link.Type == atom.SupersededBy:
		return it.Status != atom.Superseded, nil
	}
	return false, nil
}
