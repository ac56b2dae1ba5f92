package wiring

import (
	"cmp"
	"context"
	"slices"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/transcript"
	"annals/internal/agent/wire"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/store/settings"
	"annals/internal/workflow/hooklog"
	"annals/internal/workspace"
)

// Silent is an agent that is wired, and that has worked in a repository since its hook last ran there.
type Silent struct {
	Agent    agent.Name `json:"agent"`
	Sessions int        `json:"sessions" jsonschema:"its transcripts that were begun since"`
	LastHook time.Time  `json:"last_hook,omitzero" jsonschema:"absent if none has run"`
}

// SilentAgents returns the agents whose hooks should have run in a clone, and have not.
func SilentAgents(ctx context.Context, p *project.Project) []Silent {
	since := map[agent.Name]time.Time{}
	for _, scope := range scopesInUse(p) {
		for _, w := range wire.Inspect(scope) {
			// An agent reads its settings as a session starts, so one that began before they were written proves nothing.
			from := slices.MaxFunc([]time.Time{w.Written, hooklog.LastRun(p, w.Agent)}, time.Time.Compare)
			if earlier, known := since[w.Agent]; !known || from.Before(earlier) {
				since[w.Agent] = from
			}
		}
	}
	if len(since) == 0 {
		return nil
	}
	user := wire.CurrentUser()
	sources, _ := transcript.FindSince(ctx, user.Home, user.Getenv, []string{p.Root}, since) // its only error is the context's

	// A session may run its first hook a moment before it writes its first line.
	const lag = 5 * time.Second
	var silent []Silent
	for _, name := range agent.Known() {
		unheard := slices.DeleteFunc(slices.Clone(sources), func(s transcript.Source) bool {
			isNew := cmp.Or(s.Started, s.Modified).After(since[name].Add(lag))
			return s.Agent != name || s.Subagent != "" || !isNew || !inClone(ctx, p, s.Dir)
		})
		if len(unheard) > 0 {
			silent = append(silent, Silent{name, len(unheard), hooklog.LastRun(p, name)})
		}
	}
	return silent
}

// inClone reports whether a folder is p's own, and not that of a repository inside it.
func inClone(ctx context.Context, p *project.Project, dir string) bool {
	repo, err := git.Discover(ctx, dir)
	return err == nil && repo.CommonDir == p.CommonDir
}

// scopesInUse returns the settings whose hooks have something to do in a checkout.
func scopesInUse(p *project.Project) []wire.Options {
	global, _ := settings.ReadGlobal() // doctor reports a fault in it
	if p.Private() && !workspace.Covers(global, p.Repo) {
		return nil
	}
	return []wire.Options{{Root: p.Root}, userOptions()}
}
