package app

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/wire"
	"annals/internal/app/page"
	"annals/internal/store/git"
	"annals/internal/store/project"
)

// noAgents is the name that asks for no agent to be wired.
const noAgents = "none"

// chooseAgents returns the agents that were named, or else those that are in use here.
func chooseAgents(root string, named []string) []agent.Name {
	if len(named) == 0 {
		home, _ := os.UserHomeDir() // without one, there is less to go by
		return orEmpty(wire.Detect(root, home, os.Getenv, exec.LookPath))
	}
	names := []agent.Name{}
	for word := range strings.SplitSeq(strings.ToLower(strings.Join(named, ",")), ",") {
		if name := agent.Name(word); name != noAgents && name != agent.Generic && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// wiring says how to wire.
type wiring struct{ local, dryRun bool }

// SettingsChange is a change to an agent's settings.
type SettingsChange struct {
	Agent  agent.Name `json:"agent"`
	Path   string     `json:"path"`
	Action string     `json:"action" jsonschema:"created, changed or removed"`
	What   string     `json:"what"`
}

// Wired says what was done to agents' settings.
type Wired struct {
	Settings  []SettingsChange `json:"settings"`
	Approvals []string         `json:"approvals" jsonschema:"what the user must still do"`
}

func (c *Call) wireAgents(ctx context.Context, p *project.Project, names []agent.Name, how wiring) (Wired, error) {
	tracked := func(rel string) bool { return p.Value(ctx, "ls-files", "--", ":(literal)"+rel) != "" }
	plan, err := wire.Install(wire.Options{Root: p.Root, Local: how.local, Tracked: tracked}, names)
	if err != nil {
		return Wired{}, err
	}
	wired, err := c.applyPlan(p, plan, how.dryRun)
	if err != nil || how.dryRun {
		return wired, err
	}
	if !how.local {
		return wired, showSettings(p, names)
	}
	for _, change := range plan.Changes {
		if change.Created {
			if err := p.Exclude(change.Path, true); err != nil {
				return wired, err
			}
		}
	}
	return wired, nil
}

// showSettings undoes the hiding that --local did, but for a file that is each user's own.
func showSettings(p *project.Project, names []agent.Name) error {
	for _, name := range names {
		for _, rel := range wire.Files(name) {
			if strings.Contains(rel, ".local.") && exists(p.Root, rel) {
				continue
			}
			if err := p.Exclude(rel, false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Call) applyPlan(p *project.Project, plan wire.Plan, dryRun bool) (Wired, error) {
	for _, skipped := range plan.Skipped {
		c.warn("%s", skipped)
	}
	wired := Wired{Settings: []SettingsChange{}, Approvals: orEmpty(plan.Approvals)}
	for _, change := range plan.Changes {
		action := "changed"
		if change.Created {
			action = "created"
		} else if change.Content == nil {
			action = "removed"
		}
		if !dryRun {
			if err := applyChange(p, change); err != nil {
				return wired, err
			}
		}
		wired.Settings = append(wired.Settings, SettingsChange{change.Agent, change.Path, action, change.What})
	}
	return wired, nil
}

// applyChange writes a settings file with the permissions that it had, or removes it with any folders that it leaves empty.
func applyChange(p *project.Project, change wire.Change) error {
	if change.Content == nil {
		if err := p.Remove(change.Path); err != nil {
			return err
		}
		for dir := path.Dir(change.Path); dir != "." && isEmptyFolder(p, dir); dir = path.Dir(dir) {
			if err := p.Remove(dir); err != nil {
				return err
			}
		}
		return nil
	}
	name, err := p.Contain(change.Path)
	if err != nil {
		return err
	}
	perm := fs.FileMode(0o644)
	if info, err := os.Stat(name); err == nil {
		perm = info.Mode().Perm()
	}
	return project.WriteFile(name, change.Content, perm)
}

func isEmptyFolder(p *project.Project, rel string) bool {
	name := path.Join(p.Root, rel)
	info, err := os.Lstat(name)
	entries, _ := os.ReadDir(name)
	return err == nil && info.IsDir() && len(entries) == 0
}

func (w Wired) render(p *page.Page, dryRun bool) {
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
	Wired
	DryRun bool `json:"dry_run"`
}

func uninstallCapability() Capability {
	return define(Capability{
		Name:    "uninstall",
		Summary: "Take Annals' hooks and MCP server out of agents' settings",
		Details: "The rest of each file stays as it was. So do the ledger, in .annals, and the sessions, in the git directory's annals folder.",
		Writes:  true, Audience: Person,
	}, func(ctx context.Context, c *Call, in uninstallInput) (UninstallOutput, error) {
		repo, err := git.Discover(ctx, c.Dir)
		if err != nil {
			return UninstallOutput{}, err
		}
		plan, err := wire.Uninstall(repo.Root)
		if err != nil {
			return UninstallOutput{}, err
		}
		p := &project.Project{Repo: repo}
		wired, err := c.applyPlan(p, plan, in.DryRun)
		if err == nil && !in.DryRun {
			err = showSettings(p, agent.Known())
		}
		return UninstallOutput{wired, in.DryRun}, err
	})
}

// Render says what was taken out.
func (o UninstallOutput) Render(p *page.Page) {
	if o.render(p, o.DryRun); len(o.Settings) == 0 {
		p.Line("No agent's settings call Annals here.")
	} else if !o.DryRun {
		p.Line("The ledger and the sessions are kept. `annals init` wires the agents again.")
	}
}
