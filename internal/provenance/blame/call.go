package blame

import (
	"strings"

	"annals/internal/provenance/mark"
)

// wroteCall reports whether a claim's line is part of a wrapped call that has a landmark, and that is all the hunk's own.
func (r *resolver) wroteCall(c claim) (distinct bool) {
	for line := r.calls[c.line].Start; line < r.calls[c.line].End; line++ {
		if at := c.at + line - c.line; !c.hunk.Owns(at) || c.hunk.Lines[at] != r.file.Marks[line] {
			return false
		}
		distinct = distinct || r.isLandmark(line)
	}
	return distinct
}

// callChanged reports whether a claim's line is part of a wrapped call that the hunk has otherwise, or whose landmark it did not write.
// The bytes do not tell a call that was altered from a new one with much the same arguments.
func (r *resolver) callChanged(c claim) bool {
	for line := r.calls[c.line].Start; line < r.calls[c.line].End; line++ {
		at := c.at + line - c.line
		differs := 0 <= at && at < len(c.hunk.Lines) && c.hunk.Lines[at] != r.file.Marks[line]
		othersLandmark := r.isLandmark(line) && !c.hunk.Owns(at)
		if differs || othersLandmark {
			return true
		}
	}
	return false
}

// wrappedCalls returns, for each line, the short call that it is part of, from the line that opens its bracket to the one that closes it.
func wrappedCalls(lines []Line) []mark.Span {
	const most = 8 // lines
	calls, start := make([]mark.Span, len(lines)), -most
	for i, line := range lines {
		text := strings.TrimSpace(line.Text)
		if call := (mark.Span{Start: start, End: i + 1}); strings.HasPrefix(text, ")") && call.Len() <= most {
			for part := call.Start; part < call.End; part++ {
				calls[part] = call
			}
			start = -most
		}
		if strings.HasSuffix(text, "(") {
			start = i
		}
	}
	return calls
}
