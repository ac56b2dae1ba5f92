package agent

import (
	"slices"
	"strings"
)

// Edit is what a tool call did to one file, as far as the agent tells.
type Edit struct {
	Path   string
	MoveTo string // set if the file was also renamed
	Delete bool
	// Content is the whole new content, if the call wrote it whole. Otherwise Replacements say what changed.
	Content      *string
	Replacements []Replacement
	// Before is the whole earlier content, where the agent recorded it.
	Before *string
}

// Replacement puts New in the place of Old. A patch's hunk is one, with its context on both sides.
type Replacement struct {
	Old, New string
	All      bool // every occurrence, and not only the first
}

// Apply returns what the edit makes of a file's content. It reports false if the edit does not fit that content.
func (e Edit) Apply(before string) (string, bool) {
	if e.Content != nil {
		return *e.Content, true
	}
	at := 0
	for _, r := range e.Replacements {
		r = r.forLineEnds(before)
		// Hunks come in order, so a match after the last one is the likelier.
		i := strings.Index(before[at:], r.Old) + at
		if i < at {
			i = strings.Index(before, r.Old)
		}
		placeUnknown := r.Old == "" && before != ""
		switch {
		case i < 0 || placeUnknown:
			return "", false
		case r.All:
			before, at = strings.ReplaceAll(before, r.Old, r.New), 0
		default:
			before, at = before[:i]+r.New+before[i+len(r.Old):], i+len(r.New)
		}
	}
	return before, len(e.Replacements) > 0
}

// Revert returns the content that the edit must have been applied to. It reports false unless there is only one.
func (e Edit) Revert(after string) (string, bool) {
	for _, r := range slices.Backward(e.Replacements) {
		r = r.forLineEnds(after)
		if r.New == "" || strings.Count(after, r.New) != 1 {
			return "", false
		}
		after = strings.Replace(after, r.New, r.Old, 1)
	}
	return after, e.Content == nil && len(e.Replacements) > 0
}

// forLineEnds gives r the line ends of content, as agents' edit tools do.
func (r Replacement) forLineEnds(content string) Replacement {
	if strings.Contains(content, "\r\n") && !strings.Contains(r.Old+r.New, "\r") {
		r.Old, r.New = strings.ReplaceAll(r.Old, "\n", "\r\n"), strings.ReplaceAll(r.New, "\n", "\r\n")
	}
	return r
}
