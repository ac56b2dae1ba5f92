package setupcmd

import (
	"context"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/wire"
	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/workflow/wiring"
)

func renderWired(w wiring.Wired, p *page.Page, dryRun bool) {
	for _, s := range w.Settings {
		verb := strings.ToUpper(s.Action[:1]) + s.Action[1:]
		if dryRun {
			verb = "Would have " + s.Action
		}
		p.Line("%v %v %v", page.Good(verb), s.Path, page.Faint("("+s.What+")"))
	}
	if len(w.Approvals) > 0 {
		p.Line("\n%v", page.Notice("Still to approve:"))
	}
	for _, approval := range w.Approvals {
		p.Line("  %v", approval)
	}
}

type uninstallInput struct {
	DryRun bool `json:"dry_run,omitempty" jsonschema:"say what would change, and change nothing"`
}

// UninstallOutput is the answer of uninstall.
type UninstallOutput struct {
	wiring.Wired
	DryRun bool `json:"dry_run"`
}

// Uninstall declares `annals uninstall`.
func Uninstall() app.Capability {
	return app.Define(app.Capability{
		Name:    "uninstall",
		Summary: "Take Annals' hooks and MCP server out of agents' settings",
		Details: "The rest of each file stays as it was. So do the ledger, in .annals, and the sessions, in the git directory's annals folder.",
		Writes:  true, Audience: app.Person,
	}, func(ctx context.Context, env *app.Env, in uninstallInput) (UninstallOutput, error) {
		repo, err := git.Discover(ctx, env.Dir)
		if err != nil {
			return UninstallOutput{}, err
		}
		plan, err := wire.Uninstall(repo.Root)
		if err != nil {
			return UninstallOutput{}, err
		}
		p := &project.Project{Repo: repo}
		wired, err := wiring.Apply(env.Workspace, p, plan, in.DryRun)
		if err == nil && !in.DryRun {
			err = wiring.ShowSettings(p, agent.Known())
		}
		return UninstallOutput{wired, in.DryRun}, err
	})
}

// Render says what was taken out.
func (o UninstallOutput) Render(p *page.Page) {
	if renderWired(o.Wired, p, o.DryRun); len(o.Settings) == 0 {
		p.Line("No agent's settings call Annals here.")
	} else if !o.DryRun {
		p.Line("The ledger and the sessions are kept. `annals init` wires the agents again.")
	}
}
