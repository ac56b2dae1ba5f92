// Package presence keeps where each agent session of a clone is working. The hooks
// know that, and a command or an MCP server that the agent calls does not.
package presence

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/project"
)

const (
	// life is how long a session that has not ended is taken to be there after its last sign.
	life = 12 * time.Hour
	// callLife is how long a call may be on its way, as while the user is asked to allow it.
	callLife = 30 * time.Minute
)

// Agent is a session, or one of its subagents.
type Agent struct {
	Session  string `json:"session"`
	Subagent string `json:"subagent,omitempty"`
	// Root is the checkout that it works in, and Began the one that its session began in.
	Root  string `json:"root"`
	Began string `json:"began"`
	// Call is the agent's name for the MCP tool of ours that it is calling, or Shell if it is running annals.
	Call string    `json:"call,omitempty"`
	At   time.Time `json:"at"`
}

// Shell is the Call of an agent whose command line runs annals.
const Shell = "shell"

func folder(repo git.Repo) string { return filepath.Join(project.CommonState(repo), "presence") }

func (a Agent) file(repo git.Repo) string {
	return filepath.Join(folder(repo), a.Session+"-"+event.Digest(a.Subagent))
}

// Note says that an agent is at work now. The caller holds its session's lock.
func Note(repo git.Repo, a Agent) error {
	a.At = time.Now()
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	// No reader sees half a file, and no hook waits for the disk.
	draft := a.file(repo) + ".new"
	err = os.WriteFile(draft, data, 0o600)
	if errors.Is(err, os.ErrNotExist) {
		err = errors.Join(os.MkdirAll(folder(repo), 0o700), os.WriteFile(draft, data, 0o600))
	}
	if err != nil {
		return err
	}
	return os.Rename(draft, a.file(repo))
}

// Leave says that a session or a subagent has ended.
func Leave(repo git.Repo, a Agent) {
	_ = os.Remove(a.file(repo)) // it may never have been noted
}

// All returns the agents at work in a clone, the latest first, and forgets those that have long been silent.
func All(repo git.Repo) (agents []Agent) {
	entries, _ := os.ReadDir(folder(repo)) // there may never have been one
	for _, entry := range entries {
		path := filepath.Join(folder(repo), entry.Name())
		var a Agent
		data, err := os.ReadFile(path)
		if err != nil || strings.HasSuffix(path, ".new") {
			continue
		}
		if json.Unmarshal(data, &a) != nil || time.Since(a.At) > life {
			_ = os.Remove(path) // the next reader tries again
			continue
		}
		if time.Since(a.At) > callLife {
			a.Call = ""
		}
		if _, stillThere := git.At(a.Root); stillThere {
			agents = append(agents, a)
		}
	}
	slices.SortFunc(agents, func(a, b Agent) int { return b.At.Compare(a.At) })
	return agents
}

// Checkouts returns where the caller of an MCP tool may be working, given the checkout that its server was started in.
// An agent that has announced the call decides. Otherwise it is any session that began there. It is none if no hook has told.
func Checkouts(server git.Repo, tool string) (roots []string) {
	all := All(server)
	announced := slices.DeleteFunc(slices.Clone(all), func(a Agent) bool { return a.Call == Shell || !strings.HasSuffix(a.Call, tool) })
	// Each session starts a server of its own, where it begins.
	ours := func(agents []Agent) []Agent {
		return slices.DeleteFunc(slices.Clone(agents), func(a Agent) bool { return a.Began != server.Root })
	}
	for _, agents := range [][]Agent{ours(announced), announced, ours(all)} {
		for _, a := range agents {
			if !slices.Contains(roots, a.Root) {
				roots = append(roots, a.Root)
			}
		}
		if roots != nil {
			return roots
		}
	}
	return nil
}
