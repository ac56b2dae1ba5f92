package carecmd

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/project"
	"annals/internal/store/settings"
	"annals/internal/text"
	"annals/internal/workflow/hooklog"
	"annals/internal/workflow/wiring"
	"annals/internal/workspace"
)

// AgentHealth says whether an agent's hooks are at work.
type AgentHealth struct {
	Agent    agent.Name     `json:"agent"`
	Wired    bool           `json:"wired"`
	LastHook time.Time      `json:"last_hook,omitzero" jsonschema:"absent if none has run"`
	Hooks    []wiring.Trial `json:"hooks,omitempty" jsonschema:"each file whose hooks it runs, with what came of playing a payload through them"`
}

// GlobalHealth describes the global set-up.
type GlobalHealth struct {
	Excluded []string `json:"excluded"`
	Here     string   `json:"here" jsonschema:"this folder's memory: shared, private, excluded (it is kept, but hooks leave it alone) or none"`
}

// withGlobalOnly lets doctor check the global set-up, if there is one, in a folder that has no memory.
func withGlobalOnly(inRepository func(context.Context, *app.Env, app.NoInput) (DoctorOutput, error)) func(context.Context, *app.Env, app.NoInput) (DoctorOutput, error) {
	return func(ctx context.Context, env *app.Env, in app.NoInput) (out DoctorOutput, err error) {
		global, _ := settings.ReadGlobal() // a fault in it is then the error below, or a finding
		_, err = env.OpenProject(ctx)
		if err == nil || !global.On || !slices.Contains([]string{"not_a_repository", project.NotInitialized}, problem.From(err).Code) {
			return inRepository(ctx, env, in)
		}
		out.Findings = Findings{OK: true, Findings: []store.Finding{}}
		out.checkAgents(ctx, nil)
		return out, nil
	}
}

// checkAgents tries the hooks that are wired for the user, and for a checkout unless that is nil.
func (o *DoctorOutput) checkAgents(ctx context.Context, p *project.Project) {
	root := ""
	if p != nil {
		root = p.Root
	}
	trials := wiring.TryHooks(ctx, root)
	var wired []agent.Name
	o.Agents = []AgentHealth{}
	for _, name := range append(agent.Known(), agent.Generic) {
		h := AgentHealth{Agent: name, Hooks: slices.DeleteFunc(slices.Clone(trials), func(t wiring.Trial) bool { return t.Agent != name })}
		h.Wired = slices.ContainsFunc(h.Hooks, func(t wiring.Trial) bool { return !t.Borrowed })
		if p != nil {
			h.LastHook = hooklog.LastRun(p, name)
		}
		if h.Wired {
			wired = append(wired, name)
		}
		if len(h.Hooks) > 0 || !h.LastHook.IsZero() {
			o.Agents = append(o.Agents, h)
		}
	}
	notOnPath := CheckProgram(wired)
	o.add(notOnPath...)
	if notOnPath == nil {
		o.checkTrials(trials)
	}
	o.checkGlobal(p, slices.ContainsFunc(trials, func(t wiring.Trial) bool { return t.Global }))
	if p != nil {
		o.checkHookRuns(ctx, p)
	}
}

func (o *DoctorOutput) checkTrials(trials []wiring.Trial) {
	for _, t := range trials {
		f := store.Finding{Severity: store.Untidy, Repair: "run `" + t.Repair + "`"}
		switch {
		case !t.Heard:
			f.Code, f.Message = "hook_unheard", fmt.Sprintf("%s would not be heard through %s: %s", t.Agent, t.Path, t.Fault)
			if !t.Outdated && !t.Borrowed {
				f.Repair = "see that the shell starts, and that the annals on the PATH is this one and not an earlier release"
			}
		case t.Outdated:
			f.Code, f.Message = "hook_outdated", fmt.Sprintf("the hooks in %s are not as this release writes them, and may not work with every agent and system", t.Path)
		default:
			continue
		}
		o.add(f)
	}
}

func (o *DoctorOutput) checkGlobal(p *project.Project, hasGlobalHooks bool) {
	global, err := settings.ReadGlobal()
	switch {
	case err != nil:
		e := problem.From(err)
		o.add(store.Finding{Code: e.Code, Severity: store.Untidy, Message: e.Message, Repair: e.Hint})
	case !global.On && hasGlobalHooks:
		o.add(store.Finding{
			Code: "global_off", Severity: store.Untidy, Repair: "run `annals init --global`, or `annals uninstall --global`",
			Message: "your own settings call Annals, but " + settings.GlobalPath() + " is missing, so no private memory is kept",
		})
	}
	if !global.On {
		return
	}
	o.Global = &GlobalHealth{Excluded: app.OrEmpty(global.Exclude), Here: "shared"}
	switch {
	case p == nil:
		o.Global.Here = "none"
	case p.Private() && workspace.Covers(global, p.Repo):
		o.Global.Here = "private"
	case p.Private():
		o.Global.Here = "excluded"
	}
}

func (o *DoctorOutput) checkHookRuns(ctx context.Context, p *project.Project) {
	for _, s := range wiring.SilentAgents(ctx, p) {
		o.add(store.Finding{
			Code: "hook_silent", Severity: store.Untidy,
			Message: fmt.Sprintf("%s has had %s here in which no hook ran", s.Agent, text.Plural(s.Sessions, "session")),
			Repair:  "in the agent, trust this folder and approve the hooks, and see that annals is on the PATH that it starts with",
		})
	}
	if faults := hooklog.RecentFaults(p, time.Now().Add(-24*time.Hour)); len(faults) > 0 {
		o.add(store.Finding{
			Code: "hook_faults", Severity: store.Untidy, Repair: "read " + hooklog.File(p),
			Message: fmt.Sprintf("hooks logged %s in the last day, the latest: %s", text.Plural(len(faults), "fault"), text.Line(faults[len(faults)-1], 300)),
		})
	}
}

// CheckProgram finds hooks that would do nothing, since they look for annals on the PATH.
func CheckProgram(wired []agent.Name) []store.Finding {
	if _, err := exec.LookPath("annals"); err == nil || len(wired) == 0 {
		return nil
	}
	return []store.Finding{{
		Code: "not_on_path", Severity: store.Untidy,
		Message: "annals is not on the PATH, so agents' hooks will do nothing", Repair: "add its folder to the PATH that agents start with",
	}}
}

// hasMemory reports whether doctor was run in a checkout that has one.
func (o DoctorOutput) hasMemory() bool { return o.Global == nil || o.Global.Here != "none" }

// agentRows returns a row for each agent, and one for the global set-up.
func (o DoctorOutput) agentRows() (rows [][]any) {
	for _, a := range o.Agents {
		rows = append(rows, []any{a.Agent, a.describe(o.hasMemory())})
	}
	isWaiting := func(a AgentHealth) bool { return a.Wired && a.LastHook.IsZero() }
	if o.hasMemory() && slices.ContainsFunc(o.Agents, isWaiting) {
		rows = append(rows, []any{"", page.Faint("start the agent here, and approve the hooks if it asks")})
	}
	if len(rows) == 0 {
		rows = append(rows, []any{"agents", "none is wired; `annals init --agent NAME` wires one"})
	}
	if o.Global == nil {
		return rows
	}
	state := map[string]string{
		"shared":   "on; this repository has a memory of its own",
		"private":  "on; this repository's memory is private, and `annals init` shares it",
		"excluded": "on; this repository is left out, so hooks do nothing here",
		"none":     "on; this folder is left out or is no repository",
	}[o.Global.Here]
	rows = append(rows, []any{"global", state})
	if len(o.Global.Excluded) > 0 {
		rows = append(rows, []any{"left out", strings.Join(o.Global.Excluded, ", ")})
	}
	return rows
}

func (a AgentHealth) describe(hasMemory bool) any {
	var heard []string
	for _, t := range a.Hooks {
		if t.Heard {
			heard = append(heard, t.Path)
		}
	}
	through := "would be heard through " + strings.Join(heard, " and ")
	lastRan := "its hook last ran " + a.LastHook.Format(app.MinuteLayout) + " UTC"
	switch {
	case len(a.Hooks) == 0:
		return lastRan
	case len(heard) == 0:
		return page.Bad("would not be heard")
	case !a.LastHook.IsZero():
		return lastRan + "; " + through
	case hasMemory && a.Wired:
		return page.Notice("wired, but no hook has run yet; " + through)
	}
	return through
}
