package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/entity"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Owns reports whether See has anything to work out for items of a type.
func Owns(typ string) bool {
	return typ == atom.Type || typ == contradiction.Type || typ == entity.Type
}

// See returns an item as it stands in this checkout now. It writes nothing.
func (k *Knowledge) See(ctx context.Context, it item.Item) (item.Item, error) {
	switch {
	case it.Removed():
		return it, nil
	case atom.FactsOf(it) != nil:
		return k.seeAtom(ctx, it)
	case contradiction.FactsOf(it) != nil:
		return k.seeContradiction(ctx, it)
	case entity.FactsOf(it) != nil:
		return k.seeEntity(ctx, it)
	}
	return it, nil
}

func (k *Knowledge) seeAtom(ctx context.Context, it item.Item) (item.Item, error) {
	it, err := k.seeAlone(ctx, it)
	if err != nil {
		return it, err
	}
	f := atom.FactsOf(it)
	if it.Status == atom.Active && !f.Verified && k.isVisiblyDone(ctx, f) {
		it.Status = atom.Obsolete
	}
	if it.Status == atom.Active && !f.Verified {
		for _, r := range f.Related {
			if r.Type != atom.Duplicates {
				continue
			}
			absorbs, err := k.absorbs(ctx, r.To)
			if err != nil {
				return it, err
			}
			if absorbs {
				it.Status, f.By = atom.Merged, r.To
			}
		}
	}
	if err := k.addMerged(ctx, it.ID, f, map[event.ItemID]bool{it.ID: true}); err != nil {
		return it, err
	}
	if it.Status == atom.Stale && slices.ContainsFunc(f.Evidence, func(e atom.Evidence) bool { return !e.Stale }) {
		it.Status = atom.Active // on the word of one that a person merged into it
	}
	for _, e := range f.Evidence {
		if !slices.Contains(it.Paths, e.Path) {
			it.Paths = append(it.Paths, e.Path)
		}
	}
	return it, nil
}

// seeAlone works out an atom's evidence and status, but for duplicates.
func (k *Knowledge) seeAlone(ctx context.Context, it item.Item) (item.Item, error) {
	f := *atom.FactsOf(it)
	evidence, standing, err := k.evidenceOf(ctx, &f)
	if err != nil {
		return it, err
	}
	it.Detail, it.Paths = &f, []string{}
	if len(evidence) == 0 {
		last := f.Evidence[len(f.Evidence)-1]
		last.Stale = true
		f.Evidence = []atom.Evidence{last}
		it.Status = cmp.Or(f.Verdict, atom.Obsolete)
		return it, nil
	}
	f.Domain = evidence[0].Domain // headings are renamed
	f.Evidence = evidence
	it.Status = cmp.Or(f.Verdict, atom.Stale)
	if standing == 0 || f.Verdict != "" {
		return it, nil
	}
	// A decision that is superseded takes the rest of its record with it.
	for i, e := range evidence[:standing] {
		for _, id := range slices.Compact([]event.ItemID{it.ID, cmp.Or(e.Decision, it.ID)}) {
			by, err := k.supersededBy(ctx, id)
			if err != nil {
				return it, err
			}
			if by != "" && e.Status != atom.Rejected {
				evidence[i].Status, f.By = atom.Superseded, by
			}
		}
	}
	it.Status = atom.StatusBy(evidence[:standing])
	return it, nil
}

// absorbs reports whether an atom speaks for its duplicates: it is in force, or a person has
// retired it, and so them. One that has only lost its source leaves them to stand by themselves.
func (k *Knowledge) absorbs(ctx context.Context, id event.ItemID) (bool, error) {
	absorbs, known := k.sight().absorbing[id]
	if known {
		return absorbs, nil
	}
	it, err := k.item(ctx, id)
	if f := atom.FactsOf(it); err == nil && f != nil && !it.Removed() {
		it, err = k.seeAlone(ctx, it)
		absorbs = it.Status == atom.Active || f.Verdict != ""
	}
	k.seen.absorbing[id] = absorbs
	return absorbs, err
}

// linkingTo returns the items that have a key of some kind for an item. Few have, so it first learns which.
func (k *Knowledge) linkingTo(ctx context.Context, kind string, id event.ItemID) ([]item.Item, error) {
	const most = 50
	targets := k.sight().targets[kind]
	if targets == nil {
		values, err := k.store.Index.Values(ctx, kind, "")
		if err != nil {
			return nil, err
		}
		targets = make(map[string]bool, len(values))
		for _, v := range values {
			targets[v] = true
		}
		k.seen.targets[kind] = targets
	}
	if !targets[string(id)] {
		return nil, nil
	}
	ids, err := k.store.Index.Top(ctx, item.Key{Kind: kind, Value: string(id)}, most)
	if err != nil {
		return nil, err
	}
	return k.store.Index.Items(ctx, ids)
}

// supersededBy returns the record, or the accepted decision, that has replaced an atom, or "".
func (k *Knowledge) supersededBy(ctx context.Context, id event.ItemID) (event.ItemID, error) {
	newer, err := k.linkingTo(ctx, atom.KeySuperseded, id)
	for _, it := range newer {
		f := atom.FactsOf(it)
		if f == nil && it.Place != item.Unmerged {
			return it.ID, nil
		}
		if f == nil || f.Verdict == atom.Dismissed {
			continue
		}
		evidence, standing, err := k.evidenceOf(ctx, f)
		if err != nil {
			return "", err
		}
		// One that has since been superseded itself was accepted, and still retires what came before it.
		says := func(e atom.Evidence) bool {
			saidThere := slices.ContainsFunc(f.Related, func(r atom.Related) bool { return r.Type == atom.Supersedes && r.To == id && r.Evidence == e.Key })
			byHand := !slices.ContainsFunc(f.Related, func(r atom.Related) bool { return r.To == id })
			isLinked := saidThere || byHand
			return isLinked && wasAccepted(e)
		}
		if slices.ContainsFunc(evidence[:standing], says) {
			return it.ID, nil
		}
	}
	return "", err
}

// addMerged gives an atom the evidence of those that were merged into it, and into those.
func (k *Knowledge) addMerged(ctx context.Context, id event.ItemID, f *atom.Facts, met map[event.ItemID]bool) error {
	duplicates, err := k.linkingTo(ctx, atom.KeyDuplicated, id)
	standsAlone := slices.ContainsFunc(f.Evidence, func(e atom.Evidence) bool { return !e.Stale })
	for _, it := range duplicates {
		other := atom.FactsOf(it)
		if other == nil || met[it.ID] || it.Removed() {
			continue
		}
		byPerson := other.Verdict == atom.Merged && other.By == id
		byIngestion := standsAlone && !other.Verified && other.Verdict == ""
		if !byPerson && !byIngestion {
			continue
		}
		evidence, standing, err := k.evidenceOf(ctx, other)
		if err != nil {
			return err
		}
		for _, e := range evidence[:standing] {
			if !slices.ContainsFunc(f.Evidence, func(have atom.Evidence) bool { return have.Path == e.Path && have.Snippet == e.Snippet }) {
				f.Evidence = append(f.Evidence, e)
			}
		}
		met[it.ID] = true
		if err := k.addMerged(ctx, it.ID, f, met); err != nil {
			return err
		}
	}
	return err
}

func (k *Knowledge) seeEntity(ctx context.Context, it item.Item) (item.Item, error) {
	const most = 200 // mentions
	f := *entity.FactsOf(it)
	it.Detail = &f
	isThis := func(name string) bool {
		return slices.ContainsFunc(it.Aliases, func(alias string) bool { return atom.NameKey(alias) == atom.NameKey(name) })
	}
	ids, err := k.mentioning(ctx, it, most)
	if err != nil {
		return it, err
	}
	atoms, err := k.seeAll(ctx, ids)
	for _, a := range atoms {
		facts := atom.FactsOf(a)
		if a.Status != atom.Active {
			continue
		}
		e := facts.Evidence[0]
		line := e.Start
		for _, m := range facts.Entities {
			if before, _, found := strings.Cut(e.Snippet, m.Name); isThis(m.Name) {
				f.DependsOn = append(f.DependsOn, m.DependsOn...)
				if found {
					line = e.Start + strings.Count(before, "\n")
				}
			} else if slices.ContainsFunc(m.DependsOn, isThis) {
				f.UsedBy = append(f.UsedBy, m.Name)
			}
		}
		f.Mentions = append(f.Mentions, entity.Mention{Atom: a.ID, Kind: facts.Kind, Body: facts.Body, Path: e.Path, Line: line})
	}
	slices.Sort(f.DependsOn)
	slices.Sort(f.UsedBy)
	f.DependsOn, f.UsedBy = slices.Compact(f.DependsOn), slices.Compact(f.UsedBy)
	if len(f.Mentions) == 0 {
		it.Status = atom.Obsolete
	}
	return it, err
}

// mentioning returns up to limit atoms for each of an entity's names, the most worth knowing first.
func (k *Knowledge) mentioning(ctx context.Context, it item.Item, limit int) (ids []event.ItemID, err error) {
	met := map[event.ItemID]bool{}
	for _, name := range it.Aliases {
		more, err := k.store.Index.Top(ctx, atom.Mentioning(name), limit)
		if err != nil {
			return nil, err
		}
		for _, id := range more {
			if !met[id] {
				ids = append(ids, id)
				met[id] = true
			}
		}
	}
	return ids, nil
}

// seeAll is See for items by their ids, passing over any that do not exist.
func (k *Knowledge) seeAll(ctx context.Context, ids []event.ItemID) (items []item.Item, err error) {
	err = k.each(ctx, ids, func(it item.Item) bool {
		items = append(items, it)
		return true
	})
	return items, err
}

// each calls visit with each item as it stands, until that returns false. It holds few in memory at once.
func (k *Knowledge) each(ctx context.Context, ids []event.ItemID, visit func(item.Item) bool) error {
	more := true
	for ids := range slices.Chunk(ids, 64) {
		var seen []item.Item
		err := k.store.Index.Snapshot(ctx, func() (err error) {
			seen, err = k.store.Index.Items(ctx, ids)
			for i := 0; i < len(seen) && err == nil; i++ {
				seen[i], err = k.See(ctx, seen[i])
			}
			return err
		})
		for i := 0; i < len(seen) && more && err == nil; i++ {
			more = visit(seen[i])
		}
		if err != nil || !more {
			return err
		}
	}
	return nil
}
