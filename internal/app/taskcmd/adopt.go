package taskcmd

import (
	"context"
	"fmt"

	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/gate"
	"annals/internal/text"
	"annals/internal/workflow/adopt"
)

type adoptInput struct {
	ID string `json:"id" cli:"-" jsonschema:"a derived task's id from view tasks, or any action item's or requirement's"`
	planInput
	Outside bool `json:"outside,omitempty" cli:",person" jsonschema:"agree to save quotes from outside the repository"`
}

// Adopt declares `annals task adopt`.
func Adopt() app.Capability {
	return app.Define(app.Capability{
		Name:    "task.adopt",
		Summary: "Make a derived task a real one, with the requirements that it cites as its acceptance criteria",
		Details: "It waits on the adopted tasks that it comes after, and `annals why` leads from its lines to the sentences that asked for them. " +
			"The flags of `task add` add to it. Adopting it again gives the same task.",
		Example: "annals view tasks\nannals task adopt 5e0c --verify 'go test ./export'",
		Writes:  true,
	}, withGate(func(ctx context.Context, env *app.Env, g *gate.Gate, in adoptInput) (itemcmd.Changed, error) {
		d, err := adopt.Derive(ctx, env.Workspace, in.ID, in.Outside)
		if err != nil {
			return itemcmd.Changed{}, err
		}
		if d.Task != "" {
			it, err := g.Find(ctx, string(d.Task))
			return itemcmd.ChangedTask(ctx, env, it, err, "Already adopted as")
		}
		p, err := in.plan(env)
		if err != nil {
			return itemcmd.Changed{}, err
		}
		adopt.CompletePlan(env.Workspace, &p, d)
		it, err := g.Add(ctx, p)
		out, err := itemcmd.ChangedTask(ctx, env, it, err, "Adopted as")
		out.Next = fmt.Sprintf("It has %s to meet. `annals task start %s` begins it.", text.Plural(len(d.Requirements), "requirement"), out.ID)
		return out, err
	}))
}
