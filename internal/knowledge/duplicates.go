package knowledge

import (
	"slices"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/claim"
	"annals/internal/knowledge/source"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// mergeDuplicates returns the events that merge each group of duplicates into its best atom, the place of
// the statement that then speaks for each, and the other pairs. Duplicates that must each stand by themselves become supports.
func (r *run) mergeDuplicates(all []statement, pairs []claim.Pair) (survivors []int, drafts []store.Draft, others []claim.Pair) {
	roots, best := make([]int, len(all)), make([]int, len(all))
	for i := range all {
		roots[i], best[i] = i, i
	}
	survivors = slices.Clone(roots)
	for _, p := range pairs { // in order of A, which is the earlier, so its root is known
		if p.Relation != claim.Duplicate {
			others = append(others, p)
			continue
		}
		root := roots[p.A]
		roots[p.B] = root
		if !all[p.B].recorded && all[p.B].outranks(all[best[root]]) {
			best[root] = p.B
		}
	}
	for i, s := range all {
		switch keep := best[roots[i]]; {
		case keep == i:
		case s.recorded || s.verified || s.number != 0 || all[keep].wasMergedInto(s.id):
			others = append(others, claim.Pair{A: min(i, keep), B: max(i, keep), Relation: claim.Support})
		default:
			survivors[i] = keep
			drafts = append(drafts, r.related(s.id, s.related, item.Link{Type: atom.Duplicates, To: all[keep].id}, "")...)
		}
	}
	return survivors, drafts, others
}

// mergeReadings merges the atoms that the rules and a reader made of one quote, and returns the statements that are left.
// The reader's is kept, since it stands better alone, unless the rules had theirs from the document's layout.
func (r *run) mergeReadings(all []statement) (left []statement, drafts []store.Draft) {
	read := map[string][]statement{}
	for _, s := range all {
		if !s.byRules {
			read[s.Source] = append(read[s.Source], s)
		}
	}
	merged := map[event.ItemID]bool{}
	for _, s := range all {
		i := slices.IndexFunc(read[s.Source], func(other statement) bool {
			return s.byRules && !merged[other.id] && sameQuote(s.snippet, other.snippet)
		})
		if i < 0 {
			continue
		}
		kept, lost := read[s.Source][i], s
		if s.isStructured || s.number != 0 || s.reviewed {
			kept, lost = lost, kept
		}
		if !lost.reviewed && lost.number == 0 && !kept.wasMergedInto(lost.id) {
			merged[lost.id] = true
			drafts = append(drafts, r.related(lost.id, lost.related, item.Link{Type: atom.Duplicates, To: kept.id}, "")...)
		}
	}
	r.facts.Counts.Merged += len(drafts)
	return slices.DeleteFunc(all, func(s statement) bool { return merged[s.id] }), drafts
}

// wasMergedInto reports whether s, which is in force, was once merged into another: a person has parted the two.
func (s statement) wasMergedInto(id event.ItemID) bool {
	return slices.ContainsFunc(s.related, func(r atom.Related) bool { return r.Type == atom.Duplicates && r.To == id })
}

// outranks reports whether s, rather than other, is the one of two duplicates to keep.
func (s statement) outranks(other statement) bool {
	switch {
	case s.verified != other.verified:
		return s.verified
	case s.reviewed != other.reviewed:
		return s.reviewed
	case s.outside != other.outside:
		return other.outside
	case (s.number != 0) != (other.number != 0):
		return s.number != 0
	case s.confidence != other.confidence:
		return s.confidence > other.confidence
	}
	return source.Priority(s.Source) < source.Priority(other.Source)
}
