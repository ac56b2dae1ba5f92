package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"annals/internal/memory/brief"
	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/testrun"
)

const (
	maxSimilar    = 3    // similar records shown for one failure
	maxCandidates = 6    // records examined from each way of finding them
	maxSplits     = 64   // failures that may share one fingerprint
	maxClueItems  = 1000 // a term that more items hold is no clue
)

// How a record matches a failure.
const (
	MatchExact   = "exact"
	MatchSimilar = "similar"
)

// Recalled is a failure found in output, with the records that match it: the exact one first.
type Recalled struct {
	testrun.Failure
	Fingerprint string
	Known       []Known
	// Candidate is an unconfirmed fix, for a failure that has no record.
	Candidate *item.Item
}

// Signature returns the failure's signature.
func (r Recalled) Signature() failure.Signature { return failure.SignatureOf(r.Failure) }

// Known is a record that matches a failure.
type Known struct {
	Item  item.Item
	Match string
}

// Exact returns the record with the failure's own fingerprint, if there is one.
func (r Recalled) Exact() (item.Item, bool) {
	if len(r.Known) == 0 || r.Known[0].Match != MatchExact {
		return item.Item{}, false
	}
	return r.Known[0].Item, true
}

// ParseOptions is how output is read here: with this repository's root and secrets.
func (m Memory) ParseOptions() testrun.Options {
	return testrun.Options{Root: m.store.Project.Root, Redact: m.store.Redactor().Secrets}
}

// Parse returns the failures that output shows. If it shows none, and no known
// tool wrote it, then its most telling lines are returned as a guess. What we
// told an agent, fed back in, holds none.
func (m Memory) Parse(output string) (failures []testrun.Failure, guessed bool) {
	if start := strings.TrimSpace(output); strings.HasPrefix(start, brief.Heading) || strings.HasPrefix(start, brief.NotePrefix) {
		return nil, false
	}
	// A log copied from a web page has its indentation in no-break spaces.
	output = strings.ReplaceAll(output, "\u00a0", " ")
	report := testrun.Parse(output, m.ParseOptions(), false)
	if len(report.Failures) > 0 || len(report.Tools) > 0 && report.Failed == 0 {
		return report.Failures, false
	}
	return testrun.Parse(output, m.ParseOptions(), true).Failures, true
}

// Recall returns what is known about each failure in output. It writes nothing.
func (m Memory) Recall(ctx context.Context, output string) ([]Recalled, error) {
	failures, guessed := m.Parse(output)
	recalled, err := m.recall(ctx, failures)
	if guessed {
		recalled = slices.DeleteFunc(recalled, func(r Recalled) bool { return len(r.Known) == 0 && r.Candidate == nil })
	}
	return recalled, err
}

func (m Memory) recall(ctx context.Context, failures []testrun.Failure) ([]Recalled, error) {
	recalled := make([]Recalled, len(failures))
	return recalled, m.store.Index.Snapshot(ctx, func() error {
		for i, f := range failures {
			s := failure.SignatureOf(f)
			recalled[i] = Recalled{Failure: f, Fingerprint: s.Fingerprint()}
			it, found, err := m.exact(ctx, s, "")
			if err != nil {
				return err
			}
			similar, err := m.similar(ctx, s, it.ID)
			if err != nil {
				return err
			}
			if found {
				recalled[i].Known = []Known{{it, MatchExact}}
			} else if c, err := m.candidateFor(ctx, s.Fingerprint()); err != nil {
				return err
			} else if c != nil && c.Status == candidate.StatusOpen {
				recalled[i].Candidate = c
			}
			recalled[i].Known = append(recalled[i].Known, similar...)
		}
		return nil
	})
}

// exact returns the record that answers to a signature. Where a split left
// several, it is the one whose discriminator the excerpt (or else the note) shows.
func (m Memory) exact(ctx context.Context, s failure.Signature, note string) (best item.Item, found bool, err error) {
	ids, err := m.store.Index.Top(ctx, failure.WithFingerprint(s.Fingerprint()), maxSplits)
	if err != nil {
		return best, false, err
	}
	items, err := m.store.Index.Items(ctx, ids)
	strongest := 0
	for _, it := range items {
		strength := 1
		switch discriminator := failure.FactsOf(it).Discriminator; {
		case failure.Discriminates(discriminator, cmp.Or(s.Excerpt, note)):
			strength = 2 + len(discriminator)
		case failure.WasSplitOff(it):
			continue
		case string(it.ID) == s.Fingerprint():
			strength = 2
		}
		if strength > strongest {
			best, strongest = it, strength
		}
	}
	return best, strongest > 0, err
}

// similar returns the records other than exact that resemble s, closest first.
func (m Memory) similar(ctx context.Context, s failure.Signature, exact event.ItemID) ([]Known, error) {
	var ids []event.ItemID
	for _, key := range failure.Near(s) {
		near, err := m.store.Index.Top(ctx, key, maxCandidates)
		if err != nil {
			return nil, err
		}
		ids = append(ids, near...)
	}
	if exact == "" {
		hits, _, err := m.store.Index.Search(ctx, index.Query{
			Terms: failure.Clues(s), Types: []string{record.Failure}, MaxMatches: maxClueItems, Window: index.Window{Limit: maxCandidates},
		})
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			ids = append(ids, hit.ID)
		}
	}
	slices.Sort(ids)
	items, err := m.store.Index.Items(ctx, slices.DeleteFunc(slices.Compact(ids), func(id event.ItemID) bool { return id == exact }))
	likeness := map[event.ItemID]float64{}
	var known []Known
	for _, it := range items {
		likeness[it.ID] = failure.Likeness(s, it)
		if likeness[it.ID] > 0 {
			known = append(known, Known{it, MatchSimilar})
		}
	}
	slices.SortStableFunc(known, func(a, b Known) int { return cmp.Compare(likeness[b.Item.ID], likeness[a.Item.ID]) })
	return known[:min(len(known), maxSimilar)], err
}
