package itemcmd

import (
	"context"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/store"
	"annals/internal/text"
	"annals/internal/workflow/undo"
	"annals/internal/workspace"
)

type undoInput struct {
	app.IDInput
	Event string `json:"event,omitempty" cli:",ID" jsonschema:"an event in its history, or any prefix of its id (default: the latest that stands)"`
}

// UndoOutput is the answer of undo and reopen: the item as it now stands.
type UndoOutput struct {
	Changed
	Others []Item `json:"others" jsonschema:"the other items that changed back with it"`
}

// Undo declares `annals undo`.
func Undo() app.Capability {
	return app.Define(app.Capability{
		Name:    "undo",
		Summary: "Take back the last thing that was done to an item",
		Details: "Whatever the same action did to other items is taken back too, and the history keeps both. " +
			"A purge, a rule's proof and what the gate recorded of a task cannot be undone, and files that an action wrote stay.",
		Example: "annals undo 4ed4",
		Writes:  true, Audience: app.Person,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in undoInput) (UndoOutput, error) {
		result, err := undo.Undoer{Store: s, Catalog: workspace.Catalog()}.Undo(ctx, in.ID, in.Event)
		if err != nil {
			return UndoOutput{}, err
		}
		return undoOutput(ctx, env, result, "Undid a change to")
	}))
}

// Reopen declares `annals reopen`.
func Reopen() app.Capability {
	return app.Define(app.Capability{
		Name:    "reopen",
		Summary: "Bring back an item that was retracted, answered, resolved, dismissed or retired",
		Details: "Reopening a contradiction brings back the side that lost. Reopening a failure takes back its answer to \"rule, skill or neither?\".",
		Writes:  true, Audience: app.Person,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in app.IDInput) (UndoOutput, error) {
		result, err := undo.Undoer{Store: s, Catalog: workspace.Catalog()}.Reopen(ctx, in.ID)
		if err != nil {
			return UndoOutput{}, err
		}
		return undoOutput(ctx, env, result, "Reopened")
	}))
}

func undoOutput(ctx context.Context, env *app.Env, result undo.Result, said string) (UndoOutput, error) {
	views, err := Views(ctx, env, result.Items...)
	if err != nil {
		return UndoOutput{}, err
	}
	return UndoOutput{Changed{Item: views[0], Said: said}, views[1:]}, nil
}

// Render says how each item now stands.
func (o UndoOutput) Render(p *page.Page) {
	o.Changed.Render(p)
	p.Line("It is now %v.", o.Status)
	for _, other := range o.Others {
		p.Line("With it, %v %v is now %v: %v", other.Type, page.Strong(other.ID), other.Status, text.Line(other.Title, 80))
	}
}
