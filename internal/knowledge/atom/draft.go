package atom

import (
	"slices"

	"annals/internal/knowledge/source"
)

// Kind says what sort of statement an atom is.
type Kind string

// The kinds.
const (
	Claim        Kind = "claim"
	Decision     Kind = "decision"
	Requirement  Kind = "requirement"
	Risk         Kind = "risk"
	Unknown      Kind = "unknown" // an open question
	Entity       Kind = "entity"  // what a system, service, team or integration is
	ActionItem   Kind = "action_item"
	DomainSignal Kind = "domain_signal" // what the project is for, and for whom
)

// Kinds lists the kinds.
func Kinds() []Kind {
	return []Kind{Claim, Decision, Requirement, Risk, Unknown, Entity, ActionItem, DomainSignal}
}

// The statuses. A document can give the first four; the rest come from reviews, or are worked out when an atom is read.
const (
	Active     = "active"
	Proposed   = "proposed"
	Rejected   = "rejected"
	Superseded = "superseded"
	Stale      = "stale"
	Merged     = "merged"
	Obsolete   = "obsolete"
	Dismissed  = "dismissed"
)

// The tags that say what part an atom plays.
const (
	TagConvention = "convention" // how to work on the project
	TagFeature    = "feature"    // it describes a feature, or belongs to the one that its domain names
	TagPrinciple  = "principle"
	TagScenario   = "scenario" // an example of a requirement, from its condition to its outcome
)

// Has reports whether the statement has a tag.
func (s Statement) Has(tag string) bool { return slices.Contains(s.Tags, tag) }

// Statement is what an atom says.
type Statement struct {
	Kind Kind `json:"kind"`
	// Body can be understood with no document at hand.
	Body     string `json:"body"`
	Polarity string `json:"polarity,omitempty" jsonschema:"positive, or negative for a risk, a prohibition or a non-goal"`
	Severity string `json:"severity,omitempty" jsonschema:"of a risk: low, medium, high or critical"`
	Impact   string `json:"impact,omitempty" jsonschema:"of a risk: what would follow"`
	// Domain is the area that it is about, such as its section's or its document's subject.
	Domain   string    `json:"domain,omitempty"`
	Tags     []string  `json:"tags,omitempty"`
	Entities []Mention `json:"entities,omitempty"`
	// Keywords lead to it from documents that say the same in other words. They are no part of its fingerprint.
	Keywords []string `json:"keywords,omitempty" jsonschema:"other words for its subject, which its reader gave"`
}

// Mention is a system, service, team or integration that a statement names.
type Mention struct {
	Name        string   `json:"name"`
	Aliases     []string `json:"aliases,omitempty"`
	ExternalIDs []string `json:"external_ids,omitempty" jsonschema:"such as a package URL"`
	DependsOn   []string `json:"depends_on,omitempty" jsonschema:"the names of other entities"`
}

// Draft is an atom as an extractor offers it, before reflection.
type Draft struct {
	Statement
	// Title is a few words to list it by. If it is empty, the start of the body is used.
	Title      string
	Confidence float64
	Quote      source.Quote
	// Indirect says that the quote only implies the body.
	Indirect bool
	// Reworded says that the body is in a model's words, which may have turned the quote's sense.
	Reworded bool

	// Status is Active, Proposed, Rejected or Superseded, and "" is Active. StatusQuote is where
	// the document gives it, if not in Quote: the atom goes stale when that changes too.
	Status      string
	StatusQuote source.Quote
	// Main marks the decision that a decision record is about. The record's other atoms are derived from it.
	Main bool
	// Relations are a main decision's, to other decision records.
	Relations []Relation
}

// Relation is what a decision record says of another.
type Relation struct {
	// Type is Supersedes or Amends. Inverse says that the other record does that to this one.
	Type    string `json:"type"`
	Inverse bool   `json:"inverse,omitempty"`
	// Path is the other record's, from the same root as the document's own. Without one, Number finds it in the same folder.
	Path   string `json:"path,omitempty"`
	Number int    `json:"number,omitempty"`
}

// The types of link between atoms.
const (
	Supports    = "supports"
	Contradicts = "contradicts"
	Duplicates  = "duplicates"
	Supersedes  = "supersedes"
	Amends      = "amends" // it supersedes a part
	DerivedFrom = "derived_from"
	// These two are the other ends of Supersedes and Amends.
	SupersededBy = "superseded_by"
	AmendedBy    = "amended_by"
)
