// Package wire puts Annals' hooks and MCP server into agents' settings, a project's or the user's own,
// and takes them out again. It only plans: the caller does the writing.
//
// It keeps no record of what it did. Its entries are known by what they run, so
// any clone can upgrade or remove them.
package wire

import (
	"fmt"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/problem"
	"annals/internal/text"
)

// Change is the new content of one file.
type Change struct {
	Agent agent.Name // the first to need it, where agents share a file
	// Path is relative to the repository, with slashes, or for the user's own settings absolute.
	// It is the file itself, never a symlink to it.
	Path    string
	Content []byte // nil: delete the file
	Created bool
	What    string // such as "hooks and MCP server"
}

// Plan is what is to be written, with each path once, and what is left to the user.
type Plan struct {
	Changes   []Change
	Approvals []string // what the user must still do for the changes to count, one sentence each
	Skipped   []string // what was left alone, why, and the way out
}

// Options say where to install.
type Options struct {
	Root string
	// User, if set, chooses the user's own settings, and the other fields do not count.
	User *User
	// Local leaves every tracked file alone, and prefers an agent's local settings file.
	Local bool
	// Tracked reports whether git tracks a path. If it is nil, git tracks none.
	Tracked func(path string) bool
}

// InitCommand returns the command that wires these settings.
func (o Options) InitCommand() string {
	if o.User != nil {
		return "annals init --global"
	}
	return "annals init"
}

// Install plans to merge Annals into the agents' settings, in place of any older
// entries of its own. The plan has no changes if all is wired already. A file that
// cannot be parsed, or that lies outside the repository, is skipped.
func Install(o Options, agents []agent.Name) (Plan, error) {
	p, err := newPlanner(o)
	if err != nil {
		return Plan{}, err
	}
	for _, name := range agents {
		a, ok := profileOf(name)
		if !ok {
			return Plan{}, problem.Invalid("unknown_agent", "there are no settings to write for the agent %q", name).
				WithHint("choose among %s; any other can call `annals hook generic`", knownNames())
		}
		before := len(p.Changes)
		for _, s := range a.settings {
			p.install(name, s)
		}
		approval := a.approval
		if p.User != nil {
			approval = a.userApproval
		}
		if len(p.Changes) > before && approval != "" {
			p.Approvals = append(p.Approvals, approval)
		}
	}
	if len(agents) > 0 {
		for _, s := range skills(agents...) {
			p.install(readerOf(s, agents), s)
		}
	}
	return p.Plan, nil
}

// Uninstall plans to take Annals out of every agent's settings. What remains is
// byte for byte what was there before Install, with whatever was added since.
// A file that Install created, and that holds nothing else, is deleted.
func Uninstall(o Options) (Plan, error) {
	p, err := newPlanner(o)
	if err != nil {
		return Plan{}, err
	}
	for _, name := range agent.Known() {
		a, _ := profileOf(name)
		for _, s := range a.settings {
			p.uninstall(name, s)
		}
	}
	for _, s := range skills(agent.Known()...) {
		p.uninstall(readerOf(s, agent.Known()), s)
	}
	return p.Plan, nil
}

// Wired lists the agents whose hooks call Annals in a repository's settings. Settings that cannot be read do not count.
func Wired(root string) []agent.Name {
	var names []agent.Name
	for _, w := range Inspect(Options{Root: root}) {
		names = append(names, w.Agent)
	}
	return slices.Compact(names)
}

// Files lists every path in a repository that Install may write for an agent, symlinks aside.
func Files(name agent.Name) []string {
	a, _ := profileOf(name)
	var paths []string
	for _, s := range slices.Concat(a.settings, skills(name)) {
		paths = append(paths, Options{}.paths(s)...)
	}
	return paths
}

// StartCommand returns a POSIX shell command that starts an agent interactively,
// with the text of a file as its first prompt. It is "" for an agent that is not known.
func StartCommand(name agent.Name, promptFile string) string {
	a, ok := profileOf(name)
	if !ok {
		return ""
	}
	return fmt.Sprintf(`%s "$(cat %s)"`, a.start, text.ShellQuote(promptFile))
}

func knownNames() string {
	var names []string
	for _, name := range agent.Known() {
		names = append(names, string(name))
	}
	return strings.Join(names, ", ")
}
