package blame

import (
	"slices"

	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
)

func (v verdict) outside() bool { return v.open() && v.fallback == session.ByOutside }

// confirmOutside takes back the origin "outside" from lines that may only have been moved, wrapped or
// brought by git, and so may be an agent's. It stands for new lines, and for those that came in one piece with them.
func (r *resolver) confirmOutside() error {
	if !slices.ContainsFunc(r.verdicts, verdict.outside) {
		return nil
	}
	old, err := r.oldLines()
	if err != nil {
		return err
	}
	d := noveltyCheck{resolver: r, old: old, unmatched: r.unmatched()}
	var doubted []int
	for line, v := range r.verdicts {
		if v.outside() && !d.isNew(line) && !d.cameWithNew(line) {
			doubted = append(doubted, line)
		}
	}
	for _, line := range doubted {
		r.verdicts[line].fallback = ""
	}
	return nil
}

// noveltyCheck knows which of the file's lines may have been there already.
type noveltyCheck struct {
	*resolver
	old       []bool
	unmatched map[mark.Mark]bool
}

// isUnseen reports whether a line came from outside, and nothing like it is known from before.
func (d noveltyCheck) isUnseen(line int) bool {
	m := d.file.Marks[line]
	return d.verdicts[line].outside() && !m.Trivial() && !d.old[line] && !d.unmatched[m]
}

// isNew reports whether a line was typed outside. A wrapped call in which no agent has a line is as new as its landmarks.
func (d noveltyCheck) isNew(line int) (isNew bool) {
	call := d.calls[line]
	if call.Len() == 0 {
		return d.isUnseen(line)
	}
	newLandmark := func(line int) bool { return d.isLandmark(line) && d.isUnseen(line) }
	for part := call.Start; part < call.End; part++ {
		if d.verdicts[part].writer != nil {
			return newLandmark(line)
		}
		isNew = isNew || newLandmark(part)
	}
	return isNew
}

// cameWithNew reports whether a line like many others adjoins new ones: on both sides, if an agent's like is missing.
func (d noveltyCheck) cameWithNew(line int) bool {
	switch {
	case d.isLandmark(line) || d.calls[line].Len() > 0:
		return false
	case d.unmatched[d.file.Marks[line]]:
		return d.leadsToNew(line, -1) && d.leadsToNew(line, 1)
	}
	return d.leadsToNew(line, -1) || d.leadsToNew(line, 1)
}

// leadsToNew reports whether lines of one commit, all from outside, lead from a line to a new one.
func (d noveltyCheck) leadsToNew(line, direction int) bool {
	const reach = 8
	for n := 1; n <= reach; n++ {
		next := line + n*direction
		if next < 0 || next >= len(d.verdicts) || !d.verdicts[next].outside() || d.places[next].commit != d.places[line].commit {
			return false
		}
		if d.isNew(next) {
			return true
		}
	}
	return false
}

// unmatched returns the lines that agents wrote or put back, and that are not accounted for.
func (r *resolver) unmatched() map[mark.Mark]bool {
	unmatched := map[mark.Mark]bool{}
	for _, h := range r.hunks {
		for i, m := range h.Lines {
			if h.Owns(i) && !h.taken[i] {
				unmatched[m] = true
			}
		}
		for _, m := range h.Carried {
			unmatched[m] = true
		}
	}
	return unmatched
}

// oldLines says of each line whether the first version that a step saw had its like, however wrapped.
func (r *resolver) oldLines() ([]bool, error) {
	edits := r.keptEdits()
	old := make([]bool, len(r.verdicts))
	if len(edits) == 0 {
		return old, nil
	}
	earliest := slices.MinFunc(edits, byTime)
	content, err := r.Sessions.Content(earliest.Blob)
	first := mark.Lines(content)
	had := slices.Concat(first, earliest.Lost).Counts()
	for span, joined := range r.file.Marks.Wraps() {
		for line := span.Start; had[joined] > 0 && line < span.End; line++ {
			old[line] = true
		}
	}
	for _, joined := range first.Wraps() {
		if r.at[joined] != nil {
			had[joined]++
		}
	}
	for line, m := range r.file.Marks {
		old[line] = old[line] || had[m] > 0
	}
	return old, err
}
