// Package route says which repositories hear of an agent's event: the one that the
// session works in, and any other that holds a file which the session touches.
package route

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/problem"
	"annals/internal/provenance/session"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/store/settings"
	"annals/internal/workspace"
)

// Target is a repository that is to hear of an event.
type Target struct {
	Project *project.Project
	// Events ends with the event itself. Before it comes what the repository missed, if the session is new to it.
	Events []agent.Event
	// Away says that it is not the repository that the session works in.
	Away bool
}

// Targets returns the repositories that are to hear of e, the session's own first. The hook was
// started in dir. Where the user's global set-up covers one that has no memory, it is given one.
func Targets(ctx context.Context, e agent.Event, dir string) []Target {
	origin := originOf(ctx, e, dir)
	e.Dir = cmp.Or(e.Dir, origin)
	home := open(ctx, origin, true)
	if home == nil && origin == e.Dir && origin != dir {
		home = open(ctx, dir, false)
	}
	var targets []Target
	if home != nil {
		targets = append(targets, Target{Project: home, Events: []agent.Event{e}})
	}

	visited := visitsOf(session.IDOf(e.Agent, e.Session))
	var places []place
	if e.Call != nil {
		places = placesOf(*e.Call, e.Dir)
	} else {
		places = visited.places()
	}
	for _, p := range othersAt(ctx, places, home, origin) {
		var missed []agent.Event
		if e.Call != nil && visited.add(p.Root) {
			missed = missedBy(ctx, p, home, e)
		}
		targets = append(targets, Target{Project: p, Events: append(missed, e), Away: true})
	}
	if e.Kind == agent.EventEnd {
		visited.forget()
	}
	return targets
}

// Existing returns the checkout that holds dir, if a hook may use a memory that it has already, or else nil.
func Existing(ctx context.Context, dir string) *project.Project { return open(ctx, dir, false) }

// ServerDir returns the folder that an MCP server works in, if it was started in dir. Cursor starts
// one from the user's own settings in their home, and names the workspace only in the environment.
func ServerDir(dir string) string {
	home, _ := os.UserHomeDir()
	first, _, _ := strings.Cut(os.Getenv("WORKSPACE_FOLDER_PATHS"), ",")
	if filepath.IsAbs(first) && sameFolder(dir, home) {
		return first
	}
	return dir
}

// originOf returns the folder that the session works in.
func originOf(ctx context.Context, e agent.Event, dir string) string {
	// Of a workspace with several roots, a project's hooks run in its own, and the user's in none.
	if len(e.Roots) > 1 {
		if slices.ContainsFunc(e.Roots, func(root string) bool { return sameFolder(root, dir) }) {
			return dir
		}
		return e.Roots[0]
	}
	// Claude Code's working folder follows its shell, even into another repository.
	began := os.Getenv("CLAUDE_PROJECT_DIR")
	if e.Agent == agent.Claude && began != "" && e.Dir != "" && began != e.Dir {
		first, _ := git.Discover(ctx, began)
		now, _ := git.Discover(ctx, e.Dir)
		if first.CommonDir != now.CommonDir {
			return began
		}
	}
	return cmp.Or(e.Dir, dir)
}

// open returns the checkout that holds dir, or nil if hooks have nothing to do there.
func open(ctx context.Context, dir string, mayStart bool) *project.Project {
	p, err := project.Find(ctx, dir)
	if err != nil && mayStart && problem.From(err).Code == project.NotInitialized {
		p, err = workspace.Find(ctx, dir)
	}
	if err != nil {
		return nil
	}
	if !p.Private() {
		return p
	}
	global, _ := settings.ReadGlobal() // doctor reports a fault in it
	if !workspace.Covers(global, p.Repo) {
		return nil
	}
	return p
}

// maxOthers is how many repositories beside the session's own hear of one event.
const maxOthers = 8

// othersAt returns a checkout of each repository, other than home's, that holds one of places and has a memory.
func othersAt(ctx context.Context, places []place, home *project.Project, origin string) []*project.Project {
	var others []*project.Project
	for _, at := range places {
		repo, err := git.Discover(ctx, existingFolder(at.path))
		isSame := func(p *project.Project) bool { return p != nil && p.CommonDir == repo.CommonDir }
		if err != nil || isSame(home) || slices.ContainsFunc(others, isSame) {
			continue
		}
		if len(others) == maxOthers || (home == nil && isExcluded(origin)) {
			break
		}
		if p := open(ctx, repo.Root, at.worked); p != nil {
			others = append(others, p)
		}
	}
	return others
}

// isExcluded reports whether the user wants nothing kept of a session that works in dir.
func isExcluded(dir string) bool {
	global, _ := settings.ReadGlobal() // doctor reports a fault in it
	resolved, err := filepath.EvalSymlinks(dir)
	return err == nil && global.Excludes(resolved)
}

// existingFolder returns path if it is a folder, and otherwise the nearest one above it.
func existingFolder(path string) string {
	for {
		info, err := os.Stat(path)
		isFolder := err == nil && info.IsDir()
		if isFolder || path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}

func sameFolder(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
