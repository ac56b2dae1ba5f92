package blame

import (
	"cmp"
	"slices"

	"annals/internal/provenance/mark"
)

// noteEarlier notes the hunk on the lines that have taken the place of its own.
func (r *resolver) noteEarlier(h *hunk, runs []*run) {
	replaced := func(was, now mark.Span) {
		gone := false
		for i := was.Start; i < was.End; i++ {
			if h.Owns(i) && !h.Lines[i].Trivial() && r.at[h.Lines[i]] == nil {
				gone = true
			}
		}
		for line := now.Start; gone && now.Len() <= maxGap && line < now.End; line++ {
			r.verdicts[line].earlier = append(r.verdicts[line].earlier, h)
		}
	}
	for i, a := range runs {
		if a.chain.all < minEvidence/2 {
			continue
		}
		if i == 0 && h.atStart() {
			replaced(mark.Span{End: a.inHunk().Start}, mark.Span{End: a.Start})
		}
		if b := a.next; b != nil {
			replaced(mark.Span{Start: a.inHunk().End, End: b.inHunk().Start}, mark.Span{Start: a.End, End: b.Start})
		} else if i == len(runs)-1 && h.atEnd() {
			replaced(mark.Span{Start: a.inHunk().End, End: len(h.Lines)}, mark.Span{Start: a.End, End: len(r.verdicts)})
		}
	}
}

// atStart and atEnd report that a hunk has no significant context on that side, so that it stood at that end of the file.
func (h *hunk) atStart() bool {
	return len(h.Own) > 0 && len(h.Lines.In(mark.Span{End: h.Own[0].Start}).Significant()) == 0
}

func (h *hunk) atEnd() bool {
	return len(h.Own) > 0 && len(h.Lines.In(mark.Span{Start: h.Own[len(h.Own)-1].End, End: len(h.Lines)}).Significant()) == 0
}

// dropDiscarded takes from each line's earlier hunks the attempts at the same place that never led to it.
func (r *resolver) dropDiscarded() {
	var last verdict
	var kept []*hunk
	for line, v := range r.verdicts {
		// The lines of a band have the same answer.
		if v.hunk != last.hunk || !slices.Equal(v.earlier, last.earlier) {
			all := slices.Clip(v.earlier)
			if v.hunk != nil {
				all = append(all, v.hunk)
			}
			last, kept = v, slices.DeleteFunc(slices.Clone(v.earlier), func(h *hunk) bool { return h.discarded(all) })
		}
		r.verdicts[line].earlier = kept
	}
}

// discarded reports whether none of the later hunks replaced what h wrote, and another session's began from the file as it was without h.
func (h *hunk) discarded(hunks []*hunk) (bypassed bool) {
	own, known, removed := h.Written().Counts(), h.Lines.Counts(), h.Replaced.Counts()
	wrote := func(m mark.Mark) bool { return own[m] > 0 && removed[m] == 0 }
	isNew := func(m mark.Mark) bool { return known[m]+removed[m] == 0 }
	for _, later := range hunks {
		if later == h || later.summarized || later.writer.Time.Before(h.writer.Time) {
			continue
		}
		replaced := later.Replaced.Significant()
		if slices.ContainsFunc(replaced, wrote) {
			return false
		}
		if later.writer.Session != h.writer.Session && !slices.ContainsFunc(replaced, isNew) {
			bypassed = true
		}
	}
	return bypassed
}

// earlierThan returns the steps of the hunks that came before w, latest first.
func earlierThan(w Writer, hunks []*hunk) (earlier []Writer) {
	const most = 8
	for _, h := range hunks {
		e := h.writer
		same := func(other Writer) bool { return other.Session == e.Session && other.Step == e.Step }
		cameLater := !w.Time.IsZero() && e.Time.After(w.Time)
		if !same(w) && !slices.ContainsFunc(earlier, same) && !cameLater {
			earlier = append(earlier, *e)
		}
	}
	slices.SortFunc(earlier, func(a, b Writer) int { return cmp.Or(b.Time.Compare(a.Time), b.Step-a.Step) })
	return earlier[:min(len(earlier), most)]
}
