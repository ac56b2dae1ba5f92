package blame

import (
	"slices"

	"annals/internal/provenance/mark"
	"annals/internal/provenance/trail"
)

// A line that fits a hunk may yet be another like it, which someone else typed. These are the signs of that.

// mayBeRetyped reports whether a line stands apart from the hunk's landmarks, and a step has taken its like out since it was written.
func (r *resolver) mayBeRetyped(c claim) bool {
	if c.traced || r.landmarkFrom(c, -1).found || r.landmarkFrom(c, 1).found {
		return false
	}
	m, written := r.file.Marks[c.line], c.hunk.Written()
	// If others of the hunk's went with it and are back, it was only away, as on another branch.
	isBack := func(other mark.Mark) bool {
		return other != m && len(r.at[other]) == 1 && r.isLandmark(r.at[other][0]) && slices.Contains(written, other)
	}
	return slices.ContainsFunc(r.edits, func(e *edit) bool {
		return slices.Contains(e.Lost, m) && e.Time.After(c.hunk.writer.Time) && !slices.ContainsFunc(e.Lost, isBack)
	})
}

// hasTwin reports whether the hunk, followed down from the landmark above, leads to another line of the file than the claim's.
func (r *resolver) hasTwin(c claim) bool {
	for at := c.at - 1; at >= max(0, c.at-trail.SeamReach); at-- {
		if lines := r.at[c.hunk.Lines[at]]; len(lines) == 1 && r.isLandmark(lines[0]) {
			twin := lines[0] + c.at - at
			return twin != c.line && r.file.Marks.Agreement(lines[0], c.hunk.Lines, at).Has(twin)
		}
	}
	return false
}

// wasCut reports whether a step cut any seam on the way from one line to another.
func (r *resolver) wasCut(from, to, direction int) bool {
	for n := 1; n <= min((to-from)*direction, trail.SeamReach); n++ {
		if r.cuts[trail.SeamOf(r.file.Marks, from, from+n*direction)] {
			return true
		}
	}
	return false
}
