package failure

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"annals/internal/memory/lesson"
	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/testrun"
	"annals/internal/text"
)

// The statuses of a failure.
const (
	StatusSeen      = "seen"      // an incident
	StatusRecurring = "recurring" // a pattern, about which nothing has been decided
	StatusSettled   = "settled"   // it became a rule, a skill or neither
	StatusBreached  = "breached"  // it came back after its rule was proven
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
	Rule          event.ItemID `json:"rule,omitempty" jsonschema:"the rule that was proven against it"`
	Breaches      []Occurrence `json:"rule_did_not_hold,omitempty" jsonschema:"the occurrences since then, other than those that finish caught"`

	// Cleared holds the times that a learnt failure did not happen, and Streak counts its occurrences since its command last worked.
	Cleared []Cleared `json:"cleared,omitempty" jsonschema:"for one that was learnt from sessions, the times that it did not happen"`
	Streak  int       `json:"-"`
	unsaved bool      // the ledger lacks some of what was learnt

	Reports []string `json:"-"` // see Added.Report
	// Told holds what each report said, in order. The first one's values are in force, unless they were amended.
	Told []item.Content `json:"-"`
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
			item.OpOf[Cleared](OpCleared, item.Sights),
			item.OpOf[Split](OpSplit, item.Changes),
			item.OpOf[Distilled](OpDistilled, item.Changes),
			item.OpOf[Guarded](OpGuarded, item.Changes),
		},
		Fold:      fold,
		List:      list,
		FirstSeen: []string{symptomField},
	}
}

func fold(it *item.Item, steps []item.Step) {
	f := &Facts{Fingerprint: string(it.ID), Sources: []string{}, Occurrences: []Occurrence{}, Signatures: []Signature{}}
	var sightings []Occurrence
	var watch guard
	var parted []*Added
	split := splitKeys(steps)
	counted := map[string]bool{}
	for _, step := range steps {
		switch body := step.Body.(type) {
		case *Added:
			sightings = append(sightings, body.Occurrences...)
			f.Reports = append(f.Reports, body.Report)
			switch {
			case step.Place == item.Unmerged && it.Place != item.Unmerged:
			case len(body.Occurrences) == 1 && split[body.Occurrences[0].Key]:
				parted = append(parted, body)
			default:
				f.learn(body)
			}
		case *Occurrence:
			sightings = append(sightings, *body)
		case *Flaked:
			f.Flaky = true
		case *Distilled:
			f.Distilled = body
			if body.Decision != string(f.Rule) {
				f.Rule, watch = "", guard{}
			}
		case *Guarded:
			f.Rule, watch = body.Rule, guard{body, step.Time, len(sightings)}
		}
	}
	if len(f.Signatures) == 0 && len(parted) > 0 { // Only sightings are left, and they were of these.
		f.learn(&Added{Signatures: parted[0].Signatures, Discriminator: parted[0].Discriminator})
	}
	f.Breaches = watch.breaches(sightings, split)
	slices.SortStableFunc(sightings, func(a, b Occurrence) int { return cmp.Compare(a.Date, b.Date) })
	for _, o := range sightings {
		if split[o.Key] {
			continue
		}
		if !counted[o.Key] { // another source's word on the same incident adds only its source
			f.Occurrences = append(f.Occurrences, o)
			counted[o.Key] = true
		}
		if !slices.Contains(f.Sources, o.Source) {
			f.Sources = append(f.Sources, o.Source)
		}
	}
	f.Recurring = len(f.Occurrences) >= Threshold && !f.Flaky
	it.Detail, it.Status = f, f.status()
	if IsLearnt(*it) {
		foldLearnt(it, f, steps)
	}
}

// splitKeys returns the keys of the occurrences that were split off.
func splitKeys(steps []item.Step) map[string]bool {
	keys := map[string]bool{}
	for _, step := range steps {
		if body, ok := step.Body.(*Split); ok {
			keys[body.Occurrence] = true
		}
	}
	return keys
}

// guard is the last proof of a rule against a failure.
type guard struct {
	*Guarded
	at     time.Time
	before int // how many sightings came before it
}

// breaches returns the sightings that the rule should have prevented, other than those with a key in except.
func (g guard) breaches(sightings []Occurrence, except map[string]bool) (breaches []Occurrence) {
	if g.Guarded == nil || g.Rule == "" {
		return nil
	}
	for i := g.before; i < len(sightings); i++ {
		o := sightings[i]
		first := slices.IndexFunc(sightings, func(other Occurrence) bool { return other.Key == o.Key }) == i
		if first && o.Source != SourceFinish && !o.Precedes(g.at) && !except[o.Key] && !slices.Contains(g.Known, o.Key) {
			breaches = append(breaches, o)
		}
	}
	return breaches
}

func (f *Facts) learn(a *Added) {
	if a.Title != "" {
		f.Told = append(f.Told, a.Content)
	}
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
	case len(f.Breaches) > 0 && !f.Flaky:
		return StatusBreached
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

// Undecided is the key of the failures that await "rule, skill or neither?": patterns, and those whose rule did not hold.
func Undecided() item.Key { return item.Key{Kind: "undecided"} }

// Near returns the keys of the failures and candidates that share a class, a place, a test's name or a cause with s.
func Near(s Signature) []item.Key {
	keys := []item.Key{{Kind: "class", Value: event.Digest(s.Class)}}
	if s.Module != "" || s.Operation != "" {
		keys = append(keys, item.Key{Kind: "site", Value: event.Digest(s.Module, s.Operation)})
	}
	if testrun.IsTestName(s.Operation) {
		keys = append(keys, item.Key{Kind: "failed test", Value: event.Digest(leafOf(s.Operation))})
	}
	if cause := s.Cause(); cause.Kind != "" {
		keys = append(keys, item.Key{Kind: "cause", Value: event.Digest(cause.String())})
	}
	return keys
}

func list(it item.Item) item.Listing {
	l, f := record.List(it), FactsOf(it)
	if IsLearnt(it) {
		return listLearnt(it, f, l)
	}
	l.Rank = record.Rank(Urgency(it), Worth(it))
	for _, s := range f.Signatures {
		l.Keys = append(l.Keys, WithFingerprint(s.Fingerprint()))
		l.Keys = append(l.Keys, Near(s.composed())...)
		if composed := s.composed(); composed != s {
			l.Keys = append(l.Keys, WithFingerprint(composed.Fingerprint()))
		}
		if s.Excerpt != "" { // otherwise the fields say it all
			text.Count(l.Terms, s.Class+" "+s.Module+" "+s.Operation, 1)
		}
	}
	for _, later := range f.Told[min(1, len(f.Told)):] { // What they said is not in force, but is there to be found.
		for _, said := range []string{later.Title, later.Fields["root_cause"], later.Fields["fix"]} {
			if said != item.Unknown {
				countNew(l.Terms, said)
			}
		}
	}
	if f.Recurring {
		l.Keys = append(l.Keys, Recurring())
	}
	if lesson.Is(it) {
		l.Keys = append(l.Keys, lesson.Of(it, len(f.Occurrences)).Keys()...)
	}
	if Urgency(it) > 0 {
		l.Keys = append(l.Keys, Undecided())
	}
	return l
}

// countNew adds the terms of s that are not counted yet, so that saying a thing again gives it no more weight.
func countNew(terms map[string]int, s string) {
	for term := range text.Terms(s) {
		terms[term] = max(terms[term], 1)
	}
}

// Urgency is record.Urgency for any record: a pattern that awaits a decision comes before other failures.
func Urgency(it item.Item) int {
	if it.Status == StatusRecurring || it.Status == StatusBreached {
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

// Question returns what is to be asked of a failure, or "".
func Question(it item.Item) string {
	switch it.Status {
	case StatusRecurring:
		return fmt.Sprintf("Rule, skill or neither? `annals distil %.8s --as … --why …` records the answer.", it.ID)
	case StatusBreached:
		return fmt.Sprintf("Its rule %.8s did not hold: it has come back since the rule was proven.", FactsOf(it).Rule)
	}
	return ""
}
