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
}

func (r *resolver) addHunk(written trail.Hunk, w *Writer) *hunk {
	h := &hunk{Hunk: written, writer: w}
	r.rewrap(h)
	h.taken = make([]bool, len(h.Lines))
	for _, m := range h.Common {
		r.common[m] = true
	}
	for i, m := range h.Lines {
		if len(r.at[m]) != 1 || !h.Owns(i) {
			continue
		}
		if typist, typed := r.typists[m]; typed && typist != w.Session {
			r.common[m] = true
		}
		r.typists[m] = w.Session
	}
	r.hunks = append(r.hunks, h)
	return h
}

// minWrapped is the least length of a line that a formatter is taken to have split or joined.
const minWrapped = 20

// rewrap splits and joins a hunk's lines where a formatter has done so in the file.
func (r *resolver) rewrap(h *hunk) {
	type rewrapping struct {
		lines int // of the hunk
		into  mark.Marks
	}
	var found map[int]rewrapping // by its first line
	for span, joined := range h.Lines.Wraps() {
		var into mark.Marks
		switch {
		case joined.Len() < minWrapped || h.Owns(span.Start) != h.Owns(span.End-1):
		case span.Len() > 1 && r.at[joined] != nil:
			into = mark.Marks{joined}
		case span.Len() == 1 && r.at[joined] == nil:
			parts := r.wrapOf(joined)
			for line := parts.Start; line < parts.End; line++ {
				into, r.split[line] = append(into, r.file.Marks[line]), true
			}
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

// wrapOf returns the lines of the file that would have a mark if they were one, if there are any.
func (r *resolver) wrapOf(joined mark.Mark) mark.Span {
	if r.wraps == nil {
		r.wraps = map[mark.Mark]mark.Span{}
		for span, m := range r.file.Marks.Wraps() {
			if span.Len() > 1 && m.Len() >= minWrapped {
				r.wraps[m] = span
			}
		}
	}
	return r.wraps[joined]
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
