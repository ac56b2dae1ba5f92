package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/claim"
	"annals/internal/knowledge/entity"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/source"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
)

// statement is an atom or a record that is in force, and the little else that reconciling needs of it.
type statement struct {
	claim.Statement
	id         event.ItemID
	confidence float64
	// recorded says that it is a record, and verified that a person has confirmed it.
	recorded, verified, reviewed bool
	outside                      bool // all its evidence is
	// isExample says that it is a scenario or the like, which holds only in its own case.
	isExample bool
	// snippet is its first evidence, byRules says that no reader made it, and isStructured that the rules had it whole from its document's layout.
	snippet               string
	byRules, isStructured bool
	// number is that of the decision record whose own decision it is, or -1 for one without a number.
	number  int
	related []atom.Related
	// quote is a digest of an atom's kind and first evidence, and ingestion the one that found it.
	quote     string
	ingestion event.ItemID
}

func statementOf(it item.Item) statement {
	f := atom.FactsOf(it)
	e := f.Evidence[0]
	s := statement{
		Statement: claim.Statement{Kind: string(f.Kind), Text: f.Body, Source: e.Path, Under: e.Under},
		id:        it.ID, confidence: f.Confidence, verified: f.Verified, reviewed: f.Reviewed, outside: e.Outside, related: f.Related,
		quote: event.Digest(string(f.Kind), e.Path, atom.Canonical(e.Snippet)), ingestion: f.Ingestion,
		isExample: f.Has(atom.TagScenario), snippet: e.Snippet, byRules: e.Extractor == extract.ByRules,
	}
	if s.byRules {
		taggedByLayout := len(f.Tags) > 0 && !f.Has(atom.TagConvention)
		s.isStructured = taggedByLayout || source.RoleOf(e.Path) == source.Spec
	}
	if e.Decision == it.ID {
		s.number = cmp.Or(recordNumber(e.Path), -1)
	}
	return s
}

// recordStatements returns what the records in force assert, and a digest of that.
func (k *Knowledge) recordStatements(ctx context.Context) (all []statement, digest string, err error) {
	ids, _, err := k.store.Index.List(ctx, index.Filter{Types: k.records.Types}, index.Window{})
	if err != nil {
		return nil, "", err
	}
	slices.Sort(ids)
	if all, err = k.statementsOf(ctx, ids); err != nil {
		return nil, "", err
	}
	var parts []string
	for _, s := range all {
		parts = append(parts, string(s.id), s.Text)
	}
	return all, event.Digest(parts...), nil
}

// statementsOf returns those of some atoms and records that are in force.
func (k *Knowledge) statementsOf(ctx context.Context, ids []event.ItemID) (all []statement, err error) {
	var failure error
	err = k.each(ctx, ids, func(it item.Item) bool {
		if atom.FactsOf(it) != nil {
			if it.Status == atom.Active {
				all = append(all, statementOf(it))
			}
			return true
		}
		var said string
		said, failure = k.records.Statement(ctx, it)
		if said != "" {
			all = append(all, statement{Statement: claim.Statement{Kind: it.Type, Text: said}, id: it.ID, confidence: 1, recorded: true})
		}
		return failure == nil
	})
	return all, cmp.Or(err, failure)
}

// reconcile links decision records, merges duplicates, resolves entities and finds contradictions, over all that is in force.
func (r *run) reconcile(ctx context.Context, records []statement) error {
	r.forget()
	if err := r.linkDecisions(ctx); err != nil {
		return err
	}
	ids, err := r.store.Index.Top(ctx, index.OfType(atom.Type), math.MaxInt32)
	if err != nil {
		return err
	}
	if len(ids) > exactUpTo {
		r.Progress(fmt.Sprintf("comparing %d atoms", len(ids)))
	}
	slices.Sort(ids)
	var all []statement
	var naming []atom.Statement
	var reviewed []item.Item
	err = r.each(ctx, ids, func(it item.Item) bool {
		f := atom.FactsOf(it)
		if f.Reviewed {
			reviewed = append(reviewed, it)
		}
		if it.Status == atom.Active {
			all = append(all, statementOf(it))
			if len(f.Entities) > 0 {
				naming = append(naming, atom.Statement{Kind: f.Kind, Entities: f.Entities})
			}
		}
		return true
	})
	if err != nil {
		return err
	}
	all, drafts := r.keepReviews(all, reviewed)
	all, twins := r.mergeReadings(all)
	related, err := r.relate(ctx, append(all, records...))
	if err != nil {
		return err
	}
	entities, err := r.noticeEntities(ctx, naming)
	drafts = slices.Concat(drafts, twins, related, entities)
	if err != nil || len(drafts) == 0 {
		return err
	}
	return r.note(ctx, drafts)
}

// keepReviews merges into a reviewed atom any that another ingestion has made of the same quote, as under
// a new heading or in a model's words, since that would undo the review. It returns the statements that are left.
func (r *run) keepReviews(all []statement, reviewed []item.Item) (left []statement, drafts []store.Draft) {
	byQuote := map[string]statement{}
	for _, it := range reviewed {
		if s := statementOf(it); it.Status == atom.Active || atom.FactsOf(it).Verdict != "" {
			byQuote[s.quote] = s
		}
	}
	left = slices.DeleteFunc(all, func(s statement) bool {
		judged, found := byQuote[s.quote]
		found = found && !s.reviewed && s.number == 0 && s.ingestion != judged.ingestion
		if found {
			drafts = append(drafts, r.related(s.id, s.related, item.Link{Type: atom.Duplicates, To: judged.id}, "")...)
		}
		return found
	})
	r.facts.Counts.Merged += len(drafts)
	return left, drafts
}

// related returns the event that links an atom to another, or none if it has it.
func (r *run) related(id event.ItemID, have []atom.Related, link item.Link, evidence string) []store.Draft {
	hasIt := slices.ContainsFunc(have, func(old atom.Related) bool { return old.Link == link && old.Evidence == evidence })
	if hasIt || link.To == id {
		return nil
	}
	body := atom.Related{Link: link, Evidence: evidence, Ingestion: r.id}
	return []store.Draft{{Item: id, Op: atom.OpRelated, Key: event.Digest(link.Type, string(link.To), evidence), Body: body}}
}

// relate returns the events for the duplicates, supports and contradictions among statements that are new.
func (r *run) relate(ctx context.Context, all []statement) (drafts []store.Draft, err error) {
	plain := make([]claim.Statement, len(all))
	for i, s := range all {
		plain[i] = s.Statement
	}
	survivors, drafts, others := r.mergeDuplicates(all, claim.Relate(plain))
	r.facts.Counts.Merged += len(drafts)
	for _, p := range others {
		a, b := all[survivors[p.A]], all[survivors[p.B]]
		switch {
		case p.Relation == claim.Support && !a.recorded: // records come last, so b is the record if either is
			drafts = append(drafts, r.related(a.id, a.related, item.Link{Type: atom.Supports, To: b.id}, "")...)
		case p.Certain && !a.isExample && !b.isExample:
			found, err := r.contradict(ctx, a, b, p, r.id)
			if err != nil {
				return nil, err
			}
			drafts = append(drafts, found...)
			r.facts.Counts.Contradictions += len(found)
		}
	}
	return drafts, nil
}

// noticeEntities returns the events for the entities, and the names, that are new.
func (r *run) noticeEntities(ctx context.Context, statements []atom.Statement) (drafts []store.Draft, err error) {
	for _, e := range entity.Resolve(statements) {
		id := entity.IDOf(e.Title)
		for _, name := range e.Aliases {
			ids, err := r.store.Index.Top(ctx, entity.Named(name), 1)
			if err != nil {
				return nil, err
			}
			if len(ids) > 0 {
				id = ids[0]
				break
			}
		}
		known, err := r.item(ctx, id)
		if err != nil {
			return nil, err
		}
		f := entity.FactsOf(known)
		lacks := func(have, names []string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(have, name) })
		}
		hasNews := f == nil || lacks(known.Aliases, e.Aliases) || lacks(f.ExternalIDs, e.ExternalIDs)
		if known.Removed() || !hasNews {
			continue
		}
		if f == nil {
			r.facts.Counts.Entities++
		}
		drafts = append(drafts, store.Draft{Item: id, Op: entity.OpNoticed, Key: event.Digest(slices.Concat(e.Aliases, e.ExternalIDs)...), Body: e})
	}
	return drafts, nil
}
