// Package regress compares a candidate prompt or rule set with the one in use, case
// by case, so that a change to how documents are read is never promoted on hope.
package regress

import (
	"context"
	"fmt"
	"math"
	"slices"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/source"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Type is the type of a run's item.
const Type = "regression"

// The statuses of a run.
const (
	Passed   = "passed" // the candidate is no worse in any case
	Failed   = "failed"
	Promoted = "promoted"
)

// The operations on a run.
const (
	OpRun      event.Op = "regression.run"
	OpPromoted event.Op = "regression.promoted"
)

// Score is how one version did on one case.
type Score struct {
	Pass      bool    `json:"pass" jsonschema:"it found all that is expected, and nothing wrong"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
}

// Result is one case under one extractor.
type Result struct {
	Name      string `json:"name"`
	Extractor string `json:"extractor"`
	Current   Score  `json:"current"`
	Candidate Score  `json:"candidate"`
	Worse     bool   `json:"worse"`
	// Lost and Wrong hold the quotes by which the candidate is worse.
	Lost  []string `json:"lost,omitempty"`
	Wrong []string `json:"wrong,omitempty"`
}

// Versions names a prompt and a rule set.
type Versions struct {
	Prompt string `json:"prompt"`
	Rules  string `json:"rules"`
}

// VersionsOf names a tuning.
func VersionsOf(t extract.Tuning) Versions { return Versions{t.PromptVersion(), t.Rules.Version()} }

// Facts is what a run has beyond an item.
type Facts struct {
	Current   Versions       `json:"current"`
	Candidate Versions       `json:"candidate"`
	Tuning    extract.Tuning `json:"tuning" jsonschema:"the candidate itself"`
	Cases     []Result       `json:"cases"`
	// Fixtures is a digest of the cases that it was run on.
	Fixtures string `json:"fixtures"`
}

// NoWorse reports whether the candidate did at least as well in every case.
func (f Facts) NoWorse() bool {
	return !slices.ContainsFunc(f.Cases, func(r Result) bool { return r.Worse })
}

// Run is the body of OpRun.
type Run struct {
	item.Content
	Facts
}

// Promotion is the body of OpPromoted.
type Promotion struct {
	Replaces Versions `json:"replaces"`
}

// FactsOf returns an item's facts, or nil if it is no run.
func FactsOf(it item.Item) *Facts {
	facts, _ := it.Detail.(*Facts)
	return facts
}

// Part folds and lists runs.
func Part() item.Part {
	return item.Part{
		Ops: []item.Op{item.DerivedOp[Run](OpRun, item.Creates), item.OpOf[Promotion](OpPromoted, item.Changes)},
		Fold: func(it *item.Item, steps []item.Step) {
			for _, step := range steps {
				switch body := step.Body.(type) {
				case *Run:
					it.Detail, it.Status = &body.Facts, Failed
					if body.NoWorse() {
						it.Status = Passed
					}
				case *Promotion:
					it.Status, it.UpdatedAt = Promoted, step.Time
				}
			}
		},
		List: func(item.Item) item.Listing { return item.Listing{} },
	}
}

// Compare runs two versions of one extractor on a case, through the same hygiene and reflection as an ingestion.
func Compare(ctx context.Context, c Case, extractor string, current, candidate extract.Extractor, redact func(string) string) (r Result, err error) {
	r = Result{Name: c.Name, Extractor: extractor}
	d, err := source.Read(c.Path, []byte(c.Text), redact)
	if err != nil {
		return r, problem.Invalid("invalid_case", "the case %q cannot be read: %w", c.Name, err).
			WithHint("give it a path with a document's ending, such as spec.md")
	}
	was, err := c.try(ctx, d, current)
	now := was
	if err == nil && candidate.Version() != current.Version() {
		now, err = c.try(ctx, d, candidate)
	}
	beyond := func(all, known []string) []string {
		return slices.DeleteFunc(all, func(quote string) bool { return slices.Contains(known, quote) })
	}
	r.Current, r.Candidate = was.Score, now.Score
	// A new miss or one more mistake is worse even beside a new find, which would leave the figures as they were.
	r.Lost = beyond(slices.Clone(now.missed), was.missed)
	r.Wrong = beyond(slices.Clone(now.wrong), was.wrong)
	r.Worse = now.Precision < was.Precision || now.Recall < was.Recall || len(r.Lost) > 0 || len(now.wrong) > len(was.wrong)
	return r, err
}

type trial struct {
	Score
	missed, wrong []string
}

func (c Case) try(ctx context.Context, d *source.Document, e extract.Extractor) (t trial, err error) {
	offer, err := e.Extract(ctx, d)
	if err != nil {
		return t, fmt.Errorf("run the case %q: %w", c.Name, err)
	}
	var drafts []atom.Draft
	for _, draft := range offer.Drafts {
		draft, reason := extract.Reflect(d, draft)
		names := func(l Label) bool { return l.names(draft) }
		switch {
		case reason != "":
		case slices.ContainsFunc(c.Expect, names):
			drafts = append(drafts, draft)
		case !c.Partial || slices.ContainsFunc(c.Reject, names):
			t.wrong = append(t.wrong, text.Line(draft.Quote.Snippet, 120))
		}
	}
	for _, l := range c.Expect {
		if !slices.ContainsFunc(drafts, l.names) {
			t.missed = append(t.missed, text.Line(l.Quote, 120))
		}
	}
	t.Score = Score{
		Pass:      len(t.missed)+len(t.wrong) == 0,
		Precision: share(len(drafts), len(drafts)+len(t.wrong)),
		Recall:    share(len(c.Expect)-len(t.missed), len(c.Expect)),
	}
	return t, nil
}

// share is 1 where there was nothing to get wrong.
func share(part, whole int) float64 {
	if whole == 0 {
		return 1
	}
	return math.Round(1000*float64(part)/float64(whole)) / 1000
}
