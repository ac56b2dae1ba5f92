package memory

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Split makes a failure of its own out of the nth occurrence (from 1) of one
// whose fingerprint it only happened to share, and returns the new one. From
// then on a sighting goes to the new failure if it has the words that set that
// occurrence apart, and otherwise to the old, which keeps its id. Until a split,
// search finds the one record by every title, cause and fix that was given for it.
func (m Memory) Split(ctx context.Context, name string, n int, given Correction) (item.Item, error) {
	var into event.ItemID
	_, _, err := m.change(ctx, name, func(it item.Item) ([]store.Draft, error) {
		facts, err := factsOf(it)
		if err != nil {
			return nil, err
		}
		switch count := len(facts.Occurrences); {
		case count < 2:
			return nil, problem.Invalid("no_such_occurrence", "%s has occurred only once, so there is nothing to split off", it.ID).
				WithHint("`annals amend` corrects it")
		case n < 1 || n > count:
			return nil, problem.Invalid("no_such_occurrence", "say which occurrence of %s to split off, from 1 to %d", it.ID, count).
				WithHint("`annals show %s` numbers them; give one with --occurrence", it.ID)
		}
		h, err := m.store.Index.History(ctx, it.ID)
		if err != nil {
			return nil, err
		}
		o := facts.Occurrences[n-1]
		body := splitOff(h, o)
		body.Title = cmp.Or(given.Title, body.Title)
		maps.Copy(body.Fields, record.Tidy(item.Content{Fields: given.Fields}).Fields)
		body.Content = m.clean(body.Content)
		into = event.ItemID(event.Digest("failure/split", string(it.ID), o.Key))
		drafts := []store.Draft{
			{Item: into, Op: failure.OpAdded, Key: o.Key, Body: body},
			{Item: it.ID, Op: failure.OpSplit, Key: o.Key, Body: failure.Split{Occurrence: o.Key, Into: into}},
		}
		if a := withoutReport(h, o); a.Title != "" || len(a.Fields) > 0 {
			drafts = append(drafts, store.Draft{Item: it.ID, Op: item.OpAmended, Body: a})
		}
		return drafts, nil
	})
	if err != nil {
		return item.Item{}, err
	}
	return m.item(ctx, into)
}

// withoutReport returns the amendment that takes from a failure what only the report of occurrence o
// said of it. The next report's words take their place, so that each part keeps its own fix.
func withoutReport(h item.History, o failure.Occurrence) item.Amendment {
	var leaving, staying []item.Content
	for _, step := range h.Steps {
		added, ok := step.Body.(*failure.Added)
		switch {
		case !ok:
		case len(added.Occurrences) == 1 && added.Occurrences[0].Key == o.Key:
			leaving = append(leaving, added.Content)
		case slices.ContainsFunc(added.Occurrences, func(other failure.Occurrence) bool { return failure.FactsOf(h.Item).Counts(other.Key) }):
			staying = append(staying, added.Content)
		}
	}
	// replacement returns what a value becomes, and false if it stays.
	replacement := func(now string, of func(item.Content) string) (string, bool) {
		said := func(c item.Content) bool { return of(c) == now }
		if now == item.Unknown || !slices.ContainsFunc(leaving, said) || slices.ContainsFunc(staying, said) {
			return "", false
		}
		for _, c := range staying {
			if of(c) != "" && of(c) != item.Unknown {
				return of(c), true
			}
		}
		return "", true
	}
	a := item.Amendment{Fields: map[string]string{}}
	a.Title, _ = replacement(h.Item.Title, func(c item.Content) string { return c.Title })
	for name, now := range h.Item.Fields {
		value, changes := replacement(now, func(c item.Content) string { return c.Fields[name] })
		if value == "" && slices.Contains(record.Required(record.Failure), name) {
			value, changes = item.Unknown, changes && name != "symptom"
		}
		if changes {
			a.Fields[name] = value
		}
	}
	return a
}

// splitOff returns the failure that occurrence o stands for. It takes the
// fields that o was reported with. A mere sighting has none, and the old
// failure's cause and fix are exactly what does not apply, so they are unknown.
func splitOff(h item.History, o failure.Occurrence) failure.Added {
	facts := failure.FactsOf(h.Item)
	body := failure.Added{
		Content: item.Content{Type: record.Failure, Title: h.Item.Title, Paths: h.Item.Paths, Fields: map[string]string{
			"symptom": cmp.Or(o.Excerpt, o.Note, h.Item.Fields["symptom"]),
			"trigger": item.Unknown, "root_cause": item.Unknown, "fix": item.Unknown,
		}},
		Signatures:  slices.Clone(facts.Signatures[:min(len(facts.Signatures), 1)]),
		Occurrences: []failure.Occurrence{o},
	}
	evidence := map[string]string{} // the text that each occurrence left, by its key
	for _, other := range facts.Occurrences {
		evidence[other.Key] = cmp.Or(other.Excerpt, other.Note)
	}
	for _, step := range h.Steps {
		added, ok := step.Body.(*failure.Added)
		if !ok || len(added.Occurrences) != 1 || len(added.Signatures) == 0 {
			continue
		}
		key := added.Occurrences[0].Key
		if _, counted := evidence[key]; counted {
			evidence[key] = cmp.Or(added.Signatures[0].Excerpt, evidence[key])
		}
		if key == o.Key {
			body.Title, body.Fields, body.Signatures = added.Title, maps.Clone(added.Fields), added.Signatures
		}
	}
	own := evidence[o.Key]
	delete(evidence, o.Key)
	body.Discriminator = failure.Discriminator(own, slices.Collect(maps.Values(evidence)))
	body.Links = []item.Link{{Type: failure.LinkSplitFrom, To: h.Item.ID}}
	return body
}
