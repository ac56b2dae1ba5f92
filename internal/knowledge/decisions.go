package knowledge

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"annals/internal/knowledge/atom"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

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
			if e.Decision == it.ID && !e.Stale {
				one := record{it.ID, e, f.Related}
				records = append(records, one)
				named[e.Path] = one
				named[numbered(e.Path, recordNumber(e.Path))] = one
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
			newer, older := one, other
			evidence := one.evidence.Key
			if relation.Inverse { // the older one's own status retires it, and the link only shows by what
				newer, older = other, one
				evidence = ""
			}
			// What a record proposes to do to another is not done yet.
			isDone := relation.Inverse || wasAccepted(one.evidence)
			if !found || !isDone {
				continue
			}
			drafts = append(drafts, r.related(newer.id, newer.related, item.Link{Type: relation.Type, To: older.id}, evidence)...)
			back := map[string]string{atom.Supersedes: atom.SupersededBy, atom.Amends: atom.AmendedBy}[relation.Type]
			drafts = append(drafts, r.related(older.id, older.related, item.Link{Type: back, To: newer.id}, "")...)
		}
	}
	if err != nil || len(drafts) == 0 {
		return err
	}
	defer r.forget()
	return r.note(ctx, drafts)
}

// wasAccepted reports whether a source has a decision in force, or had it so until another superseded it.
func wasAccepted(e atom.Evidence) bool { return e.Status == atom.Active || e.Status == atom.Superseded }

// recordNumber returns the number in a decision record's file name, or 0.
func recordNumber(name string) int {
	digits := strings.FieldsFunc(path.Base(name), func(r rune) bool { return !unicode.IsDigit(r) })
	if len(digits) == 0 {
		return 0
	}
	n, _ := strconv.Atoi(digits[0])
	return n
}
