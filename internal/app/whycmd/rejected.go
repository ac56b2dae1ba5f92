package whycmd

import (
	"context"
	"fmt"
	"slices"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/app/sessioncmd"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/text/unidiff"
	"annals/internal/workflow/rejection"
)

type rejectedInput struct {
	Path    string `json:"path,omitempty" cli:"-" jsonschema:"a file or folder (default: all)"`
	Session string `json:"session,omitempty" cli:",ID" jsonschema:"only what this session wrote"`
	app.Paging
}

// RejectedList is the answer of rejected and session reject.
type RejectedList struct{ app.Page[rejected.Path] }

// Rejected declares `annals rejected`.
func Rejected() app.Capability {
	return app.Define(app.Capability{
		Name:    "rejected",
		Summary: "List the changes that were tried and given up, each with its diff and reason",
		Details: "They come from lines that a session wrote and removed after a failing test or a stated reason, from abandoned attempts, " +
			"from reverts, and from `annals session reject`. `annals accept` makes one a decision that the team shares, and `annals dismiss` drops it.",
		Example: "annals rejected internal/billing",
	}, app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in rejectedInput) (RejectedList, error) {
		path := "."
		if in.Path != "" {
			paths, err := env.FlagPaths(ctx, in.Path)
			if err != nil {
				return RejectedList{}, err
			}
			path = paths[0]
		}
		all, err := in.find(ctx, env, path)
		if err != nil {
			return RejectedList{}, err
		}
		part, err := app.SlicePage(all, in.Paging)
		return RejectedList{part}, err
	}))
}

func (in rejectedInput) find(ctx context.Context, env *app.Env, path string) ([]rejected.Path, error) {
	if in.Session != "" {
		all, err := rejection.InSession(ctx, env.Workspace, in.Session)
		return slices.DeleteFunc(all, func(p rejected.Path) bool { return !item.Overlap(p.Path, path) }), err
	}
	if err := rejection.Refresh(ctx, env.Workspace); err != nil {
		return nil, err
	}
	return rejection.List(ctx, env.Workspace, path)
}

// Render prints each path with its reason and the start of its diff.
func (l RejectedList) Render(p *page.Page) {
	const shown = 12 // lines
	if l.Total == 0 {
		p.Line("No rejected path is recorded here.")
		return
	}
	for _, r := range l.Items {
		p.Line("%v %v %v", page.Strong(r.Path), page.Faint(r.ID), page.Faint(originOfRejected(r)))
		p.Line("  %v", r.Reason)
		lines := r.ChangedLines()
		for _, line := range lines[:min(len(lines), shown)] {
			if line.Op == unidiff.Added {
				p.Line("    %v", page.Bad("+"+line.Text))
			} else {
				p.Line("    %v", page.Faint("-"+line.Text))
			}
		}
		if len(lines) > shown {
			p.Line("    %v", page.Faint(fmt.Sprintf("and %s: annals show %.8s", text.Plural(len(lines)-shown, "more line"), r.ID)))
		}
		p.Line("")
	}
	l.RenderRest(p)
	p.Next("annals accept ID makes one a decision that your team shares")
}

func originOfRejected(r rejected.Path) string {
	from := r.Status
	if r.Session != "" {
		from += ", written at " + citeStep(r.Session, r.Step)
	}
	return "(" + from + ")"
}

type rejectInput struct {
	sessioncmd.SessionInput
	Step int    `json:"step" cli:",N" jsonschema:"the edit, or the command that made it"`
	Why  string `json:"why" cli:",W" jsonschema:"what the next agent is told"`
}

// SessionReject declares `annals session reject`.
func SessionReject() app.Capability {
	return app.Define(app.Capability{
		Name:    "session.reject",
		Summary: "Say that a step's change is not to be made again",
		Details: "An agent that makes much the same change is stopped once, and told why. No file is changed.",
		Example: `annals session reject 7f3a --step 12 --why "it refunds a tender more than its share"`,
		Writes:  true,
	}, sessioncmd.WithSessions(func(ctx context.Context, env *app.Env, sessions *session.Store, in rejectInput) (RejectedList, error) {
		loaded, err := sessions.Load(ctx, in.ID)
		if err != nil {
			return RejectedList{}, err
		}
		s, err := env.OpenStore(ctx)
		if err != nil {
			return RejectedList{}, err
		}
		paths, err := rejected.Keeper{Store: s}.Reject(ctx, sessions, loaded, in.Step, in.Why)
		return RejectedList{app.Page[rejected.Path]{Items: paths, Total: len(paths)}}, err
	}))
}
