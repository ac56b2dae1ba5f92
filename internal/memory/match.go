package memory

import (
	"cmp"
	"context"
	"slices"

	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

const (
	maxSimilar   = 3    // similar records shown for one failure
	maxExamined  = 8    // items from each way of finding them
	maxSplits    = 64   // failures that may share one fingerprint
	maxClueItems = 1000 // a term that more items hold is no clue
)

// matches is what memory holds about one failure.
type matches struct {
	exact     *item.Item
	similar   []item.Item // closest first
	candidate *item.Item  // an open one, if no record is exact
}

// A ranked is an item with how like some failure it is.
type ranked struct {
	item.Item
	likeness float64
}

// lookUp finds the records and the candidate that a failure matches.
func (m Memory) lookUp(ctx context.Context, s failure.Signature) (found matches, err error) {
	if s.IsVague() {
		return found, nil
	}
	items, err := m.neighbours(ctx, s)
	if err != nil {
		return found, err
	}
	var same, similar, candidates []ranked
	for _, it := range items {
		switch {
		case candidate.OffersEdits(it):
			if likeness := failure.Closest(s, candidate.FactsOf(it).Signatures); likeness >= failure.Partial {
				candidates = append(candidates, ranked{it, likeness})
			}
		case failure.IsLearnt(it): // it is counted by session, and ranks after all that someone wrote down
			if it.Fields["fix"] != item.Unknown && it.Status != failure.StatusLapsed && failure.Likeness(s, it) > 0 {
				similar = append(similar, ranked{Item: it})
			}
		default:
			likeness := failure.Likeness(s, it)
			if likeness == failure.Same {
				same = append(same, ranked{it, likeness})
			} else if likeness > 0 {
				similar = append(similar, ranked{it, likeness})
			}
		}
	}
	same = strongest(same, s, s.Excerpt)
	switch {
	case len(same) == 1:
		found.exact = &same[0].Item
	case len(same) > 1 && !answersTo(same[0].Item, s) && s.Cause().Name != "": // Each has a fix for the one cause.
		closest := slices.MaxFunc(same, func(a, b ranked) int { return cmp.Compare(wording(a.Item, s), wording(b.Item, s)) })
		found.exact = &closest.Item
	default: // Nothing in the output says which of them it is.
		similar = append(same, similar...)
	}
	closestFirst := func(a, b ranked) int { return cmp.Compare(b.likeness, a.likeness) }
	slices.SortStableFunc(similar, closestFirst)
	for _, r := range similar[:min(len(similar), maxSimilar)] {
		found.similar = append(found.similar, r.Item)
	}
	slices.SortStableFunc(candidates, closestFirst)
	if len(same) == 0 && len(candidates) > 0 {
		found.candidate = &candidates[0].Item
	}
	return found, nil
}

// neighbours returns the records and candidates that are worth comparing with a failure.
func (m Memory) neighbours(ctx context.Context, s failure.Signature) ([]item.Item, error) {
	ids, err := m.store.Index.Top(ctx, failure.WithFingerprint(s.Fingerprint()), maxSplits)
	if err != nil {
		return nil, err
	}
	keys := failure.Near(s)
	if len(ids) == 0 {
		keys = append(keys, candidate.WithFingerprint(s.Fingerprint()))
		if coarse := s.Coarse(); coarse.Class != s.Class {
			keys = append(keys, failure.WithFingerprint(coarse.Fingerprint()))
		}
		hits, _, err := m.store.Index.Search(ctx, index.Query{
			Terms: failure.Clues(s), Types: []string{record.Failure, candidate.Type}, MaxMatches: maxClueItems, Window: index.Window{Limit: maxExamined},
		})
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			ids = append(ids, hit.ID)
		}
	}
	for _, key := range keys {
		near, err := m.store.Index.Top(ctx, key, maxExamined)
		if err != nil {
			return nil, err
		}
		ids = append(ids, near...)
	}
	slices.Sort(ids)
	return m.store.Index.Items(ctx, slices.Compact(ids))
}

// strongest returns those of the records of one failure that have the best claim to a sighting of it.
// Where a split left several, that is the one whose discriminator the sighting's text shows.
func strongest(same []ranked, s failure.Signature, sighting string) (best []ranked) {
	if len(same) < 2 {
		return same
	}
	top := 0
	for _, r := range same {
		switch strength := claim(r.Item, s, sighting); {
		case strength > top:
			best, top = []ranked{r}, strength
		case strength == top:
			best = append(best, r)
		}
	}
	return best
}

func claim(it item.Item, s failure.Signature, sighting string) int {
	const (
		setAside = 1 + iota
		byLikeness
		bySharedFingerprint
		byFingerprint
		byDiscriminator
	)
	discriminator := failure.FactsOf(it).Discriminator
	// One that was split off keeps a claim to every sighting only if it has a fix to give, and no words to be known by.
	claimsEverySighting := len(discriminator) == 0 && it.Fields["fix"] != item.Unknown
	yields := failure.WasSplitOff(it) && !claimsEverySighting
	switch own := answersTo(it, s); {
	case failure.Discriminates(discriminator, sighting):
		return byDiscriminator + len(discriminator)
	case own && yields:
		return bySharedFingerprint
	case own:
		return byFingerprint
	case yields:
		return setAside
	}
	return byLikeness
}

// wording returns how like a failure's message that of a record is.
func wording(it item.Item, s failure.Signature) (likeness float64) {
	for _, own := range failure.FactsOf(it).Signatures {
		likeness = max(likeness, text.SetOf(own.Class).Likeness(text.SetOf(s.Class)))
	}
	return likeness
}

// answersTo reports whether a record has a signature with the same fingerprint as s.
func answersTo(it item.Item, s failure.Signature) bool {
	fingerprint := s.Fingerprint()
	return slices.ContainsFunc(failure.FactsOf(it).Signatures, func(own failure.Signature) bool { return own.Fingerprint() == fingerprint })
}

// matchDescribed finds the record that a report without output is about. If there is none,
// it may find a look-alike: a record with the same common symptom and another cause.
func (m Memory) matchDescribed(ctx context.Context, r Report, s failure.Signature) (known, lookAlike item.Item, err error) {
	ids, err := m.store.Index.Top(ctx, failure.WithFingerprint(s.Fingerprint()), maxSplits)
	if err != nil {
		return known, lookAlike, err
	}
	items, err := m.store.Index.Items(ctx, ids)
	if err != nil || len(items) == 0 {
		return known, lookAlike, err
	}
	var same []ranked
	for _, it := range items {
		told := append([]item.Content{{Title: it.Title, Fields: it.Fields}}, failure.FactsOf(it).Told...)
		if slices.ContainsFunc(told, func(c item.Content) bool { return failure.Agree(r.Content, c) }) {
			return it, lookAlike, nil
		}
		same = append(same, ranked{it, failure.Same})
	}
	same = strongest(same, s, r.Note)
	if len(same) == 1 && failure.IsDistinctive(s) {
		return same[0].Item, lookAlike, nil
	}
	return known, same[0].Item, nil
}

// newFailureID returns the id of a new failure: its fingerprint, unless another failure has that already.
func (m Memory) newFailureID(ctx context.Context, body failure.Added) (event.ItemID, error) {
	fingerprint := body.Signatures[0].Fingerprint()
	h, err := m.store.Index.History(ctx, event.ItemID(fingerprint))
	if err != nil || !h.Found || h.Item.Removed() {
		return event.ItemID(fingerprint), err
	}
	return event.ItemID(event.Digest("failure/apart", fingerprint, body.Report)), nil
}
