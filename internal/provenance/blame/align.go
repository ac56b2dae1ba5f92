package blame

import (
	"slices"

	"annals/internal/provenance/mark"
)

// run is lines in a row that a hunk and the file have in common.
type run struct {
	mark.Span     // in the file
	shift     int // from a line of the file to the same in the hunk
	weight    evidence
	// chain is the weight of the best series of runs that it is part of, and next the run that follows it there.
	chain evidence
	next  *run
}

func (r *run) inHunk() mark.Span { return mark.Span{Start: r.Start + r.shift, End: r.End + r.shift} }

// evidence is how unlikely it is that lines agree by chance.
type evidence struct {
	all int
	own int // from the writer's own lines, and only from those that tell
}

func (e evidence) plus(other evidence) evidence {
	return evidence{e.all + other.all, e.own + other.own}
}

// maxGap is how many lines may have been put in or taken out between two runs of a series.
const maxGap = 16

// weigh returns the evidence of a line of the file. A landmark's is its length, and any other's is little.
func (r *resolver) weigh(line int) int {
	const bonus, little = 4, 2
	switch m := r.file.Marks[line]; {
	case r.isLandmark(line):
		return m.Len() + bonus
	case r.split[line]:
		return m.Len()
	case m.Trivial():
		return 0
	default:
		return min(little, m.Len()/len(r.at[m]))
	}
}

func (r *resolver) evidenceOf(h *hunk, s mark.Span, shift int) (e evidence) {
	for line := s.Start; line < s.End; line++ {
		weight := r.weigh(line)
		e.all += weight
		if h.Owns(line + shift) {
			e.own += weight
		}
	}
	return e
}

// align finds where a hunk's lines and context stand in the file, in the hunk's order.
func (r *resolver) align(h *hunk) (runs []*run) {
	const maxCopies = 8      // a commoner line is found only beside another
	reached := map[int]int{} // by shift, the end of the last run
	for i, m := range h.Lines {
		if m.Trivial() || len(r.at[m]) > maxCopies {
			continue
		}
		for _, line := range r.at[m] {
			if shift := i - line; line >= reached[shift] {
				span := r.file.Marks.Agreement(line, h.Lines, i)
				runs, reached[shift] = append(runs, &run{Span: span, shift: shift, weight: r.evidenceOf(h, span, shift)}), span.End
			}
		}
	}
	link(runs)
	return runs
}

// link joins runs into series, so that a line put into the middle of a hunk does not weaken the rest.
func link(runs []*run) {
	const reach = 4 * maxGap // runs looked at
	before, after := make([]evidence, len(runs)), make([]evidence, len(runs))
	for i, a := range runs {
		for j := i + 1; j < min(len(runs), i+reach); j++ {
			if e := before[i].plus(a.weight); a.leadsTo(runs[j]) && e.all > before[j].all {
				before[j] = e
			}
		}
	}
	for i, a := range slices.Backward(runs) {
		for j := i + 1; j < min(len(runs), i+reach); j++ {
			if e := after[j].plus(runs[j].weight); a.leadsTo(runs[j]) && e.all > after[i].all {
				after[i], a.next = e, runs[j]
			}
		}
		a.chain = before[i].plus(a.weight).plus(after[i])
	}
}

func (r *run) leadsTo(next *run) bool {
	const overlap = 3 // both may have taken the same braces and blank lines
	near := func(gap int) bool { return -overlap <= gap && gap <= maxGap }
	return next.Start > r.Start && near(next.Start-r.End) && near(next.inHunk().Start-r.inHunk().End)
}
