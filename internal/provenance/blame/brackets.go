package blame

import (
	"slices"
	"strings"

	"annals/internal/provenance/mark"
)

// bareLines returns a span of the hunk's lines without the brackets that a formatter may remove.
func (h *hunk) bareLines(s mark.Span) mark.Marks {
	if h.Bare != nil {
		return h.Bare.In(s)
	}
	return h.Lines.In(s)
}

// findRebracketed returns where the file has each line, by its mark without optional brackets. For the hunks'
// lines that the file lacks, it also finds several lines that a formatter has made of one.
func (r *resolver) findRebracketed(hunks []*hunk) map[mark.Mark]mark.Span {
	lacking := map[mark.Mark]bool{}
	for _, h := range hunks {
		for i, m := range h.Lines {
			if r.at[m] == nil && h.Owns(i) {
				lacking[h.bareLines(mark.Span{Start: i, End: i + 1}).Joined()] = true
			}
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	var content strings.Builder
	for _, line := range r.file.Lines {
		content.WriteString(line.Text + "\n")
	}
	bare, found := mark.Bare(content.String()), map[mark.Mark]mark.Span{}
	for span := range r.file.Marks.Wraps() {
		joined := bare.In(span).Joined()
		_, known := found[joined]
		startsWithCode := bare[span.Start] != mark.Blank
		if !known && startsWithCode && (span.Len() == 1 || lacking[joined]) {
			found[joined] = withCloser(span, bare, r.file.Marks)
		}
	}
	return found
}

// withCloser adds to several lines the next, if that only closes an optional bracket.
func withCloser(s mark.Span, bare, marks mark.Marks) mark.Span {
	if s.Len() > 1 && s.End < len(bare) && bare[s.End] == mark.Blank && marks[s.End] != mark.Blank {
		s.End++
	}
	return s
}

// rebracketed returns the lines of the file that are a span of the writer's own with other brackets, if there are any.
func (r *resolver) rebracketed(h *hunk, s mark.Span, bare map[mark.Mark]mark.Span) mark.Marks {
	const maxLines = 8
	if len(bare) == 0 || s.Len() > maxLines {
		return nil
	}
	opening := h.Lines[s.Start:min(s.Start+2, s.End)]
	stands := !slices.ContainsFunc(opening, func(m mark.Mark) bool { return r.at[m] == nil })
	if stands || !h.Owns(s.Start) || h.shares(s) {
		return nil
	}
	now := bare[h.bareLines(s).Joined()]
	for line := now.Start; line < now.End && now.Len() > 1; line++ {
		r.split[line] = true
	}
	return r.file.Marks.In(now)
}
