package documentcmd

import (
	"context"
	"strings"

	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/app/page"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/store"
	"annals/internal/store/project"
	"annals/internal/text"
)

// reviewing is what every review takes.
type reviewing struct {
	Why     string `json:"why,omitempty" cli:",W" jsonschema:"the rationale"`
	Outside bool   `json:"outside,omitempty" jsonschema:"agree to save quotes from outside the repository"`
}

type reviewInput struct {
	IDs []string `json:"ids" cli:"-,ID" jsonschema:"atoms' or contradictions' ids, or any unique prefix of each"`
	reviewing
}

type confidenceInput struct {
	Confidence float64 `json:"confidence,omitempty" cli:",FLOOR" jsonschema:"the least confidence that a verified atom is to have (default 0.95)"`
}

type confirmInput struct {
	reviewInput
	confidenceInput
}

type reviewEditInput struct {
	app.IDInput
	Title string `json:"title,omitempty" cli:",T" jsonschema:"its new title"`
	Body  string `json:"body,omitempty" cli:",TEXT" jsonschema:"its new statement; its evidence stays as it is"`
	reviewing
}

type resolveInput struct {
	app.IDInput
	Keep   string `json:"keep" cli:",a|b|both|merge" jsonschema:"a, b, both or merge"`
	Body   string `json:"body,omitempty" cli:",TEXT" jsonschema:"for a merge, the one statement that replaces the two"`
	Verify bool   `json:"verify,omitempty" jsonschema:"also confirm the atom that is kept"`
	confidenceInput
	reviewing
}

// Reviewed is the answer of a review: the first item that was named, and all of them.
type Reviewed struct {
	itemcmd.Item
	Items []itemcmd.Item `json:"items"`
}

// reviewCapability declares a review whose input says what it is.
func reviewCapability[In any](action, summary string, of func(In) (knowledge.Review, reviewing)) app.Capability {
	return app.Define(app.Capability{
		Name: "review." + action, Summary: summary, Writes: true, Audience: app.Person,
		Details: "It is an event with the state before and after, and it outlasts any ingestion. The atoms that it is about are saved with it.",
	}, app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in In) (Reviewed, error) {
		r, common := of(in)
		r.Action, r.Why = action, common.Why
		items, err := env.Knowledge().Review(ctx, r, func(sources []string) bool {
			if common.Outside {
				return true
			}
			return env.Confirm != nil && env.Confirm(func(p *page.Page) {
				p.Line("This saves to the ledger a quote from outside the repository: %v", strings.Join(sources, ", "))
			}, "Save it?")
		})
		if err != nil {
			return Reviewed{}, err
		}
		views := make([]itemcmd.Item, len(items))
		for i, it := range items {
			views[i] = itemcmd.ViewOf(it)
		}
		return Reviewed{views[0], views}, nil
	}))
}

// Reviews declares the commands of `annals review`.
func Reviews() []app.Capability {
	plain := func(in reviewInput) (knowledge.Review, reviewing) {
		return knowledge.Review{Names: in.IDs}, in.reviewing
	}
	return []app.Capability{
		reviewCapability(atom.Confirm, "Mark atoms as verified, or bring back ones that were dismissed or merged", func(in confirmInput) (knowledge.Review, reviewing) {
			return knowledge.Review{Names: in.IDs, Confidence: in.Confidence}, in.reviewing
		}),
		reviewCapability(atom.Edit, "Put an atom in better words", func(in reviewEditInput) (knowledge.Review, reviewing) {
			return knowledge.Review{Names: []string{in.ID}, Title: in.Title, Body: in.Body}, in.reviewing
		}),
		reviewCapability(atom.Dismiss, "Drop atoms that are wrong, or contradictions that are none", plain),
		reviewCapability(atom.MakeOld, "Mark atoms as true no longer", plain),
		reviewCapability(atom.Merge, "Merge atoms that say the same into the first, with all their evidence", plain),
		reviewCapability(atom.Investigate, "Mark contradictions as being looked into", plain),
		reviewCapability(atom.Resolve, "Settle a contradiction; the side that is not kept is superseded", func(in resolveInput) (knowledge.Review, reviewing) {
			keep := strings.TrimPrefix(strings.ToLower(in.Keep), "keep_")
			return knowledge.Review{Names: []string{in.ID}, Keep: keep, Body: in.Body, Verify: in.Verify, Confidence: in.Confidence}, in.reviewing
		}),
	}
}

// Render says how each item now stands.
func (r Reviewed) Render(p *page.Page) {
	var rows [][]any
	for _, it := range r.Items {
		rows = append(rows, it.Row())
	}
	p.Line("%v %v:", page.Good("Reviewed"), text.Plural(len(rows), "item"))
	p.Table("  ", rows)
	p.NextCommit(project.Dir)
}
