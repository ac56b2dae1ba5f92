package recordcmd

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/memory"
	"annals/internal/memory/record"
	"annals/internal/provenance/rejected"
	"annals/internal/store"
	"annals/internal/workflow/rejection"
)

type acceptInput struct {
	app.IDInput
	Title  string            `json:"title,omitempty" cli:",T" jsonschema:"the record's title"`
	Fields map[string]string `json:"fields,omitempty" cli:"field,K=V" jsonschema:"what you know, such as root_cause, trigger, or the fix in words"`
}

// Accept declares `annals accept`.
func Accept() app.Capability {
	return app.Define(app.Capability{
		Name:    "accept",
		Summary: "Turn a candidate into a record",
		Details: "When a failure with no record goes away after an agent's edits, the output, the edits and the passing run are kept " +
			"in this clone as a candidate. Accepting it makes the edits its fix; a field that they cannot tell is marked unknown. " +
			"A rejected path becomes a decision, and an agent that makes that change is stopped once.",
		Example: `annals accept 3f9a --field root_cause="both shares round down"`,
		Writes:  true, Everyday: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in acceptInput) (_ itemcmd.Changed, err error) {
		var added memory.Added
		given := memory.Correction{Title: in.Title, Fields: in.Fields}
		if p, ok := rejection.Find(ctx, env.Workspace, in.ID); ok {
			added, err = rejection.Accept(ctx, env.Workspace, p, given)
		} else {
			added, err = memory.New(s).Accept(ctx, in.ID, given)
		}
		out := itemcmd.Changed{Item: itemcmd.ViewOf(added.Item), Said: "Recorded"}
		if gaps := record.Gaps(added.Item); len(gaps) > 0 {
			out.Next = fmt.Sprintf("Unknown so far: %s. `annals amend %s --field K=V` fills one in.", strings.Join(gaps, ", "), out.ID)
		}
		return out, err
	}))
}

// Dismiss declares `annals dismiss`.
func Dismiss() app.Capability {
	return app.Define(app.Capability{
		Name: "dismiss", Summary: "Drop a candidate for good", Writes: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in app.ReasonInput) (itemcmd.Changed, error) {
		if p, ok := rejection.Find(ctx, env.Workspace, in.ID); ok {
			it, err := rejected.Keeper{Store: s}.Dismiss(ctx, p.ID, in.Why)
			return itemcmd.Changed{Item: itemcmd.ViewOf(it), Said: "Dismissed"}, err
		}
		it, err := memory.New(s).Dismiss(ctx, in.ID, in.Why)
		return itemcmd.Changed{Item: itemcmd.ViewOf(it), Said: "Dismissed"}, err
	}))
}
