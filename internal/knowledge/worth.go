package knowledge

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/passage"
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

// Briefing says who is to be told what the documents say, and of what.
type Briefing struct {
	Query string
	// Agent is the name of the agent that is told, or "" if that is not known.
	Agent string
	// Hurried leaves no time to search the history for what is outdated.
	Hurried bool
	Limit   int
}

// MostWorthKnowing returns atoms that are in force: those that fit a query, what the project is for, and its weightiest
// decisions, requirements and risks. It leaves out what the agent loads itself, and what names something that is gone.
func (k *Knowledge) MostWorthKnowing(ctx context.Context, b Briefing) (found []Relevant, err error) {
	check := outdatedCheck{Knowledge: k, hurried: b.Hurried}
	isNews := func(f *atom.Facts) bool { return !k.knowsAlready(b.Agent, f) && check.gone(ctx, f.Evidence[0]) == "" }
	if b.Query != "" {
		if found, err = k.fitting(ctx, b.Query, b.Limit, isNews); err != nil {
			return nil, err
		}
	}
	found, err = k.addWeightiest(ctx, found, b.Limit, isNews)
	for i := 0; i < len(found) && err == nil; i++ {
		var links []item.Link
		links, err = k.Links(ctx, found[i].Item)
		found[i].Disputed = slices.ContainsFunc(links, func(link item.Link) bool { return link.Type == atom.Contradicts })
	}
	return found, cmp.Or(err, check.err)
}

// PassagesWorthKnowing returns the few passages that have most of a query, from documents that describe the project as it is.
// It leaves out what MostWorthKnowing does, and gives none when hurried.
func (k *Knowledge) PassagesWorthKnowing(ctx context.Context, b Briefing) ([]item.Item, error) {
	const most, lookedAt = 3, 8
	if b.Hurried || b.Query == "" {
		return nil, nil
	}
	found, _, err := k.Passages(ctx, b.Query, "", lookedAt)
	check := outdatedCheck{Knowledge: k}
	leastCoverage := 0.5
	if len(termsOf(b.Query)) < 3 { // to have a part of so short a query is chance
		leastCoverage = 1
	}
	found = slices.DeleteFunc(found, func(it item.Item) bool {
		f := passage.FactsOf(it)
		e := atom.Evidence{Path: it.Paths[0], Start: f.Evidence[0].Start, End: f.Evidence[0].End, Snippet: f.Evidence[0].Snippet}
		if f.Coverage < leastCoverage || !f.Role.IsCurrent() || f.Suspect {
			return true
		}
		return k.knowsAlready(b.Agent, &atom.Facts{Evidence: []atom.Evidence{e}}) || check.gone(ctx, e) != "" || k.holdsRetired(ctx, e)
	})
	return found[:min(len(found), most, b.Limit)], cmp.Or(err, check.err)
}

// holdsRetired reports whether a snippet has the words of an atom that a person has retired or reworded, or that has been superseded. In doubt, it has.
func (k *Knowledge) holdsRetired(ctx context.Context, e atom.Evidence) (holds bool) {
	const most = 1000
	ids, err := k.store.Index.Top(ctx, item.Key{Kind: atom.KeySource, Value: e.Path}, most)
	if err == nil {
		err = k.each(ctx, ids, func(it item.Item) bool {
			f := atom.FactsOf(it)
			isQuoted := slices.ContainsFunc(f.Evidence, func(own atom.Evidence) bool { return strings.Contains(e.Snippet, own.Snippet) })
			holds = isQuoted && k.isRetired(ctx, it)
			return !holds
		})
	}
	return holds || err != nil
}

// isRetired goes by the atom that speaks for one which was merged.
func (k *Knowledge) isRetired(ctx context.Context, it item.Item) bool {
	if it.Status == atom.Merged {
		kept, err := k.seeAll(ctx, []event.ItemID{atom.FactsOf(it).By})
		if err != nil || len(kept) == 0 || atom.FactsOf(kept[0]) == nil {
			return true
		}
		it = kept[0]
	}
	f := atom.FactsOf(it)
	return it.Status == atom.Superseded || f.Edited || f.Verdict != ""
}

// Fitting returns up to limit atoms in force that fit a query.
func (k *Knowledge) Fitting(ctx context.Context, query string, limit int) ([]Relevant, error) {
	return k.fitting(ctx, query, limit, func(*atom.Facts) bool { return true })
}

// weightyKinds are those that are told without being asked for.
var weightyKinds = []atom.Kind{atom.Decision, atom.Requirement, atom.Risk}

const minConfidence = 0.7 // of an atom that is told without being asked for

func (k *Knowledge) fitting(ctx context.Context, query string, limit int, admits func(*atom.Facts) bool) (found []Relevant, err error) {
	hits, _, err := k.store.Index.Search(ctx, index.Query{Terms: text.Query(query), Types: []string{atom.Type}, Window: index.Window{Limit: 3 * limit}})
	if err != nil {
		return nil, err
	}
	relevance := map[event.ItemID]float64{}
	var ids []event.ItemID
	for _, hit := range hits {
		ids = append(ids, hit.ID)
		relevance[hit.ID] = hit.Score / hits[0].Score
	}
	words := text.SetOf(query)
	err = k.each(ctx, ids, func(it item.Item) bool {
		f, fit := atom.FactsOf(it), relevance[it.ID]
		// One shared word is chance, unless it is all that was asked.
		chance := text.SetOf(it.Title+" "+f.Body).Shared(words) < min(2, len(words))
		weighty := slices.Contains(weightyKinds, f.Kind) && f.Confidence >= minConfidence
		fitsWell := fit > 0.5 && f.Kind != atom.Entity
		isWorthIt := weighty || fitsWell
		if !chance && isWorthIt && mayBeTold(it) && admits(f) {
			found = append(found, Relevant{Item: it, Relevance: fit * fit})
		}
		return len(found) < limit
	})
	return found, err
}

// addWeightiest fills found up to limit, with few from any one source.
func (k *Knowledge) addWeightiest(ctx context.Context, found []Relevant, limit int, admits func(*atom.Facts) bool) ([]Relevant, error) {
	const perSource = 4
	purpose, err := k.purpose(ctx)
	if err != nil {
		return nil, err
	}
	worthTelling, err := k.worthTelling(ctx, limit)
	taken := map[string]int{}
	take := func(it item.Item) {
		f := atom.FactsOf(it)
		file := f.Evidence[0].Path
		isFound := slices.ContainsFunc(found, func(r Relevant) bool { return r.ID == it.ID })
		if len(found) < limit && taken[file] < perSource && !isFound && admits(f) {
			found = append(found, Relevant{Item: it})
			taken[file]++
		}
	}
	if purpose.ID != "" && limit > 1 {
		take(purpose)
	}
	for _, it := range worthTelling {
		take(it)
	}
	return found, err
}

// worthTelling returns the atoms that concern anyone, the weightiest first.
func (k *Knowledge) worthTelling(ctx context.Context, limit int) ([]item.Item, error) {
	const lookedAt = 5 // for each that is told
	var all []item.Item
	ids, err := k.store.Index.Top(ctx, atom.ProjectWide(), max(lookedAt*limit, 2*fewestToDrop))
	if err != nil {
		return nil, err
	}
	err = k.each(ctx, ids, func(it item.Item) bool {
		if concernsAnyone(it) && mayBeTold(it) {
			all = append(all, it)
		}
		return true
	})
	for _, kind := range weightyKinds {
		more, failure := k.fewOfKind(ctx, kind, max(2*limit, fewestToDrop))
		all = append(all, more...)
		err = cmp.Or(err, failure)
	}
	slices.SortStableFunc(all, weightiestFirst)
	return all, err
}

const fewestToDrop = 20

// fewOfKind returns the atoms of a kind that concern anyone and are from documents about a part of the project. If there are
// more than most, it returns only those that a person has confirmed: a few of a hundred requirements would be a chance pick.
func (k *Knowledge) fewOfKind(ctx context.Context, kind atom.Kind, most int) ([]item.Item, error) {
	const lookedAt = 6 // times most, since those about the whole project are among them
	ids, err := k.store.Index.Top(ctx, atom.OfKind(kind), lookedAt*most)
	if err != nil {
		return nil, err
	}
	var confirmed, others []item.Item
	count := 0
	sortOut := func(it item.Item) bool {
		f := atom.FactsOf(it)
		switch {
		case !mayBeTold(it):
		case f.Verified:
			confirmed = append(confirmed, it)
		case source.IsProjectWide(f.Evidence[0].Path):
		case concernsAnyone(it):
			others = append(others, it)
			count++
		case kind != atom.Decision && !f.Has(atom.TagScenario): // a record's details do not make its decision one of many
			count++
		}
		return true
	}
	for batch := range slices.Chunk(ids, most+1) { // a hook waits, so no more are read than settle it
		if err := k.each(ctx, batch, sortOut); err != nil || count > most {
			return confirmed, err
		}
	}
	return append(confirmed, others...), nil
}

// weightiestFirst orders atoms by their worth, and then as they stand, since a document opens with what matters most.
func weightiestFirst(a, b item.Item) int {
	x, y := atom.FactsOf(a), atom.FactsOf(b)
	return cmp.Or(y.Worth()-x.Worth(), x.Evidence[0].Start-y.Evidence[0].Start)
}

// concernsAnyone reports whether an atom is worth telling whatever the work is. A passing "must", a caveat deep in
// a manual, a detail of a decision record, and whatever a plan or a working note says are not.
func concernsAnyone(it item.Item) bool {
	f := atom.FactsOf(it)
	e := f.Evidence[0]
	role, atTop := source.RoleOf(e.Path), source.IsProjectWide(e.Path)
	switch {
	case !slices.Contains(weightyKinds, f.Kind):
		return false
	case f.Verified:
		return true
	case f.Confidence < minConfidence, role.Weight() < 1, f.Has(atom.TagScenario), f.Has("user-story"):
		return false
	case e.Decision != "":
		return e.Decision == it.ID && !e.Indirect
	case role == source.Instructions:
		return atTop
	case role == source.Contributing:
		return f.Polarity == "negative" || strings.Contains(strings.ToLower(f.Body), "must")
	case f.Kind == atom.Risk:
		return atTop || f.Severity == "high" || f.Severity == "critical"
	case atTop || f.Kind == atom.Decision:
		return true
	}
	isUnderRequirements := strings.Contains(strings.ToLower(strings.Join(e.Under, " ")), "requirement")
	isListed := source.Priority(e.Path) == 0 || isUnderRequirements || e.Extractor != extract.ByRules
	return isListed && f.Confidence > minConfidence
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
		isFrontPage := fromReadme && slices.Contains([]string{"docs/", ".github/"}, dir)
		isOfWholeProject := dir == "" || isFrontPage
		if !isOfWholeProject || e.Outside || !mayBeTold(it) {
			return true
		}
		if fromReadme || purpose.ID == "" {
			purpose = it
		}
		return !fromReadme || dir != ""
	})
	return purpose, err
}
