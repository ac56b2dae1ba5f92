package trail

import (
	"slices"

	"annals/internal/provenance/mark"
)

// taken is every run of lines that a session has taken out of any file. A run
// that it puts in again, there or elsewhere, is still its first writer's.
type taken struct {
	runs []mark.Marks
	// at holds the lines that left a file altogether. Those that are found all over one, like a return statement, identify no run.
	at map[mark.Mark][]spot
	// now holds the lines that the present call took out.
	now map[mark.Mark]bool
	// swaps holds each line that was replaced, with the one that took its place.
	swaps map[swap]bool
}

type swap struct{ from, to mark.Mark }

// maxWrapped is the most lines that are searched for wrapped ones. A larger change is a new file.
const maxWrapped = 5000

type spot struct{ run, line int }

func newTaken() taken {
	return taken{at: map[mark.Mark][]spot{}, now: map[mark.Mark]bool{}, swaps: map[swap]bool{}}
}

// add notes a run that was taken out of a file, whose lines occurred that often before.
func (t *taken) add(run mark.Marks, counts map[mark.Mark]int) {
	const remembered = 8 // places of one line
	for i, m := range run {
		t.now[m] = true
		if !m.Trivial() && counts[m] == 1 {
			spots := t.at[m]
			t.at[m] = append(spots[max(len(spots)-remembered+1, 0):], spot{len(t.runs), i})
		}
	}
	t.runs = append(t.runs, run)
}

// carried says which of the lines that a change added, in place of removed, it did not write. It must be asked of each change, in order.
func (t *taken) carried(added, removed mark.Marks) []bool {
	// Less than this is as likely to have been typed again.
	const minLen = 12
	carried := make([]bool, len(added))
	carry := func(s mark.Span) {
		for i := s.Start; i < s.End; i++ {
			carried[i] = true
		}
	}
	for i, m := range added {
		for _, s := range t.at[m] {
			if carried[i] {
				break
			}
			if run := added.Agreement(i, t.runs[s.run], s.line); added.In(run).Len() >= minLen {
				carry(run)
			}
		}
	}
	for i := range min(len(added), len(removed)) {
		if len(added) == len(removed) && !added[i].Trivial() { // however short a line is, changing it back is not writing it
			carried[i] = carried[i] || t.swaps[swap{added[i], removed[i]}]
			t.swaps[swap{removed[i], added[i]}] = true
		}
	}
	if len(removed) > 0 && len(added)+len(removed) <= maxWrapped {
		wraps := map[mark.Mark]bool{}
		for _, joined := range removed.Wraps() {
			wraps[joined] = true
		}
		for span, joined := range added.Wraps() {
			if wraps[joined] {
				carry(span)
			}
		}
	}
	for i, m := range added {
		if !carried[i] && !t.now[m] {
			return carried
		}
	}
	return slices.Repeat([]bool{true}, len(added)) // nothing in it is new, so however short it is, it has only moved
}

// carryRebracketed adds to carried the lines to which a change has only added brackets, or from which it has taken some.
func carryRebracketed(carried []bool, c change, lines mark.Change) {
	removed, added := c.before.In(lines.Old), c.after.In(lines.New)
	if len(removed) == 0 || len(added)+len(removed) > maxWrapped {
		return
	}
	bareRemoved, bareAdded := c.bareBefore.In(lines.Old), c.bareAfter.In(lines.New)
	was := map[mark.Mark]bool{}
	for span := range removed.Wraps() {
		was[bareRemoved.In(span).Joined()] = true
	}
	for span := range added.Wraps() {
		if bare := bareAdded.In(span).Joined(); was[bare] && !bare.Trivial() {
			for i := span.Start; i < span.End; i++ {
				carried[i] = true
			}
		}
	}
}
