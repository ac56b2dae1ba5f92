package trail

import (
	"slices"

	"annals/internal/provenance/mark"
)

// A Seam stands for a line that occurs once in its file, and the lines in a row on one side of it.
// Where a step took the last of them out and the file has the seam all the same, a twin may have closed the gap.
type Seam uint64

// SeamOf returns the seam that runs from one line of a file to another, up or down.
func SeamOf(lines mark.Marks, from, to int) Seam {
	const prime = 0x100000001B3
	seam := Seam(to - from)
	for _, m := range lines[min(from, to) : max(from, to)+1] {
		seam = seam*prime + Seam(m)
	}
	return seam
}

// SeamReach is how far a seam's last line may be from its first.
const SeamReach = 8

// cuts returns the seams that ended in the first or the last of some lines that the change took out.
func (c change) cuts() (cuts []Seam) {
	cut := func(removed, direction int) {
		for n := 1; n <= SeamReach; n++ {
			line := removed + n*direction
			if line < 0 || line >= len(c.before) {
				return
			}
			if m := c.before[line]; !m.Trivial() && c.counts[m] == 1 {
				cuts = append(cuts, SeamOf(c.before, line, removed))
				return
			}
		}
	}
	for _, change := range c.Changes {
		if old := change.Old; old.Len() > 0 {
			cut(old.Start, -1)
			cut(old.End-1, 1)
			// The diff keeps the first of two like lines, but it may be the one that went.
			if old.Start > 0 && c.before[old.Start-1] == c.before[old.End-1] {
				cut(old.Start-1, -1)
			}
		}
	}
	return cuts
}

// lost returns the lines that the change took out and did not move or wrap. A file that is gone may only have been renamed, so it loses none.
func (c change) lost() (lost mark.Marks) {
	if c.After == "" {
		return nil
	}
	added := map[mark.Mark]bool{}
	for _, change := range c.Changes {
		lost = append(lost, c.before.In(change.Old)...)
		for _, m := range c.after.In(change.New) {
			added[m] = true
		}
		if change.Old.Len() > 0 && change.New.Len() <= maxWrapped {
			for _, joined := range c.after.In(change.New).Wraps() {
				added[joined] = true
			}
		}
	}
	return slices.DeleteFunc(lost, func(m mark.Mark) bool { return m.Trivial() || added[m] })
}
