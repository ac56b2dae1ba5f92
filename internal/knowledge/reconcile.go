package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/claim"
	"annals/internal/knowledge/entity"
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
	recorded, verified bool
	// number is that of the decision record whose own decision it is, or -1 for one without a number.
	number  int
	related []atom.Related
}

func statementOf(it item.Item) statement {
	f := atom.FactsOf(it)
	e := f.Evidence[0]
	s := statement{Statement: claim.Statement{Kind: string(f.Kind), Text: f.Body, Source: e.Path, Under: e.Under}, id: it.ID, confidence: f.Confidence, verified: f.Verified, related: f.Related}
	if e.Decision == it.ID {
		s.number = cmp.Or(recordNumber(e.Path), -1)
	}
	return s
}

// recordNumber returns the number in a decision record's file name, or 0.
func recordNumber(name string) int {
	digits := strings.FieldsFunc(path.Base(name), func(r rune) bool { return !unicode.IsDigit(r) })
	if len(digits) == 0 {
		return 0
	}
	n, _ := strconv.Atoi(digits[0])
	return n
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
		if said, failure = k.records.Statement(ctx, it); said != "" {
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
	err = r.each(ctx, ids, func(it item.Item) bool {
		if f := atom.FactsOf(it); it.Status == atom.Active {
			if all = append(all, statementOf(it)); len(f.Entities) > 0 {
				naming = append(naming, atom.Statement{Kind: f.Kind, Entities: f.Entities})
			}
		}
		return true
	})
	if err != nil {
		return err
	}
	drafts, err := r.relate(ctx, append(all, records...))
	if err != nil {
		return err
	}
	entities, err := r.noticeEntities(ctx, naming)
	if drafts = append(drafts, entities...); err != nil || len(drafts) == 0 {
		return err
	}
	return r.note(ctx, drafts)
}

// related returns the event that links an atom to another, or none if it has it.
func (r *run) related(id event.ItemID, have []atom.Related, link item.Link, evidence string) []store.Draft {
	if link.To == id || slices.ContainsFunc(have, func(old atom.Related) bool { return old.Link == link && old.Evidence == evidence }) {
		return nil
	}
	return []store.Draft{{Item: id, Op: atom.OpRelated, Key: event.Digest(link.Type, string(link.To), evidence), Body: atom.Related{Link: link, Evidence: evidence, Ingestion: r.id}}}
}

// linkDecisions turns what decision records say of one another into links, at both ends.
func (r *run) linkDecisions(ctx context.Context) error {
	ids, err := r.store.Index.Top(ctx, atom.OfKind(atom.Decision), math.MaxInt32)
	if err != nil {
		return err
	}
	type record struct {
		id       event.ItemID
		evidence atom.Evidence
		related  []atom.Related
	}
	var records []record
	named := map[string]record{}
	numbered := func(beside string, n int) string { return path.Dir(beside) + "#" + strconv.Itoa(n) }
	slices.Sort(ids)
	err = r.each(ctx, ids, func(it item.Item) bool {
		f := atom.FactsOf(it)
		for _, e := range f.Evidence {
			if one := (record{it.ID, e, f.Related}); e.Decision == it.ID && !e.Stale {
				records, named[e.Path], named[numbered(e.Path, recordNumber(e.Path))] = append(records, one), one, one
			}
		}
		return true
	})
	var drafts []store.Draft
	for _, one := range records {
		for _, relation := range one.evidence.Relations {
			other, found := named[relation.Path]
			if !found {
				other, found = named[numbered(one.evidence.Path, cmp.Or(relation.Number, recordNumber(relation.Path), -1))]
			}
			newer, older, word := one, other, one.evidence.Key
			if relation.Inverse { // the older one's own status retires it, and the link only shows by what
				newer, older, word = other, one, ""
			}
			if !found {
				continue
			}
			drafts = append(drafts, r.related(newer.id, newer.related, item.Link{Type: relation.Type, To: older.id}, word)...)
			if relation.Inverse || newer.evidence.Status == atom.Active || newer.evidence.Status == atom.Superseded {
				back := map[string]string{atom.Supersedes: atom.SupersededBy, atom.Amends: atom.AmendedBy}[relation.Type]
				drafts = append(drafts, r.related(older.id, older.related, item.Link{Type: back, To: newer.id}, "")...)
			}
		}
	}
	if err != nil || len(drafts) == 0 {
		return err
	}
	defer r.forget()
	return r.note(ctx, drafts)
}

// relate returns the events for the duplicates, supports and contradictions among statements that are new.
func (r *run) relate(ctx context.Context, all []statement) (drafts []store.Draft, err error) {
	plain := make([]claim.Statement, len(all))
	for i, s := range all {
		plain[i] = s.Statement
	}
	pairs := claim.Relate(plain)
	merged, kept := map[int]bool{}, map[int]bool{}
	for i, p := range pairs {
		keep, drop := p.A, p.B
		if kept[drop] || !kept[keep] && all[drop].outranks(all[keep]) {
			keep, drop = drop, keep
		}
		if d := all[drop]; p.Relation != claim.Duplicate || merged[keep] || merged[drop] {
			continue
		} else if kept[drop] || d.recorded || all[keep].recorded || d.verified || d.number != 0 {
			pairs[i].Relation = claim.Support // each stands by itself
			continue
		}
		merged[drop], kept[keep] = true, true
		drafts = append(drafts, r.related(all[drop].id, all[drop].related, item.Link{Type: atom.Duplicates, To: all[keep].id}, "")...)
	}
	r.facts.Counts.Merged += len(drafts)
	for _, p := range pairs {
		a, b := all[p.A], all[p.B]
		switch {
		case merged[p.A] || merged[p.B]:
		case p.Relation == claim.Support && !a.recorded: // records come last, so b is the record if either is
			drafts = append(drafts, r.related(a.id, a.related, item.Link{Type: atom.Supports, To: b.id}, "")...)
		case p.Relation == claim.Conflict:
			found, err := r.contradict(ctx, a, b, p, r.id)
			if err != nil {
				return nil, err
			}
			drafts, r.facts.Counts.Contradictions = append(drafts, found...), r.facts.Counts.Contradictions+len(found)
		}
	}
	return drafts, nil
}

// outranks reports whether s, rather than other, is the one of two duplicates to keep.
func (s statement) outranks(other statement) bool {
	if s.verified != other.verified {
		return s.verified
	}
	if (s.number != 0) != (other.number != 0) {
		return s.number != 0
	}
	return s.confidence > other.confidence
}

// noticeEntities returns the events for the entities, and the names, that are new.
func (r *run) noticeEntities(ctx context.Context, statements []atom.Statement) (drafts []store.Draft, err error) {
	for _, e := range entity.Resolve(statements) {
		id := entity.IDOf(e.Title)
		for _, name := range e.Aliases {
			if ids, err := r.store.Index.Top(ctx, entity.Named(name), 1); err != nil {
				return nil, err
			} else if len(ids) > 0 {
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
		if known.Removed() || f != nil && !lacks(known.Aliases, e.Aliases) && !lacks(f.ExternalIDs, e.ExternalIDs) {
			continue
		}
		if f == nil {
			r.facts.Counts.Entities++
		}
		drafts = append(drafts, store.Draft{Item: id, Op: entity.OpNoticed, Key: event.Digest(slices.Concat(e.Aliases, e.ExternalIDs)...), Body: e})
	}
	return drafts, nil
}
