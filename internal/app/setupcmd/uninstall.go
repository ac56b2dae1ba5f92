package setupcmd

import (
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/wire"
	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/store/settings"
	"annals/internal/workflow/wiring"
)

func renderWired(w wiring.Wired, p *page.Page, dryRun bool) {
	files := map[string][]string{} // by what was done to them
	for _, s := range w.Settings {
		files[s.Action] = append(files[s.Action], s.Path+" ("+s.What+")")
	}
	for _, action := range slices.Sorted(maps.Keys(files)) {
		verb := strings.ToUpper(action[:1]) + action[1:]
		if dryRun {
			verb = "Would have " + action
		}
		p.Line("%v %v", page.Good(verb), strings.Join(files[action], ", "))
	}
	if len(w.Approvals) > 0 {
		p.Line("%v", page.Notice("Still to approve:"))
	}
	for _, approval := range w.Approvals {
		p.Line("  %v", approval)
	}
}

type uninstallInput struct {
	Global bool `json:"global,omitempty" jsonschema:"undo init --global, from any folder"`
	DryRun bool `json:"dry_run,omitempty" jsonschema:"say what would change, and change nothing"`
}

// UninstallOutput is the answer of uninstall.
type UninstallOutput struct {
	wiring.Wired
	DryRun   bool     `json:"dry_run"`
	Global   bool     `json:"global,omitempty"`
	Excluded []string `json:"excluded,omitempty" jsonschema:"the folders that the global set-up left out"`

	wasOn bool // there is or was a global set-up
}

// Uninstall declares `annals uninstall`.
func Uninstall() app.Capability {
	return app.Define(app.Capability{
		Name:    "uninstall",
		Summary: "Take Annals' hooks and MCP server out of agents' settings",
		Details: "The rest of each file stays as it was. So do the ledger, in .annals, and the sessions, in the git directory's annals folder.",
		Writes:  true, Audience: app.Person,
	}, func(ctx context.Context, env *app.Env, in uninstallInput) (UninstallOutput, error) {
		if in.Global {
			return uninstallGlobal(env, in.DryRun)
		}
		repo, err := git.Discover(ctx, env.Dir)
		if err != nil {
			return UninstallOutput{}, err
		}
		plan, err := wire.Uninstall(wire.Options{Root: repo.Root})
		if err != nil {
			return UninstallOutput{}, err
		}
		p := &project.Project{Repo: repo}
		wired, err := wiring.Apply(env.Workspace, p, plan, in.DryRun)
		if err == nil && !in.DryRun {
			err = wiring.ShowSettings(p, agent.Known())
		}
		global, _ := settings.ReadGlobal() // doctor reports a fault in it
		return UninstallOutput{Wired: wired, DryRun: in.DryRun, wasOn: global.On}, err
	})
}

// Render says what was taken out.
func (o UninstallOutput) Render(p *page.Page) {
	if o.Global {
		o.renderGlobal(p)
		return
	}
	renderWired(o.Wired, p, o.DryRun)
	if len(o.Settings) == 0 {
		p.Line("No agent's settings call Annals here.")
	} else if !o.DryRun {
		p.Line("The ledger and the sessions are kept. `annals init` wires the agents again.")
	}
	if o.wasOn {
		p.Line("Your global set-up is still on; `annals uninstall --global` undoes that.")
	}
}
