package blame

import (
	"annals/internal/provenance/mark"
	"annals/internal/provenance/trail"
)

// hunk is something that a writer wrote, wrapped as the file now is. Each of its lines stands for at most one of the file's.
type hunk struct {
	trail.Hunk
	writer *Writer
	taken  []bool
	// moved says, if it was wrapped anew, where each line as it was written now starts.
	moved []int
	// summarized says that it comes from a summary, which does not tell what it replaced.
	summarized bool
}

func (r *resolver) addHunk(h trail.Hunk, w *Writer) *hunk {
	r.hunks = append(r.hunks, &hunk{Hunk: h, writer: w})
	return r.hunks[len(r.hunks)-1]
}

// fit makes hunks ready to be looked for in the file.
func (r *resolver) fit(hunks []*hunk) {
	splits, bare := r.findSplits(hunks), r.findRebracketed(hunks)
	for _, h := range hunks {
		r.rewrap(h, splits, bare)
		h.taken = make([]bool, len(h.Lines))
		r.noteCommon(h)
	}
}

// noteCommon notes the lines that a hunk shows to have been typed more than once.
func (r *resolver) noteCommon(h *hunk) {
	for _, m := range h.Common {
		r.common[m] = true
	}
	for i, m := range h.Lines {
		if !h.Owns(i) || len(r.at[m]) != 1 {
			continue
		}
		if writer, typed := r.typedBy[m]; typed && writer != h.writer.Session {
			r.common[m] = true
		}
		r.typedBy[m] = h.writer.Session
	}
}

// minWrapped is the least length of a line that a formatter is taken to have split or joined.
const minWrapped = 20

// rewrap splits, joins and brackets a hunk's lines as a formatter has done in the file.
func (r *resolver) rewrap(h *hunk, splits, bare map[mark.Mark]mark.Span) {
	type rewrapping struct {
		lines int // of the hunk
		into  mark.Marks
	}
	var found map[int]rewrapping // by its first line
	for span, joined := range h.Lines.Wraps() {
		var into mark.Marks
		switch {
		case joined.Len() < minWrapped:
		case span.Len() == 1:
			into = r.file.Marks.In(splits[joined])
		case r.at[joined] == nil:
		case h.shares(span): // it is no one writer's, and did not come from outside either
			h.Carried = append(h.Carried, joined)
		default:
			into = mark.Marks{joined}
		}
		if _, fitted := found[span.Start]; len(into) == 0 && !fitted {
			into = r.rebracketed(h, span, bare)
		}
		if len(into) > 0 {
			if found == nil {
				found = map[int]rewrapping{}
			}
			found[span.Start] = rewrapping{span.Len(), into}
		}
	}
	if found == nil {
		return
	}
	var e mark.Excerpt
	for i := 0; i < len(h.Lines); {
		next, ok := found[i]
		if !ok {
			next = rewrapping{1, h.Lines[i : i+1]}
		}
		for range next.lines {
			h.moved = append(h.moved, len(e.Lines))
		}
		e.Append(h.Owns(i), next.into...)
		i += next.lines
	}
	h.Excerpt = e
}

// shares reports whether some of a span's lines are the writer's and some are not.
func (h *hunk) shares(s mark.Span) bool {
	for i := s.Start + 1; i < s.End; i++ {
		if h.Owns(i) != h.Owns(s.Start) {
			return true
		}
	}
	return false
}

// findSplits returns, for the hunks' lines that the file lacks, the lines that a formatter has made of them.
func (r *resolver) findSplits(hunks []*hunk) map[mark.Mark]mark.Span {
	splits := map[mark.Mark]mark.Span{}
	for _, h := range hunks {
		for _, m := range h.Lines {
			if m.Len() >= minWrapped && r.at[m] == nil {
				splits[m] = mark.Span{}
			}
		}
	}
	if len(splits) == 0 {
		return nil
	}
	for span, joined := range r.file.Marks.Wraps() {
		if _, lacking := splits[joined]; lacking {
			splits[joined] = span
			for line := span.Start; line < span.End; line++ {
				r.split[line] = true
			}
		}
	}
	return splits
}

// index returns where a line of the version that the step left is in the hunk, and whether the step wrote it.
func (h *hunk) index(line int) (int, bool) {
	i := line - h.At
	if h.moved != nil {
		if i < 0 || i >= len(h.moved) {
			return 0, false
		}
		i = h.moved[i]
	}
	return i, h.Owns(i)
}
