package knowledge

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
)

// Excerpt is a piece of evidence among the lines around it. Before, Snippet and After follow on from one another.
type Excerpt struct {
	atom.Evidence
	Before string `json:"before"`
	After  string `json:"after"`
	From   int    `json:"from" jsonschema:"the line that before begins at"`
}

// Excerpt returns evidence with its source's redacted lines around it, if it still stands in the repository.
func (k *Knowledge) Excerpt(ctx context.Context, e atom.Evidence) Excerpt {
	const reach = 4 // lines
	x := Excerpt{Evidence: e, From: e.Start}
	// A ledger is anyone's writing, and must not lead to what git ignores.
	if e.Stale || e.Outside || filepath.IsAbs(e.Path) || k.store.Project.IgnoredUntracked(ctx, e.Path) {
		return x
	}
	d := k.document(ctx, e.Path)
	if d == nil || e.Start < 1 || e.End < e.Start || e.End > len(d.Lines) {
		return x
	}
	before, after, found := strings.Cut(strings.Join(d.Lines[e.Start-1:e.End], "\n"), e.Snippet)
	if found {
		x.From = max(e.Start-reach, 1)
		x.Before = strings.Join(append(slices.Clone(d.Lines[x.From-1:e.Start-1]), before), "\n")
		x.After = strings.Join(append([]string{after}, d.Lines[e.End:min(e.End+reach, len(d.Lines))]...), "\n")
	}
	return x
}
