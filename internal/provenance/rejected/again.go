package rejected

import (
	"slices"
	"strings"

	"annals/internal/provenance/mark"
)

// Edit is a change that is about to be made to a file.
type Edit struct {
	added, removed [][]string // the tokens of each line
	before         map[mark.Mark]int
}

// NewEdit returns the change from one content to another.
func NewEdit(before, after string) Edit {
	const most = 500 // lines compared
	old, now := mark.Lines(before), mark.Lines(after)
	oldLines, newLines := strings.Split(before, "\n"), strings.Split(after, "\n")
	e := Edit{before: old.Counts()}
	for _, c := range mark.Diff(old, now) {
		for _, line := range oldLines[c.Old.Start:min(c.Old.End, c.Old.Start+max(most-len(e.removed), 0))] {
			e.removed = append(e.removed, tokens(line))
		}
		for _, line := range newLines[c.New.Start:min(c.New.End, c.New.Start+max(most-len(e.added), 0))] {
			e.added = append(e.added, tokens(line))
		}
	}
	return e
}

// Repeats reports whether the edit makes much the same change as a rejected path:
// it brings back most of the lines that the file lacks, perhaps under other names.
func (e Edit) Repeats(p Path) bool {
	const minLen, minShare = 8, 0.6
	total, repeated := 0, 0
	for _, line := range p.Lines() {
		m := mark.Of(line)
		if e.before[m] > 0 || isIncidental(line) {
			continue
		}
		total += m.Len()
		if was := tokens(line); slices.ContainsFunc(e.added, func(now []string) bool { return e.resembles(now, was) }) {
			repeated += m.Len()
		}
	}
	return repeated >= minLen && float64(repeated) >= minShare*float64(total)
}

// resembles reports whether a new line is like a rejected one, and more so than the line that it replaces was.
func (e Edit) resembles(now, rejected []string) bool {
	const alike = 0.7
	score := likeness(now, rejected)
	return score >= alike && !slices.ContainsFunc(e.removed, func(old []string) bool { return likeness(old, rejected) >= score })
}

// likeness is the share of two lines' tokens that they have in common, or 0 if those are mostly punctuation.
func likeness(a, b []string) float64 {
	left := slices.Clone(b)
	shared, words, sharedWords := 0, 0, 0
	for _, token := range a {
		i := slices.Index(left, token)
		if i >= 0 {
			left[i], shared = "", shared+1
		}
		if isWordByte(token[0]) {
			words++
			if i >= 0 {
				sharedWords++
			}
		}
	}
	if 2*sharedWords < words || words == 0 {
		return 0
	}
	return 2 * float64(shared) / float64(len(a)+len(b))
}
