package memory

import (
	"context"
	"slices"
	"strings"

	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

// AskedAbout returns the records in force that a prompt is plainly about: the failures whose
// output it holds, and then the records with most of whose title it shares its words.
func (m Memory) AskedAbout(ctx context.Context, prompt string) ([]item.Item, error) {
	const examined, promptBytes = 5, 16 << 10
	prompt = text.Cut(prompt, promptBytes)
	var ids []event.ItemID
	if strings.Contains(strings.TrimSpace(prompt), "\n") { // it may hold pasted output
		recalled, err := m.Recall(ctx, prompt)
		if err != nil {
			return nil, err
		}
		for _, r := range recalled {
			if it, recorded := r.Exact(); recorded && !slices.Contains(ids, it.ID) {
				ids = append(ids, it.ID)
			}
		}
	}
	pasted := slices.Clone(ids)

	query := index.Query{Terms: text.Query(prompt), Types: record.Types(), Window: index.Window{Limit: examined}}
	hits, _, err := m.store.Index.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	for _, hit := range hits {
		if !slices.Contains(ids, hit.ID) {
			ids = append(ids, hit.ID)
		}
	}
	items, err := m.inForce(ctx, ids)
	return slices.DeleteFunc(items, func(it item.Item) bool {
		if record.TellsNothing(it) {
			return true
		}
		return !slices.Contains(pasted, it.ID) && !namesTitle(prompt, it.Title)
	}), err
}

// namesTitle reports whether one sentence or line of a prompt has most of a title's words.
// A long prompt holds any few words somewhere.
func namesTitle(prompt, title string) bool {
	const leastShared, leastShare = 3, 0.7
	wanted := text.SetOf(title)
	for line := range strings.Lines(prompt) {
		for sentence := range strings.SplitSeq(line, ". ") {
			shared := wanted.Shared(text.SetOf(sentence))
			if shared >= leastShared && float64(shared) >= leastShare*float64(len(wanted)) {
				return true
			}
		}
	}
	return false
}
