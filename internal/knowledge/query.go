package knowledge

import (
	"cmp"
	"context"
	"math"
	"slices"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/entity"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
)

// Filter selects atoms, contradictions or entities. Those that are obsolete are left out unless it asks for them.
type Filter struct {
	Type   string
	Kind   atom.Kind
	Status string
	Path   string
	Entity string // a name, an alias or an id
}

func (f Filter) admits(it item.Item) bool {
	facts := atom.FactsOf(it)
	isOfKind := facts != nil && facts.Kind == f.Kind
	switch {
	case f.Status == "" && it.Status == atom.Obsolete:
		return false
	case f.Status != "" && it.Status != f.Status:
		return false
	case f.Kind != "" && !isOfKind:
		return false
	}
	return f.Path == "" || slices.ContainsFunc(it.Paths, func(p string) bool { return item.Overlap(p, f.Path) })
}

// Listing is part of a list.
type Listing struct {
	Items []item.Item
	Total int
	// Next is the offset of the next part, or 0 at the end.
	Next int
	// AtMost says that there were too many to look at, so that Total also counts some that the filter would leave out.
	AtMost bool
}

// exactUpTo is how many items a list looks at whole, to count and order them exactly.
const exactUpTo = 5000

// List returns a window of what a filter selects: atoms in the order of their sources, contradictions most urgent first.
func (k *Knowledge) List(ctx context.Context, f Filter, w index.Window) (l Listing, err error) {
	ids, err := k.candidates(ctx, f)
	if err != nil {
		return l, err
	}
	if len(ids) > exactUpTo && w.Limit > 0 {
		l = Listing{Total: len(ids), AtMost: true, Next: min(w.Offset, len(ids))}
		err = k.each(ctx, ids[l.Next:], func(it item.Item) bool {
			l.Next++
			if f.admits(it) {
				l.Items = append(l.Items, it)
			}
			return len(l.Items) < w.Limit
		})
		l.Next %= len(ids)
		return l, err
	}
	err = k.each(ctx, ids, func(it item.Item) bool {
		if f.admits(it) {
			l.Items = append(l.Items, it)
		}
		return true
	})
	slices.SortStableFunc(l.Items, readingOrder)
	l.Total = len(l.Items)
	l.Items = l.Items[min(w.Offset, len(l.Items)):]
	if w.Limit > 0 && len(l.Items) > w.Limit {
		l.Items = l.Items[:w.Limit]
		l.Next = w.Offset + w.Limit
	}
	return l, err
}

func readingOrder(a, b item.Item) int {
	if x, y := atom.FactsOf(a), atom.FactsOf(b); x != nil && y != nil {
		return cmp.Or(compareEvidence(x.Evidence[0], y.Evidence[0]), cmp.Compare(a.ID, b.ID))
	}
	if x, y := entity.FactsOf(a), entity.FactsOf(b); x != nil && y != nil {
		return cmp.Or(len(y.Mentions)-len(x.Mentions), cmp.Compare(a.Title, b.Title))
	}
	awaits := func(it item.Item) int {
		return slices.Index([]string{contradiction.Investigating, contradiction.Open}, it.Status)
	}
	return awaits(b) - awaits(a) // they come by urgency
}

// candidates returns the items that a filter may select, the most worth knowing first.
func (k *Knowledge) candidates(ctx context.Context, f Filter) ([]event.ItemID, error) {
	switch {
	case f.Entity != "":
		named, err := k.Entity(ctx, f.Entity)
		if err != nil {
			return nil, err
		}
		return k.mentioning(ctx, named, math.MaxInt32)
	case f.Kind != "":
		return k.store.Index.Top(ctx, atom.OfKind(f.Kind), math.MaxInt32)
	}
	return k.store.Index.Top(ctx, index.OfType(f.Type), math.MaxInt32)
}

// Entity returns the entity that a user named. A name that atoms mention, though it has no entity, stands for itself.
func (k *Knowledge) Entity(ctx context.Context, name string) (item.Item, error) {
	ids, err := k.store.Index.Top(ctx, entity.Named(name), 1)
	if err != nil {
		return item.Item{}, err
	}
	if len(ids) > 0 {
		return k.item(ctx, ids[0])
	}
	if ids, err := k.store.Index.Top(ctx, atom.Mentioning(name), 1); err != nil || len(ids) > 0 {
		return item.Item{Aliases: []string{name}}, err
	}
	if h, err := k.store.Find(ctx, name); err == nil && entity.FactsOf(h.Item) != nil {
		return h.Item, nil
	}
	return item.Item{}, problem.NotFound("not_found", "no entity is called %q", name).WithHint("`annals list --type entity` shows them")
}

// Links returns an atom's links that are not saved with it: to what it supports, and to what it contradicts.
func (k *Knowledge) Links(ctx context.Context, it item.Item) (links []item.Link, err error) {
	const most = 50
	if f := atom.FactsOf(it); f != nil {
		for _, r := range f.Related {
			if r.Type == atom.Supports {
				links = append(links, r.Link)
			}
		}
	}
	ids, _, err := k.store.Index.List(ctx, index.Filter{Types: []string{contradiction.Type}, Keys: []item.Key{index.LinkingTo(it.ID)}}, index.Window{Limit: most})
	if err != nil {
		return nil, err
	}
	found, err := k.seeAll(ctx, ids)
	for _, c := range found {
		if contradiction.AwaitsReview(c.Status) {
			links = append(links, item.Link{Type: atom.Contradicts, To: contradiction.FactsOf(c).Other(it.ID)})
		}
	}
	return links, err
}

// In returns the atoms in force whose evidence lies in some lines of a file.
func (k *Knowledge) In(ctx context.Context, path string, start, end int) (found []item.Item, err error) {
	const most = 1000
	ids, err := k.store.Index.Top(ctx, item.Key{Kind: atom.KeySource, Value: path}, most)
	if err != nil {
		return nil, err
	}
	var kept []event.ItemID
	err = k.each(ctx, ids, func(it item.Item) bool {
		f := atom.FactsOf(it)
		id := cmp.Or(f.By, it.ID)
		isInForce := it.Status == atom.Active || it.Status == atom.Merged // by itself, or through another
		if isInForce && f.Quotes(path, start, end) && !slices.Contains(kept, id) {
			kept = append(kept, id)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	found, err = k.seeAll(ctx, kept)
	return slices.DeleteFunc(found, func(it item.Item) bool { return it.Status != atom.Active || it.Type != atom.Type }), err
}
