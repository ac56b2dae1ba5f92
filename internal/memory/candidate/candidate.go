// Package candidate is what Annals has noticed and nobody has confirmed, such
// as the edits after which a failure went away. A candidate stays in the local
// store until someone accepts it as a record.
package candidate

import (
	"slices"

	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Type is the type of a candidate's item.
const Type = "candidate"

// The statuses of a candidate.
const (
	StatusOpen      = "open"
	StatusAccepted  = "accepted"
	StatusDismissed = "dismissed"
	// StatusShelved: a scan no longer asks about it, since it has grown old, gained a record or left the history.
	// Edits from an old session that was imported are shelved too.
	StatusShelved = "shelved"
)

// The fields of a candidate.
const (
	FieldKind    = "kind" // "fix", or the kind of a scan's signal
	FieldOutput  = "output"
	FieldEdits   = "edits"
	FieldPassing = "passing_run"
	FieldSession = "session"
	FieldSource  = "source" // "git" or "ci", if a scan found it
	FieldCommit  = "commit"
	FieldReverts = "reverts"
)

// The operations on a candidate.
const (
	OpNoticed event.Op = "candidate.noticed"
	OpSeen    event.Op = "candidate.seen"
	OpClosed  event.Op = "candidate.closed"
	OpShelved event.Op = "candidate.shelved"
)

// Noticed is the body of OpNoticed.
type Noticed struct {
	item.Content
	Signatures []failure.Signature `json:"signatures"`
	Occurrence failure.Occurrence  `json:"occurrence"`
}

// Closed is the body of OpClosed: the candidate became a record, or was dismissed for a reason.
type Closed struct {
	Record event.ItemID `json:"record,omitempty"`
	Why    string       `json:"why,omitempty"`
}

// Shelved is the body of OpShelved: the candidate is put aside, or brought back.
type Shelved struct {
	Shelved bool `json:"shelved"`
}

// Facts is what a candidate has beyond an item.
type Facts struct {
	Signatures  []failure.Signature
	Occurrences []failure.Occurrence
}

// FactsOf returns an item's facts, or nil if it is no candidate.
func FactsOf(it item.Item) *Facts {
	facts, _ := it.Detail.(*Facts)
	return facts
}

// OffersEdits reports whether an item is an unanswered candidate with edits after which its failures went away.
func OffersEdits(it item.Item) bool {
	unanswered := it.Status == StatusOpen || it.Status == StatusShelved
	return FactsOf(it) != nil && unanswered && it.Fields[FieldSource] == ""
}

// IsNews reports whether a sighting of one of the candidate's failures is to be
// counted. Its first failure stands for them all, so that one run counts once.
func (f *Facts) IsNews(fingerprint, key string) bool {
	return len(f.Signatures) > 0 && f.Signatures[0].Fingerprint() == fingerprint && !f.counts(key)
}

func (f *Facts) counts(key string) bool {
	return slices.ContainsFunc(f.Occurrences, func(o failure.Occurrence) bool { return o.Key == key })
}

// WithFingerprint is the key of the candidates, open or closed, about a failure.
func WithFingerprint(fingerprint string) item.Key {
	return item.Key{Kind: "candidate", Value: fingerprint}
}

// FromSession is the key of the candidates that quote a session.
func FromSession(id string) item.Key { return item.Key{Kind: "candidate from", Value: id} }

// Scanned is the key of the candidates, open or not, that a scan found.
func Scanned() item.Key { return item.Key{Kind: "candidate scanned"} }

// Part folds and lists candidates.
func Part() item.Part {
	noticed := item.OpOf[Noticed](OpNoticed, item.Creates)
	noticed.Private = true
	return item.Part{
		Ops: []item.Op{
			noticed, item.OpOf[failure.Occurrence](OpSeen, item.Sights),
			item.OpOf[Closed](OpClosed, item.Changes), item.OpOf[Shelved](OpShelved, item.Changes),
		},
		Fold: fold,
		List: list,
	}
}

func fold(it *item.Item, steps []item.Step) {
	facts := &Facts{}
	it.Status, it.Detail = StatusOpen, facts
	count := func(o failure.Occurrence) {
		if !facts.counts(o.Key) {
			facts.Occurrences = append(facts.Occurrences, o)
		}
	}
	for _, step := range steps {
		switch body := step.Body.(type) {
		case *Noticed:
			facts.Signatures = body.Signatures
			count(body.Occurrence)
		case *failure.Occurrence:
			count(*body)
			if OffersEdits(*it) {
				it.Status = StatusOpen // its failure has come back
			}
		case *Shelved:
			if body.Shelved && it.Status == StatusOpen {
				it.Status = StatusShelved
			} else if !body.Shelved && it.Status == StatusShelved {
				it.Status = StatusOpen
			}
		case *Closed:
			it.Status = StatusDismissed
			if body.Record != "" {
				it.Status = StatusAccepted
				it.Links = append(it.Links, item.Link{Type: "became", To: body.Record})
			}
		}
	}
}

func list(it item.Item) item.Listing {
	var l item.Listing
	if it.Status == StatusOpen { // a closed one is not worth finding by its words
		l = record.List(it)
	}
	if it.Fields[FieldSource] != "" { // it has no edits to offer when its failure is seen
		l.Keys = append(l.Keys, Scanned())
		return l
	}
	l.Keys = append(l.Keys, FromSession(it.Fields[FieldSession]))
	for _, s := range FactsOf(it).Signatures {
		l.Keys = append(l.Keys, WithFingerprint(s.Fingerprint()))
		if OffersEdits(it) {
			l.Keys = append(l.Keys, failure.Near(s)...)
		}
	}
	return l
}
