package scan

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"annals/internal/memory/failure"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Record is what matching needs to know of a failure.
type Record struct {
	id       event.ItemID
	names    []string // the ids by which a message may cite it
	paths    []string
	named    []string             // the commits that it gives as a mend or a sighting
	blamed   []string             // the commits that it gives as the cause
	reports  []report             // one for each occurrence that was ever written, oldest first
	provenOn map[string]time.Time // when a rule was proven to fail at a commit, by its short id
	written  map[string]bool
	sources  map[string]bool

	headline, prose string
	words           func() vocabulary
}

// A report is an occurrence, and the event that told of it.
type report struct {
	failure.Occurrence
	event  string // its short id
	commit string // what was checked out
	time   time.Time
}

func (r report) date() time.Time {
	date, _ := time.Parse(time.DateOnly, r.Date) // an unknown date is long ago
	return date
}

// RecordOf reads a failure's history. It returns nil for any other item, and for one that was removed.
func RecordOf(h item.History) *Record {
	it, facts := h.Item, failure.FactsOf(h.Item)
	if facts == nil || it.Removed() {
		return nil
	}
	r := &Record{
		id: it.ID, names: append([]string{string(it.ID), facts.Fingerprint}, it.Aliases...), paths: it.Paths,
		provenOn: map[string]time.Time{}, written: map[string]bool{}, sources: map[string]bool{}, headline: it.Title,
	}
	r.words = sync.OnceValue(r.vocabulary)
	for name, value := range it.Fields {
		switch {
		case value == item.Unknown || name == "module" || name == "operation":
			continue
		case name == "symptom":
			r.headline += "\n" + text.Cut(value, maxProse)
		case name == "root_cause" || name == "fix":
			r.prose += "\n" + text.Cut(value, maxProse)
		}
		if name == "symptom" || name == "trigger" || name == "root_cause" {
			r.blamed = append(r.blamed, hexWords(value)...)
		} else {
			r.named = append(r.named, hexWords(value)...)
		}
	}
	for _, step := range h.Steps {
		switch body := step.Body.(type) {
		case *failure.Added:
			r.note(step.Event, body.Occurrences...)
		case *failure.Occurrence:
			r.note(step.Event, *body)
		case *failure.Guarded:
			r.provenOn[short(body.FailsAt)] = step.Time
		}
	}
	return r
}

// note adds the occurrences of one event. One that was split off stays, so that it is not counted anew.
func (r *Record) note(e event.Event, occurrences ...failure.Occurrence) {
	r.written[e.Key] = true
	for _, o := range occurrences {
		r.sources[o.Source] = true
		if r.counts(o.Key) {
			continue
		}
		r.reports = append(r.reports, report{o, short(string(e.ID)), e.Commit, e.Time})
		if o.Checkout != "" && o.Source != failure.SourceRun { // a person's note, and not a tool's
			r.named = append(r.named, hexWords(o.Note)...)
		}
	}
}

func (r *Record) counts(key string) bool {
	return slices.ContainsFunc(r.reports, func(rep report) bool { return rep.Key == key })
}

// maxProse is how many bytes of a field are compared. A long one holds any word sooner or later.
const maxProse = 400

// vocabulary is the telling terms of a record.
type vocabulary struct {
	headline text.Set // of its title and symptom
	all      text.Set
	places   text.Set // of its paths, which every commit to them is apt to use
}

func (r *Record) vocabulary() vocabulary {
	v := vocabulary{headline: telling(r.headline), all: telling(r.headline + r.prose), places: text.Set{}}
	for _, p := range r.paths {
		maps.Copy(v.places, text.SetOf(strings.TrimSuffix(p, path.Ext(p))))
	}
	return v
}

// stock holds the terms that any fix may use.
var stock = sync.OnceValue(func() text.Set {
	return text.SetOf(`fix fixed fixes bugfix hotfix bug revert resolve correct correctly properly handle avoid prevent ensure make sure use add remove
		again still another more also really actually now only no not don doesn t s when after before instead
		error failure fail issue problem wrong broken incorrect bad regression case code test work should some minor small`)
})

func telling(s string) text.Set {
	set := text.SetOf(s)
	maps.DeleteFunc(set, func(term string, _ bool) bool { return stock()[term] || strings.Trim(term, "0123456789.") == "" })
	return set
}

// likeness returns how many of a subject's terms the record shares, and
// whether that is enough to take the two for one failure.
func (r *Record) likeness(subject text.Set) (shared int, alike bool) {
	v := r.words()
	own, inHeadline := 0, 0
	for term := range subject {
		if v.places[term] {
			continue
		}
		own++
		if v.all[term] {
			shared++
		}
		if v.headline[term] {
			inHeadline++
		}
	}
	sharesMuch := shared >= 2 && 5*shared >= 2*own // two terms, and two fifths of its own
	enough := inHeadline == own || sharesMuch
	return shared, inHeadline > 0 && enough
}
