package knowledge

import (
	"context"
	"path"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Relevant is an atom in force, and how well it fits what was asked, from 0 to 1.
type Relevant struct {
	item.Item
	Relevance float64
	// Disputed says that it is part of an open contradiction.
	Disputed bool
}

// MostWorthKnowing returns up to limit atoms that are in force: those that fit a query and, unless
// only those are wanted, what the project is for and its weightiest decisions, requirements and risks.
func (k *Knowledge) MostWorthKnowing(ctx context.Context, query string, only bool, limit int) (found []Relevant, err error) {
	if query != "" {
		if found, err = k.fitting(ctx, query, limit); err != nil {
			return nil, err
		}
	}
	if !only {
		if found, err = k.addWeightiest(ctx, found, limit); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(found) && err == nil; i++ {
		var links []item.Link
		links, err = k.Links(ctx, found[i].Item)
		found[i].Disputed = slices.ContainsFunc(links, func(link item.Link) bool { return link.Type == atom.Contradicts })
	}
	return found, err
}

const minConfidence = 0.7 // of an atom that is told without being asked for

func (k *Knowledge) fitting(ctx context.Context, query string, limit int) (found []Relevant, err error) {
	hits, _, err := k.store.Index.Search(ctx, index.Query{Terms: text.Query(query), Types: []string{atom.Type}, Window: index.Window{Limit: 3 * limit}})
	if err != nil {
		return nil, err
	}
	relevance := map[event.ItemID]float64{}
	var ids []event.ItemID
	for _, hit := range hits {
		ids, relevance[hit.ID] = append(ids, hit.ID), hit.Score/hits[0].Score
	}
	words := text.SetOf(query)
	err = k.each(ctx, ids, func(it item.Item) bool {
		f, fit := atom.FactsOf(it), relevance[it.ID]
		// One shared word is chance, unless it is all that was asked.
		chance := text.SetOf(it.Title+" "+f.Body).Shared(words) < min(2, len(words))
		weighty := (f.Kind == atom.Decision || f.Kind == atom.Requirement || f.Kind == atom.Risk) && f.Confidence >= minConfidence
		if !chance && (weighty || fit > 0.5 && f.Kind != atom.Entity) && mayBeTold(it) {
			found = append(found, Relevant{Item: it, Relevance: fit * fit})
		}
		return len(found) < limit
	})
	return found, err
}

// addWeightiest fills found up to limit, with few from any one source.
func (k *Knowledge) addWeightiest(ctx context.Context, found []Relevant, limit int) ([]Relevant, error) {
	const perSource, lookedAt = 4, 5
	purpose, err := k.purpose(ctx)
	if err != nil {
		return nil, err
	}
	top, err := k.store.Index.Top(ctx, index.OfType(atom.Type), lookedAt*limit)
	if err != nil {
		return nil, err
	}
	taken := map[string]int{}
	take := func(it item.Item) {
		file := atom.FactsOf(it).Evidence[0].Path
		if len(found) < limit && taken[file] < perSource && !slices.ContainsFunc(found, func(r Relevant) bool { return r.ID == it.ID }) {
			found, taken[file] = append(found, Relevant{Item: it}), taken[file]+1
		}
	}
	if purpose.ID != "" && limit > 1 {
		take(purpose)
	}
	err = k.each(ctx, top, func(it item.Item) bool {
		if mayBeTold(it) && concernsAnyone(atom.FactsOf(it)) {
			take(it)
		}
		return len(found) < limit
	})
	return found, err
}

// concernsAnyone reports whether an atom is worth telling whatever the work is. A passing "must" or
// a caveat deep in a manual is not, and nor is what agents read by themselves.
func concernsAnyone(f *atom.Facts) bool {
	file := f.Evidence[0].Path
	prominent := !strings.Contains(file, "/") || f.Evidence[0].Decision != ""
	switch {
	case f.Kind != atom.Decision && f.Kind != atom.Requirement && f.Kind != atom.Risk:
		return false
	case f.Verified:
		return true
	case f.Confidence < minConfidence, slices.Contains([]string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"}, file):
		return false
	case f.Kind == atom.Risk:
		return prominent || f.Severity == "high" || f.Severity == "critical"
	}
	return prominent || f.Kind == atom.Decision || f.Confidence > minConfidence
}

// mayBeTold keeps instructions out. Reflection is not the only way in: a ledger is anyone's writing, and a review may reword an atom.
func mayBeTold(it item.Item) bool {
	return it.Status == atom.Active && !source.Instructs(it.Title+"\n"+atom.FactsOf(it).Body)
}

// purpose returns the atom that says what the project is, from its own README or else its manifest. Its id is empty if there is none.
func (k *Knowledge) purpose(ctx context.Context) (purpose item.Item, err error) {
	const lookedAt = 50
	ids, err := k.store.Index.Top(ctx, atom.OfKind(atom.DomainSignal), lookedAt)
	if err != nil {
		return purpose, err
	}
	err = k.each(ctx, ids, func(it item.Item) bool {
		e := atom.FactsOf(it).Evidence[0]
		dir, name := path.Split(strings.ToLower(e.Path))
		fromReadme := strings.HasPrefix(name, "readme")
		if own := dir == "" || fromReadme && (dir == "docs/" || dir == ".github/"); !own || e.Outside || !mayBeTold(it) {
			return true
		}
		if fromReadme || purpose.ID == "" {
			purpose = it
		}
		return !fromReadme || dir != ""
	})
	return purpose, err
}
