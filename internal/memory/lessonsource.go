package memory

import (
	"context"
	"slices"

	"annals/internal/memory/failure"
	"annals/internal/memory/lesson"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

// ledgerSource is the lesson.Source of the index. It asks nothing twice, so it serves one snapshot of it.
type ledgerSource struct {
	Memory
	limit  int // of the items that concern one path; below 0 for all
	byPath map[string][]event.ItemID
	folded map[event.ItemID][]item.Item // none for what is not in force
}

func (m Memory) source(limit int) ledgerSource {
	return ledgerSource{m, limit, map[string][]event.ItemID{}, map[event.ItemID][]item.Item{}}
}

// concerningIDs returns the items of any type whose paths overlap a path, highest rank first.
func (s ledgerSource) concerningIDs(ctx context.Context, path string) (ids []event.ItemID, err error) {
	ids, asked := s.byPath[path]
	if !asked {
		ids, err = s.store.Index.Concerning(ctx, path, s.limit)
		s.byPath[path] = ids
	}
	return slices.Clone(ids), err
}

// items is inForce.
func (s ledgerSource) items(ctx context.Context, ids []event.ItemID) (items []item.Item, err error) {
	for _, id := range ids {
		if _, asked := s.folded[id]; !asked {
			if s.folded[id], err = s.inForce(ctx, []event.ItemID{id}); err != nil {
				return nil, err
			}
		}
		items = append(items, s.folded[id]...)
	}
	return items, nil
}

func (s ledgerSource) Get(ctx context.Context, ids []event.ItemID) (found lesson.Found, err error) {
	items, err := s.items(ctx, ids)
	for _, it := range items {
		collect(&found, it)
	}
	return found, err
}

func (s ledgerSource) Concerning(ctx context.Context, path string) (lesson.Found, error) {
	ids, err := s.concerningIDs(ctx, path)
	if err != nil {
		return lesson.Found{}, err
	}
	return s.Get(ctx, ids)
}

func (s ledgerSource) Keyed(ctx context.Context, key item.Key, limit int) ([]event.ItemID, error) {
	if limit < 0 {
		limit = s.limit
	}
	return s.store.Index.Top(ctx, key, limit)
}

func (s ledgerSource) Worded(ctx context.Context, words string, limit int) (ids []event.ItemID, err error) {
	const tellsNothing = 500 // a word that more items hold
	hits, _, err := s.store.Index.Search(ctx, index.Query{
		Terms: text.Query(words), Types: []string{record.Failure}, MaxMatches: tellsNothing, Window: index.Window{Limit: limit},
	})
	for _, hit := range hits {
		ids = append(ids, hit.ID)
	}
	return ids, err
}

// collect adds an item to found if it is a lesson or a rule.
func collect(found *lesson.Found, it item.Item) {
	if lesson.Is(it) {
		found.Lessons = append(found.Lessons, lessonOf(it))
	} else if r, ok := lesson.RuleOf(it); ok {
		found.Rules = append(found.Rules, r)
	}
}

func lessonOf(it item.Item) lesson.Lesson { return lesson.Of(it, len(failure.FactsOf(it).Occurrences)) }

// held returns every lesson and rule as this checkout's own events, saved or not, make it.
func (m Memory) held(ctx context.Context) (all lesson.Found, err error) {
	catalog := item.NewCatalog(Parts()...)
	fold := func(key item.Key) (items []item.Item, err error) {
		ids, err := m.store.Index.Top(ctx, key, -1)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			h, err := m.store.Index.History(ctx, id)
			if err != nil {
				return nil, err
			}
			if own := slices.DeleteFunc(slices.Clone(h.Events), func(e item.Stored) bool { return e.Place == item.Unmerged }); len(own) < len(h.Events) {
				h = catalog.Fold(id, own)
			}
			if h.Found && !h.Item.Removed() {
				items = append(items, rule.AsItStands(m.store.Project.Repo, h.Item))
			}
		}
		return items, nil
	}
	err = m.store.Index.Snapshot(ctx, func() error {
		all = lesson.Found{}
		for _, key := range []item.Key{lesson.Any(), index.OfType(rule.Type)} {
			items, err := fold(key)
			if err != nil {
				return err
			}
			for _, it := range items {
				collect(&all, it)
			}
		}
		for i, l := range all.Lessons {
			newer, err := fold(record.Superseding(l.ID))
			if err != nil {
				return err
			}
			all.Lessons[i].Superseded = len(newer) > 0
		}
		return nil
	})
	return all, err
}
