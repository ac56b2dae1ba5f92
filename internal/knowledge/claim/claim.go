// Package claim takes statements apart into subject and predicate, and finds
// those that say the same, support one another, or cannot both be true. It is pure.
package claim

// Claim is one assertion of a statement.
type Claim struct {
	Subject   string `json:"subject"`
	Predicate string `json:"predicate"`
	Strength  string `json:"strength" jsonschema:"definite, likely, possible or speculative"`
	// Scope is the condition or setting in which it holds, or "" for always.
	Scope       string `json:"scope,omitempty"`
	Fingerprint string `json:"fingerprint"`
}

// Statement is an atom, or a recorded decision or requirement, that is in force.
type Statement struct {
	Kind string // an atom's kind
	Text string
	// Source is its document, and Under the headings above it there. A record has neither.
	Source string
	Under  []string
}

// Relation says how two statements bear on one another.
type Relation string

// The relations.
const (
	Duplicate Relation = "duplicate" // the same in other words, with every number and negation alike
	Support   Relation = "support"
	Conflict  Relation = "conflict"
)

// Pair is two statements, by their places in a list, with A before B.
type Pair struct {
	A, B     int
	Relation Relation
	// The rest describes a conflict.
	// Certain says that the two have the same subject and scope, and differ in one value alone. Any other conflict needs a judge.
	Certain     bool
	Severity    string // low, medium or high
	Confidence  float64
	Reasons     []string // codes, such as negation, quantity or exclusive_choice
	Explanation string   // such as "30 seconds against 2 minutes"
}
