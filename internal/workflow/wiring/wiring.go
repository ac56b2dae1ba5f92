// Package wiring changes agents' settings, a checkout's or the user's own, and checks that their hooks are at work.
package wiring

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
	"annals/internal/store/project"
	"annals/internal/workspace"
)

// noAgents is the name that asks for no agent to be wired.
const noAgents = "none"

// ChooseAgents returns the agents that were named, or else those that are in use by this user or, unless that is "", at root.
func ChooseAgents(root string, named []string) []agent.Name {
	if len(named) == 0 {
		return append([]agent.Name{}, wire.Detect(root, wire.CurrentUser(), exec.LookPath)...)
	}
	names := []agent.Name{}
	for word := range strings.SplitSeq(strings.ToLower(strings.Join(named, ",")), ",") {
		name := agent.Name(word)
		if word == "vscode" {
			name = agent.Copilot // whose settings VS Code reads
		}
		if name != noAgents && name != agent.Generic && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Options says how to wire.
type Options struct{ Local, DryRun bool }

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

// Install wires the agents in a checkout.
func Install(ctx context.Context, ws *workspace.Workspace, p *project.Project, names []agent.Name, how Options) (Wired, error) {
	tracked := func(rel string) bool { return p.Value(ctx, "ls-files", "--", ":(literal)"+rel) != "" }
	plan, err := wire.Install(wire.Options{Root: p.Root, Local: how.Local, Tracked: tracked}, names)
	if err != nil {
		return Wired{}, err
	}
	wired, err := Apply(ws, p, plan, how.DryRun)
	if err != nil || how.DryRun {
		return wired, err
	}
	if !how.Local {
		return wired, ShowSettings(p, names)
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

// ShowSettings undoes the hiding that --local did, but for a file that is each user's own.
func ShowSettings(p *project.Project, names []agent.Name) error {
	for _, name := range names {
		for _, rel := range wire.Files(name) {
			if strings.Contains(rel, ".local.") && workspace.Exists(p.Root, rel) {
				continue
			}
			if err := p.Exclude(rel, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// Apply carries out a plan for a checkout.
func Apply(ws *workspace.Workspace, p *project.Project, plan wire.Plan, dryRun bool) (Wired, error) {
	return carryOut(ws, plan, dryRun, func(change wire.Change) error { return applyChange(p, change) })
}

func carryOut(ws *workspace.Workspace, plan wire.Plan, dryRun bool, apply func(wire.Change) error) (Wired, error) {
	for _, skipped := range plan.Skipped {
		ws.Warn("%s", skipped)
	}
	wired := Wired{Settings: []SettingsChange{}, Approvals: append([]string{}, plan.Approvals...)}
	for _, change := range plan.Changes {
		action := "changed"
		if change.Created {
			action = "created"
		} else if change.Content == nil {
			action = "removed"
		}
		if !dryRun {
			if err := apply(change); err != nil {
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
		for dir := path.Dir(change.Path); dir != "." && isEmptyFolder(p.Path(dir)); dir = path.Dir(dir) {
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
	return project.WriteFile(name, change.Content, permissionsOf(name, 0o644))
}

// permissionsOf returns those of a file, or those for a new one if there is none.
func permissionsOf(name string, ifNew fs.FileMode) fs.FileMode {
	if info, err := os.Stat(name); err == nil {
		return info.Mode().Perm()
	}
	return ifNew
}

func isEmptyFolder(name string) bool {
	info, err := os.Lstat(name)
	entries, _ := os.ReadDir(name)
	return err == nil && info.IsDir() && len(entries) == 0
}
