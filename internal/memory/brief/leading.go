package brief

import (
	"cmp"
	"strings"

	"annals/internal/store/item"
	"annals/internal/text"
)

// LedBy returns b with a section before all others, which quotes some items.
func (b Brief) LedBy(section string, quoted []item.Item) Brief {
	if section == "" {
		return b
	}
	b.Text = preamble + section + strings.TrimPrefix(cmp.Or(b.Text, preamble), preamble)
	b.Tokens = text.Tokens(b.Text)
	var entries []Entry
	for _, it := range quoted {
		entries = append(entries, Entry{Candidate: Candidate{Item: it, Reasons: []string{"learnt from sessions"}}})
	}
	b.Entries = append(entries, b.Entries...)
	return b
}

// LeadingCost returns the most tokens that LedBy adds to a brief, which may be empty without it.
func LeadingCost(section string) int {
	if section == "" {
		return 0
	}
	return text.Tokens(preamble + section)
}
