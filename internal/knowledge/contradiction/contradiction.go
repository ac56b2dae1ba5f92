// Package contradiction is two statements that cannot both be true, and what a person made of them.
package contradiction

import (
	"slices"

	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Type is the type of a contradiction's item.
const Type = "contradiction"

// The statuses. One that is open while a side is no longer in force reads as obsolete.
const (
	Open          = "open"
	Investigating = "investigating"
	Resolved      = "resolved"
	Dismissed     = "dismissed"
)

// AwaitsReview reports whether a contradiction with some status is still to be resolved or dismissed.
func AwaitsReview(status string) bool { return status == Open || status == Investigating }

// The ways to resolve one.
const (
	KeepA    = "keep_a"
	KeepB    = "keep_b"
	KeepBoth = "keep_both"
	Merge    = "merge"
)

// The operations on a contradiction.
const (
	OpFound    event.Op = "contradiction.found"
	OpReviewed event.Op = "contradiction.reviewed"
)

// Assessment is a suggestion for the person who decides.
type Assessment struct {
	Decision    string   `json:"decision" jsonschema:"keep_a, keep_b, keep_both or merge"`
	Confidence  float64  `json:"confidence"`
	ReasonCodes []string `json:"reason_codes"`
}

// Finding is what was found.
type Finding struct {
	A           event.ItemID `json:"a"`
	B           event.ItemID `json:"b"`
	Severity    string       `json:"severity" jsonschema:"low, medium or high"`
	Explanation string       `json:"explanation,omitempty" jsonschema:"worked out when it is read"`
	Assessment  Assessment   `json:"assessment"`
}

// Found is the body of OpFound.
type Found struct {
	item.Content
	Finding
	// Compared holds a digest of what each side said.
	Compared  []string     `json:"compared"`
	Ingestion event.ItemID `json:"ingestion,omitempty"`
}

// State is what a review can change.
type State struct {
	Status     string `json:"status"`
	Resolution string `json:"resolution,omitempty"`
}

// Reviewed is the body of OpReviewed.
type Reviewed struct {
	Action    string       `json:"action"`
	Why       string       `json:"why,omitempty"`
	Before    State        `json:"before"`
	After     State        `json:"after"`
	Ingestion event.ItemID `json:"ingestion,omitempty"`
}

// Facts is what a contradiction has beyond an item.
type Facts struct {
	Finding
	Resolution string `json:"resolution,omitempty"`
	Rationale  string `json:"rationale,omitempty"`
	// Sides is filled in when it is read.
	Sides []Side `json:"sides" jsonschema:"a and b as they now stand"`

	Compared  []string     `json:"-"`
	Ingestion event.ItemID `json:"-"`
}

// Side is one of the two statements.
type Side struct {
	ID     event.ItemID `json:"id"`
	Kind   string       `json:"kind"`
	Status string       `json:"status"`
	Text   string       `json:"text"`
	Path   string       `json:"path,omitempty" jsonschema:"absent for a record"`
	Line   int          `json:"line,omitempty"`
}

// FactsOf returns an item's facts, or nil if it is no contradiction.
func FactsOf(it item.Item) *Facts {
	facts, _ := it.Detail.(*Facts)
	return facts
}

// IDOf returns the id of the contradiction between two items, in either order.
func IDOf(a, b event.ItemID) event.ItemID {
	return event.ItemID(event.Digest("contradiction/1", string(min(a, b)), string(max(a, b))))
}

// Urgency ranks a contradiction by its severity, and then by how sure its assessment is.
func (f Finding) Urgency() int {
	return 1000*slices.Index([]string{"", "low", "medium", "high"}, f.Severity) + int(100*f.Assessment.Confidence)
}

// Part folds and lists contradictions.
func Part() item.Part {
	return item.Part{
		Ops: []item.Op{item.DerivedOp[Found](OpFound, item.Creates), item.OpOf[Reviewed](OpReviewed, item.Changes)},
		Fold: func(it *item.Item, steps []item.Step) {
			f := &Facts{Sides: []Side{}}
			it.Status, it.Detail = Open, f
			for _, step := range steps {
				switch body := step.Body.(type) {
				case *Found:
					f.Finding, f.Compared, f.Ingestion = body.Finding, body.Compared, body.Ingestion
				case *Reviewed:
					it.Status = body.After.Status
					f.Resolution, f.Rationale = body.After.Resolution, body.Why
				}
			}
		},
		List: func(it item.Item) item.Listing {
			return item.Listing{Rank: FactsOf(it).Urgency()}
		},
	}
}

// Other returns the side that is not the one given.
func (f Finding) Other(side event.ItemID) event.ItemID {
	if side == f.A {
		return f.B
	}
	return f.A
}
