package source

import (
	"slices"
	"strings"

	"annals/internal/text"
)

// LeadIn returns the sentence that opens the list in which a line stands, or "". After "It does not:", an item means its opposite.
func (d *Document) LeadIn(line int) string {
	const longest = 120
	at := slices.IndexFunc(d.Blocks, func(b Block) bool { return b.End >= line })
	if at < 0 || d.Blocks[at].Kind != Item {
		return ""
	}
	for _, b := range slices.Backward(d.Blocks[:at]) {
		if b.Kind == Item && b.Level >= d.Blocks[at].Level {
			continue
		}
		isProse := b.Kind == Paragraph || b.Kind == Item
		opensList := isProse && strings.HasSuffix(b.Text, ":")
		sentences := text.Sentences(b.Text)
		if !opensList || len(sentences) == 0 || d.Suspect(b.Start, b.End) {
			return ""
		}
		return text.Line(sentences[len(sentences)-1], longest)
	}
	return ""
}
