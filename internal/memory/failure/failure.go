// Package failure is the record of a thing that broke: how it is fingerprinted,
// how its sightings add up to a pattern, and when another failure resembles it.
package failure

import (
	"strings"
	"time"

	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/testrun"
	"annals/internal/text"
)

// Threshold is the number of occurrences at which an incident becomes a pattern.
const Threshold = 2

// SignatureVersion is the version of the normalising that new signatures have been through.
const SignatureVersion = 2

// Signature is the inputs of a fingerprint. They are stored with it, so that a
// better fingerprint can one day be derived and added beside it.
type Signature struct {
	Version   int    `json:"version"`
	Class     string `json:"error_class"`
	Module    string `json:"module"`
	Operation string `json:"operation"`
	Excerpt   string `json:"excerpt,omitempty"`
}

// Fingerprint is the same for every sighting of one failure, in any clone.
func (s Signature) Fingerprint() string {
	return event.Digest("failure/1", s.Class, s.Module, s.Operation)
}

func (s Signature) failure() testrun.Failure {
	return testrun.Failure{Class: s.Class, Module: s.Module, Operation: s.Operation, Excerpt: s.Excerpt}
}

// Cause returns what the failure shows the machine to lack, if anything.
func (s Signature) Cause() testrun.Cause { return testrun.CauseOf(s.failure()) }

// IsVague reports whether s holds nothing that is particular to one failure. It then matches none.
func (s Signature) IsVague() bool { return testrun.IsVague(s.failure()) }

// Coarse returns s as version 1 would have had it.
func (s Signature) Coarse() Signature {
	s.Class = testrun.Coarsen(s.Class)
	return s
}

// Headline names the failure on one line.
func (s Signature) Headline() string {
	return text.Line(strings.TrimPrefix(strings.TrimSpace(s.Module+" "+s.Operation)+": "+s.Class, ": "), 160)
}

// SignatureOf returns the signature of a failure found in a tool's output.
func SignatureOf(f testrun.Failure) Signature {
	return Signature{SignatureVersion, f.Class, f.Module, f.Operation, f.Excerpt}
}

// Described returns the signature of a failure that was written down without
// its output: the normalised symptom stands for the class.
func Described(c item.Content) Signature {
	symptom := c.Fields[symptomField]
	if symptom == item.Unknown {
		symptom = c.Title
	}
	return Signature{Version: SignatureVersion, Class: testrun.Normalize(symptom), Module: c.Fields["module"], Operation: c.Fields["operation"]}
}

const symptomField = "symptom"

// Sources of occurrences that Annals itself writes. Any other may be given.
const (
	SourceSelfReport = "self-report"
	SourceRun        = "run"
	SourceImport     = "import"
	SourceFinish     = "finish" // the gate ran the command, so the failure went no further
)

// Occurrence is one time that a failure happened.
type Occurrence struct {
	Date     string    `json:"date"`
	Source   string    `json:"source"`
	Note     string    `json:"note"`
	Checkout string    `json:"checkout,omitempty" jsonschema:"the checkout that reported it"`
	Key      string    `json:"key" jsonschema:"occurrences with one key count once"`
	Excerpt  string    `json:"excerpt,omitempty"`
	At       time.Time `json:"at,omitzero" jsonschema:"the latest that it can have happened, if it was noticed only afterwards"`
}

// Precedes reports whether o is known to have happened no later than t.
func (o Occurrence) Precedes(t time.Time) bool {
	if o.At.IsZero() {
		return o.Date < t.Format(time.DateOnly)
	}
	return !o.At.After(t)
}

// Keyed returns o with a key, which unless it has one is the digest of the whole entry.
func (o Occurrence) Keyed() Occurrence {
	if o.Key == "" {
		o.Key = event.Digest(o.Date, o.Source, o.Note, o.Checkout)
	}
	return o
}

// The operations on a failure.
const (
	OpAdded     event.Op = "failure.added"
	OpSeen      event.Op = "failure.seen"
	OpFlaked    event.Op = "failure.flaked"
	OpSplit     event.Op = "failure.split"
	OpDistilled event.Op = "failure.distilled"
	OpGuarded   event.Op = "failure.guarded"
)

// Added is the body of OpAdded. A failure may be added many times; each is an occurrence.
type Added struct {
	item.Content
	Signatures  []Signature  `json:"signatures"`
	Occurrences []Occurrence `json:"occurrences"`
	// Report is the digest of what was handed in, by which a retry is told from a new report.
	Report string `json:"report,omitempty"`
	// Discriminator is set on a failure that was split from another with the same fingerprint.
	Discriminator []string `json:"discriminator,omitempty"`
}

// Check refuses a malformed failure.
func (a *Added) Check() error { return record.Check(a.Content) }

// Flaked is the body of OpFlaked: the failure came and went on the same content.
type Flaked struct {
	Note string `json:"note,omitempty"`
}

// Split is the body of OpSplit: one occurrence was another failure.
type Split struct {
	Occurrence string       `json:"occurrence"` // its key
	Into       event.ItemID `json:"into"`
}

// What a failure may become.
const (
	AsRule    = "rule"
	AsSkill   = "skill"
	AsNeither = "neither"
)

// LinkSettles is the type of link from a decision to the failure that it answers for.
const LinkSettles = "settles"

// Guarded is the body of OpGuarded: a rule against the failure was proven or, with none, retired.
type Guarded struct {
	Rule event.ItemID `json:"rule,omitempty"`
	// Known holds the keys of the occurrences that there were by then.
	Known []string `json:"known,omitempty"`
	// FailsAt is the commit that the rule's check failed at, if it was proven on one.
	FailsAt string `json:"fails_at,omitempty"`
}

// Distilled is the body of OpDistilled: what was decided about a pattern.
type Distilled struct {
	As       string `json:"as" jsonschema:"rule, skill or neither"`
	Why      string `json:"why"`
	Decision string `json:"decision,omitempty" jsonschema:"the rule, or the record of the decision"`
}
