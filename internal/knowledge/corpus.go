package knowledge

import (
	"cmp"
	"context"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/source"
	"annals/internal/knowledge/view"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
)

// Gathering says what a view is drawn from.
type Gathering struct {
	// Records holds the ledger's own facts.
	Records []view.Fact
	// Since, if set, marks what is no older as new.
	Since time.Time
	// Shareable leaves out what another clone would not have: what is stale, and the unsaved quotes from outside the repository.
	Shareable bool
}

// Gather returns all that is in force, and what has just gone stale, for views to be drawn from.
func (k *Knowledge) Gather(ctx context.Context, g Gathering) (c view.Corpus, err error) {
	c = view.Corpus{Facts: slices.Clone(g.Records), Since: g.Since}
	if c.Read, c.Unread, err = k.howFarRead(ctx); err != nil {
		return c, err
	}
	survey, err := k.Survey(ctx)
	if err != nil {
		return c, err
	}
	c.Passed = view.Passed{Documents: survey.ByRole, Foreign: survey.Foreign, Uncounted: g.Shareable}
	if !g.Shareable {
		c.Invite = survey.Invitation()
	}
	ids, err := k.store.Index.Top(ctx, index.OfType(atom.Type), math.MaxInt32)
	if err != nil {
		return c, err
	}
	check := outdatedCheck{Knowledge: k}
	slices.Sort(ids)
	then := k.pastAt(ctx, g.Since)
	defer then.close()
	needs := map[string][]string{}          // by entity, those that it depends on
	replaced := map[event.ItemID][]string{} // by item, the titles of what it supersedes
	titles := map[string]string{}           // by source
	err = k.each(ctx, ids, func(it item.Item) bool {
		f := atom.FactsOf(it)
		if it.Status == atom.Superseded && f.By != "" && f.Evidence[0].Decision == it.ID {
			replaced[f.By] = append(replaced[f.By], it.Title)
		}
		for _, link := range it.Links {
			if link.Type == atom.SupersededBy && it.Status == atom.Superseded && link.To != f.By {
				replaced[link.To] = append(replaced[link.To], it.Title)
			}
		}
		if it.Status == atom.Proposed && !f.Evidence[0].Outside {
			c.Passed.Proposed++
		}
		if !k.gathers(ctx, g, it) {
			return true
		}
		fact := factOf(it)
		if _, known := titles[fact.Source.Path]; !known && !fact.InCode {
			titles[fact.Source.Path] = k.titleOf(ctx, f)
		}
		fact.Document = titles[fact.Source.Path]
		fact.New = then.lacks(it)
		if !g.Shareable && !fact.Stale { // a shallow clone, such as CI's, could not tell
			fact.Gone = check.gone(ctx, f.Evidence[0])
		}
		for _, m := range f.Entities {
			if len(m.DependsOn) > 0 && !fact.Stale {
				needs[atom.NameKey(m.Name)] = append(needs[atom.NameKey(m.Name)], m.DependsOn...)
			}
		}
		c.Facts = append(c.Facts, fact)
		return true
	})
	for i := range c.Facts {
		f := &c.Facts[i]
		for _, name := range f.Entities {
			f.Needs = append(f.Needs, needs[atom.NameKey(name)]...)
		}
		f.Replaces = replaced[f.ID]
	}
	if err := cmp.Or(err, check.err); err != nil {
		return c, err
	}
	c.Disputes, err = k.disputes(ctx, g.Since)
	return c, err
}

// gathers reports whether an atom belongs in a corpus.
func (k *Knowledge) gathers(ctx context.Context, g Gathering, it item.Item) bool {
	switch it.Status {
	case atom.Active:
		return !g.Shareable || len(OutsideSources(it)) == 0
	case atom.Stale:
		return !g.Shareable && !k.hasReread(ctx, atom.FactsOf(it).Evidence[0])
	}
	return false
}

// hasReread reports whether an ingestion has read a source as it now is. What went stale with it then weakens nothing any more.
func (k *Knowledge) hasReread(ctx context.Context, e atom.Evidence) bool {
	state, err := k.stateOf(ctx, e)
	return err == nil && !e.Outside && state.Blob == k.blobOf(e.Path)
}

// titleOf returns the title of an atom's source, or else its file's name.
func (k *Knowledge) titleOf(ctx context.Context, f *atom.Facts) string {
	e := f.Evidence[0]
	if e.Decision != "" && f.Domain != "" {
		return f.Domain
	}
	headings := slices.Clone(e.Under)
	if !e.Outside && !filepath.IsAbs(e.Path) {
		if d := k.document(ctx, e.Path); d != nil {
			if i := slices.IndexFunc(d.Blocks, func(b source.Block) bool { return b.Kind == source.Heading }); i >= 0 {
				headings = []string{d.Blocks[i].Text}
			}
		}
	}
	return view.TitleOf(e.Path, append(headings, "")[0])
}

func factOf(it item.Item) view.Fact {
	f := atom.FactsOf(it)
	e := f.Evidence[0]
	priority := source.Priority(e.Path)
	if e.Decision != "" {
		priority = 0 // whatever its folder and its name
	}
	fact := view.Fact{
		ID: it.ID, Kind: f.Kind, Title: it.Title, Text: f.Body, Area: f.Domain, Severity: f.Severity, Worth: f.Worth() * (4 - priority) / 4,
		Source:   view.Source{Path: e.Path, Start: e.Start, End: e.End, Outside: e.Outside},
		Verified: f.Verified, Main: e.Decision == it.ID, InCode: priority > 1, Stale: it.Status == atom.Stale,

		NonGoal:    f.Has("non-goal"),
		Convention: isConvention(f),
		Principle:  f.Has(atom.TagPrinciple),
		Scenario:   f.Has(atom.TagScenario),
		Feature:    f.Has(atom.TagFeature),
	}
	if e.Decision == "" && !fact.InCode && len(e.Under) > 1 {
		fact.Heading = view.Telling(e.Under[1:])
	}
	if f.Severity == "low" {
		fact.Worth /= 2
	}
	if source.RoleOf(e.Path) == source.Spec {
		fact.Heading = "" // a requirement there stands by itself
	} else {
		fact.Listed = fact.Feature && e.Extractor == extract.ByRules && strings.HasPrefix(strings.ToLower(path.Base(e.Path)), "readme")
	}
	for _, m := range f.Entities {
		fact.Entities = append(fact.Entities, m.Name)
	}
	fact.After = LinkedAfter(it)
	return fact
}

// LinkedAfter returns the items that someone has said an item waits on.
func LinkedAfter(it item.Item) (ids []event.ItemID) {
	for _, link := range it.Links {
		if link.Type == "after" || link.Type == "depends_on" {
			ids = append(ids, link.To)
		}
	}
	return ids
}

// disputes returns the contradictions that are open, and those that were resolved since a time, if one is given.
func (k *Knowledge) disputes(ctx context.Context, since time.Time) (all []view.Dispute, err error) {
	ids, err := k.store.Index.Top(ctx, index.OfType(contradiction.Type), math.MaxInt32)
	if err != nil {
		return nil, err
	}
	found, err := k.seeAll(ctx, ids)
	// The index breaks ties by when this clone found them.
	slices.SortFunc(found, func(a, b item.Item) int {
		return cmp.Or(contradiction.FactsOf(b).Urgency()-contradiction.FactsOf(a).Urgency(), cmp.Compare(a.ID, b.ID))
	})
	for _, it := range found {
		f := contradiction.FactsOf(it)
		d := view.Dispute{ID: it.ID, A: f.A, B: f.B, Explanation: f.Explanation}
		if it.Status == contradiction.Resolved && !since.IsZero() && !it.UpdatedAt.Before(since) {
			d.Kept, d.Rationale = f.A, f.Rationale
			if f.Sides[0].Status == atom.Superseded || f.Sides[0].Status == atom.Merged || f.Resolution == contradiction.KeepB {
				d.Kept = f.B
			}
		} else if !contradiction.AwaitsReview(it.Status) {
			continue
		}
		all = append(all, d)
	}
	return all, err
}
