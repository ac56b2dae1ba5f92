// Package wiring applies changes to agents' settings in a checkout.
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

// ChooseAgents returns the agents that were named, or else those that are in use here.
func ChooseAgents(root string, named []string) []agent.Name {
	if len(named) == 0 {
		home, _ := os.UserHomeDir() // without one, there is less to go by
		return append([]agent.Name{}, wire.Detect(root, home, os.Getenv, exec.LookPath)...)
	}
	names := []agent.Name{}
	for word := range strings.SplitSeq(strings.ToLower(strings.Join(named, ",")), ",") {
		if name := agent.Name(word); name != noAgents && name != agent.Generic && !slices.Contains(names, name) {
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

func Apply(ws *workspace.Workspace, p *project.Project, plan wire.Plan, dryRun bool) (Wired, error) {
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
