// Package rules finds atoms in a document by its structure and its wording, with no model.
package rules

import (
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// Version names the rule set. It changes whenever the same document would give other atoms.
const Version = "rules/1"

// Extract returns the atoms of d in the order of its text. It is deterministic and safe for concurrent use.
func Extract(d *source.Document) []atom.Draft {
	var drafts []atom.Draft
	for _, b := range d.Blocks {
		if b.Kind != source.Paragraph || !strings.Contains(b.Text, " must ") && !strings.Contains(b.Text, " shall ") {
			continue
		}
		drafts = append(drafts, atom.Draft{
			Statement:  atom.Statement{Kind: atom.Requirement, Body: b.Text, Polarity: "positive"},
			Confidence: 0.8,
			Quote:      source.Quote{Start: b.Start, End: b.End, Snippet: strings.Join(d.Lines[b.Start-1:b.End], "\n")},
		})
	}
	return drafts
}
