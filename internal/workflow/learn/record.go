package learn

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"annals/internal/memory/failure"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// recordMistakes counts the new sightings of known mistakes, and records each pattern that has reached the threshold.
func (u *update) recordMistakes(ctx context.Context) error {
	subjects := map[string]bool{}
	for _, s := range u.sightings {
		subjects[s.Subject] = true
	}
	var drafts []store.Draft
	var touched, created []event.ItemID
	for _, subject := range slices.Sorted(maps.Keys(subjects)) {
		patterns, err := patternsOf(ctx, u.store, subject)
		if err != nil {
			return err
		}
		for _, p := range patterns {
			h, err := u.store.Index.History(ctx, p.id())
			if err != nil {
				return err
			}
			more := draftsFor(p, h)
			if len(more) == 0 {
				continue
			}
			drafts = append(drafts, more...)
			touched = append(touched, p.id())
			if !h.Found {
				created = append(created, p.id())
			}
		}
	}
	if len(drafts) == 0 {
		return nil
	}
	err := u.store.Note(ctx, drafts...)
	if err != nil {
		return err
	}
	if u.touched, err = load(ctx, u.store, touched); err != nil {
		return err
	}
	u.created = slices.DeleteFunc(slices.Clone(u.touched), func(m Mistake) bool { return !slices.Contains(created, m.ID) })
	return nil
}

// sightingsAbout returns this clone's sightings of a subject, oldest first.
func sightingsAbout(ctx context.Context, s *store.Store, subject string) ([]sighting, error) {
	rows, err := sightingsOf(s).Under(ctx, subject+"/")
	return slices.SortedFunc(maps.Values(rows), func(a, b sighting) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Step, b.Step), cmp.Compare(a.key(), b.key()))
	}), err
}

// patternsOf adds up the sightings of a subject. A mistake that is recorded already keeps the
// sightings that it covers, so that they count though its fix was found in another clone.
func patternsOf(ctx context.Context, s *store.Store, subject string) ([]pattern, error) {
	sightings, err := sightingsAbout(ctx, s, subject)
	if err != nil || len(sightings) == 0 {
		return nil, err
	}
	known, err := lookUp(ctx, s, failure.LearntError(sightings[0].Complaint), perKey)
	if err != nil {
		return nil, err
	}
	var patterns []pattern
	for _, m := range known {
		p := pattern{signature: m.facts.Signatures[0], content: item.Content{Type: m.item.Type, Title: m.Title, Fields: m.item.Fields}}
		sightings = slices.DeleteFunc(sightings, func(s sighting) bool {
			excerpt, covered := covers(m.trigger, s)
			if covered {
				p.count(s, excerpt)
			}
			// Another form of the command is a better thing to teach than a known cure.
			outdoes := m.Kind == failure.LearntSetup && s.Fix != nil && !s.Fix.IsCure()
			return covered && !outdoes
		})
		patterns = append(patterns, p)
	}
	if len(sightings) == 0 {
		return patterns, nil
	}
	return append(patterns, patternsIn(sightings)...), nil
}

// draftsFor returns the events that bring an item up to a pattern. They are derived, so that they reach the ledger only when asked.
func draftsFor(p pattern, h item.History) []store.Draft {
	if h.Item.Removed() {
		return nil // it was dismissed
	}
	facts := failure.FactsOf(h.Item)
	uncounted := slices.DeleteFunc(slices.Clone(p.occurrences), func(o failure.Occurrence) bool { return facts != nil && facts.Counts(o.Key) })
	if len(uncounted) == 0 || (facts == nil && len(uncounted) < failure.Threshold) {
		return nil
	}
	draft := store.Draft{Item: p.id(), Derived: true, Private: p.oneMachine}
	if facts == nil || h.Item.Place == item.Unmerged {
		draft.Op = failure.OpAdded
		draft.Key = event.Digest("learnt", uncounted[0].Key)
		draft.Body = failure.Added{Content: p.content, Signatures: []failure.Signature{p.signature}, Occurrences: uncounted}
		return []store.Draft{draft}
	}
	var drafts []store.Draft
	for _, o := range uncounted {
		draft.Op, draft.Key, draft.Body = failure.OpSeen, o.Key, o
		drafts = append(drafts, draft)
	}
	return drafts
}
