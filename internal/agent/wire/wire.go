// Package wire puts Annals into agents' project settings, and takes it out again.
package wire

import (
	"annals/internal/agent"
	"annals/internal/agent/shell"
)

// Change is one file's new content.
type Change struct {
	Agent   agent.Name
	Path    string
	Content []byte
	Created bool
	What    string
}

// Plan is what is to be written, and what is left to the user.
type Plan struct {
	Changes   []Change
	Approvals []string
	Skipped   []string
}

// Options say where to install.
type Options struct {
	Root    string
	Local   bool
	Tracked func(path string) bool
}

// Install plans the wiring of agents.
func Install(Options, []agent.Name) (Plan, error) { return Plan{}, nil }

// Uninstall plans the removal of all wiring.
func Uninstall(string) (Plan, error) { return Plan{}, nil }

// Wired lists the agents that are wired.
func Wired(string) []agent.Name { return nil }

// Files lists the paths that Install may write for an agent.
func Files(agent.Name) []string { return nil }

// Detect lists the agents in use.
func Detect(_, _ string, _ func(string) string, _ func(string) (string, error)) []agent.Name {
	return nil
}

// StartCommand returns a command that starts an agent with a file's text as its first prompt.
func StartCommand(a agent.Name, promptFile string) string {
	return string(a) + ` "$(cat ` + shell.Quote(promptFile) + `)"`
}
