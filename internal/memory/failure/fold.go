package failure

import (
	"cmp"
	"slices"

	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// The statuses of a failure.
const (
	StatusSeen      = "seen"      // an incident
	StatusRecurring = "recurring" // a pattern, about which nothing has been decided
	StatusSettled   = "settled"   // it became a rule, a skill or neither
	StatusFlaky     = "flaky"     // it comes and goes by itself, so its count proves nothing
)

// Facts is what a failure has beyond an item.
type Facts struct {
	Fingerprint   string       `json:"fingerprint"`
	Sources       []string     `json:"sources"`
	Occurrences   []Occurrence `json:"occurrences"`
	Recurring     bool         `json:"recurring" jsonschema:"seen at least twice, and not a flake"`
	Flaky         bool         `json:"flaky"`
	Signatures    []Signature  `json:"signatures" jsonschema:"the inputs of each fingerprint that the record answers to"`
	Discriminator []string     `json:"discriminator,omitempty" jsonschema:"words that tell it from the failure that it was split from"`
	Distilled     *Distilled   `json:"distilled,omitempty"`

	Reports []string `json:"-"` // see Added.Report
}

// FactsOf returns an item's facts, or nil if it is no failure or was purged.
func FactsOf(it item.Item) *Facts {
	facts, _ := it.Detail.(*Facts)
	return facts
}

// Counts reports whether an occurrence with this key is counted.
func (f *Facts) Counts(key string) bool {
	return slices.ContainsFunc(f.Occurrences, func(o Occurrence) bool { return o.Key == key })
}

// Part folds and lists failures.
func Part() item.Part {
	return item.Part{
		Ops: []item.Op{
			item.OpOf[Added](OpAdded, item.Creates),
			item.OpOf[Occurrence](OpSeen, item.Sights),
			item.OpOf[Flaked](OpFlaked, item.Sights),
			item.OpOf[Split](OpSplit, item.Changes),
			item.OpOf[Distilled](OpDistilled, item.Changes),
		},
		Fold:      fold,
		List:      list,
		FirstSeen: []string{symptomField},
	}
}

func fold(it *item.Item, steps []item.Step) {
	f := &Facts{Fingerprint: string(it.ID), Sources: []string{}, Occurrences: []Occurrence{}, Signatures: []Signature{}}
	var sightings []Occurrence
	spent := map[string]bool{} // keys that are counted, here or in a failure split from this one
	for _, step := range steps {
		switch body := step.Body.(type) {
		case *Added:
			sightings = append(sightings, body.Occurrences...)
			f.Reports = append(f.Reports, body.Report)
			if step.Place != item.Unmerged || it.Place == item.Unmerged {
				f.learn(body)
			}
		case *Occurrence:
			sightings = append(sightings, *body)
		case *Flaked:
			f.Flaky = true
		case *Split:
			spent[body.Occurrence] = true
		case *Distilled:
			f.Distilled = body
		}
	}
	slices.SortStableFunc(sightings, func(a, b Occurrence) int { return cmp.Compare(a.Date, b.Date) })
	for _, o := range sightings {
		if spent[o.Key] {
			continue
		}
		spent[o.Key] = true
		f.Occurrences = append(f.Occurrences, o)
		if !slices.Contains(f.Sources, o.Source) {
			f.Sources = append(f.Sources, o.Source)
		}
	}
	f.Recurring = len(f.Occurrences) >= Threshold && !f.Flaky
	it.Detail, it.Status = f, f.status()
}

func (f *Facts) learn(a *Added) {
	if len(f.Signatures) == 0 && len(a.Signatures) > 0 {
		f.Fingerprint, f.Discriminator = a.Signatures[0].Fingerprint(), a.Discriminator
	}
	for _, s := range a.Signatures {
		if !slices.ContainsFunc(f.Signatures, func(known Signature) bool { return known.Fingerprint() == s.Fingerprint() }) {
			f.Signatures = append(f.Signatures, s)
		}
	}
}

func (f *Facts) status() string {
	switch {
	case f.Distilled != nil:
		return StatusSettled
	case f.Flaky:
		return StatusFlaky
	case f.Recurring:
		return StatusRecurring
	}
	return StatusSeen
}

// WithFingerprint is the key of the failures that answer to a fingerprint.
func WithFingerprint(fingerprint string) item.Key {
	return item.Key{Kind: "fingerprint", Value: fingerprint}
}

// Recurring is the key of the failures that are patterns.
func Recurring() item.Key { return item.Key{Kind: "recurring"} }

// Near returns the keys of the failures that share a place or a class with s.
func Near(s Signature) []item.Key {
	keys := []item.Key{{Kind: "class", Value: event.Digest(s.Class)}}
	if s.Module != "" || s.Operation != "" {
		keys = append(keys, item.Key{Kind: "site", Value: event.Digest(s.Module, s.Operation)})
	}
	return keys
}

func list(it item.Item) item.Listing {
	l, f := record.List(it), FactsOf(it)
	l.Rank = record.Rank(Urgency(it), Worth(it))
	for _, s := range f.Signatures {
		l.Keys = append(append(l.Keys, WithFingerprint(s.Fingerprint())), Near(s)...)
		if s.Excerpt != "" { // otherwise the fields say it all
			text.Count(l.Terms, s.Class+" "+s.Module+" "+s.Operation, 1)
		}
	}
	if f.Recurring {
		l.Keys = append(l.Keys, Recurring())
	}
	return l
}

// Urgency is record.Urgency for any record: a pattern that awaits a decision comes before other failures.
func Urgency(it item.Item) int {
	if it.Status == StatusRecurring {
		return 1
	}
	return record.Urgency(it)
}

// Worth is record.Worth for any record: a failure's cost is paid again at each occurrence.
func Worth(it item.Item) int {
	const enough = 8 // occurrences
	worth := record.Worth(it)
	if f := FactsOf(it); f != nil && f.Recurring {
		worth *= min(len(f.Occurrences), enough)
	}
	return worth
}
