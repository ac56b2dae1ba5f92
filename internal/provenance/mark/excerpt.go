package mark

import (
	"slices"

	"annals/internal/text/unidiff"
)

// Excerpt is some lines of a file that one writer wrote, with the lines around them.
type Excerpt struct {
	Lines Marks `json:"lines"`
	// Own holds the spans of Lines that are the writer's. The rest is context.
	Own []Span `json:"own"`
}

// Owns reports whether the writer wrote Lines[i].
func (e Excerpt) Owns(i int) bool {
	return slices.ContainsFunc(e.Own, func(s Span) bool { return s.Has(i) })
}

// Written returns the marks of the writer's own lines.
func (e Excerpt) Written() (written Marks) {
	for _, s := range e.Own {
		written = append(written, e.Lines.In(s)...)
	}
	return written
}

// Excerpt returns a span of a file with its context, and the line that the excerpt starts at.
// Of the span's lines, those for which own is true are the writer's.
func (ms Marks) Excerpt(s Span, own func(line int) bool) (Excerpt, int) {
	around := ms.Around(s)
	e := Excerpt{Lines: slices.Clone(ms.In(around))}
	for line := s.Start; line < s.End; line++ {
		if own(line) {
			e.own(line - around.Start)
		}
	}
	return e, around.Start
}

// Append adds lines that are the writer's own, or else context.
func (e *Excerpt) Append(own bool, lines ...Mark) {
	for _, m := range lines {
		if own {
			e.own(len(e.Lines))
		}
		e.Lines = append(e.Lines, m)
	}
}

func (e *Excerpt) own(i int) {
	if last := len(e.Own) - 1; last >= 0 && e.Own[last].End == i {
		e.Own[last].End++
	} else {
		e.Own = append(e.Own, Span{i, i + 1})
	}
}

// Around returns a span with enough context to know its place by.
func (ms Marks) Around(s Span) Span { return Span{ms.reach(s.Start-1, -1) + 1, ms.reach(s.End, 1)} }

// reach walks from a line over the context on one side, and returns the first line beyond it.
func (ms Marks) reach(line, direction int) int {
	const wantedLines, mostLines = 2, 6
	found := 0
	for range mostLines {
		if line < 0 || line >= len(ms) || found == wantedLines {
			break
		}
		if !ms[line].Trivial() {
			found++
		}
		line += direction
	}
	return line
}

// Patch is a unified diff in marks.
type Patch struct {
	// Hunks hold the later side. Their own lines are the added ones.
	Hunks   []Excerpt
	Removed Marks
}

// ReadPatch reads one or more unified diffs, which may be cut short.
func ReadPatch(diff string) (p Patch) {
	for _, file := range unidiff.Parse(diff) {
		for _, hunk := range file.Hunks {
			var after Excerpt
			for _, line := range hunk.Lines {
				if line.Op == unidiff.Removed {
					p.Removed = append(p.Removed, Of(line.Text))
				} else {
					after.Append(line.Op == unidiff.Added, Of(line.Text))
				}
			}
			p.Hunks = append(p.Hunks, after)
		}
	}
	return p
}

// Added returns the marks of the lines that the patch adds.
func (p Patch) Added() (added Marks) {
	for _, hunk := range p.Hunks {
		added = append(added, hunk.Written()...)
	}
	return added
}
