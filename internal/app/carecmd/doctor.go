package carecmd

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/wire"
	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/problem"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/workflow/hooklog"
)

// DoctorOutput is the answer of doctor.
type DoctorOutput struct {
	Findings
	Agents   []AgentHealth `json:"agents" jsonschema:"those that are wired here, or whose hooks have run"`
	Sessions SessionHealth `json:"sessions"`
}

// AgentHealth says whether an agent's hooks are at work.
type AgentHealth struct {
	Agent    agent.Name `json:"agent"`
	Wired    bool       `json:"wired"`
	LastHook time.Time  `json:"last_hook,omitzero" jsonschema:"absent if none has run"`
}

// SessionHealth is the size of the session store.
type SessionHealth struct {
	Count int   `json:"count"`
	Bytes int64 `json:"bytes"`
}

// Doctor declares `annals doctor`.
func Doctor() app.Capability {
	return app.Define(app.Capability{
		Name:    "doctor",
		Summary: "Diagnose the set-up, the stores and the ledger",
		Details: "Beyond verify, it checks the local store and the index (which it rebuilds if damaged), that git does not ignore " +
			"the ledger, and that no event was lost to a revert or a removed worktree. It says when each agent's hook last ran, " +
			"what hooks have logged, and how large the session store is.",
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, _ app.NoInput) (out DoctorOutput, err error) {
		if err := s.Index.Check(ctx); err != nil {
			return out, err
		}
		if out.Findings, err = verify(ctx, env, s); err != nil {
			return out, err
		}
		if err := s.Local.Check(ctx); err != nil {
			e := problem.From(err)
			out.add(store.Finding{Code: e.Code, Severity: store.Harm, Message: e.Message, Repair: e.Hint})
		}
		out.add(CheckIgnored(ctx, s)...)
		if s.Project.Mode != project.Normal {
			out.add(store.Finding{
				Code: "read_only", Severity: store.Untidy, Message: "the git directory is read-only, so other worktrees do not see what is written here yet",
				Repair: "run any annals command here from outside the sandbox",
			})
		}
		out.checkAgents(s.Project)
		out.checkSessions(ctx, session.Open(s.Project))
		lost, err := s.Lost(ctx)
		out.add(lostEvents("events_reverted", lost.Reverted, "that this branch's history held")...)
		out.add(lostEvents("events_stranded", lost.Stranded, "from a worktree or branch that is gone")...)
		return out, err
	}))
}

func (o *DoctorOutput) checkAgents(p *project.Project) {
	wired := wire.Wired(p.Root)
	o.Agents = []AgentHealth{}
	for _, name := range append(agent.Known(), agent.Generic) {
		if h := (AgentHealth{name, slices.Contains(wired, name), hooklog.LastRun(p, name)}); h.Wired || !h.LastHook.IsZero() {
			o.Agents = append(o.Agents, h)
		}
	}
	o.add(CheckProgram(wired)...)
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

func (o *DoctorOutput) checkSessions(ctx context.Context, s *session.Store) {
	sealErr := s.SealAll(ctx)
	all, err := s.List(ctx)
	o.Sessions = SessionHealth{len(all), s.Size()}
	if err = errors.Join(sealErr, err); err != nil {
		o.add(store.Finding{
			Code: "session_store_damaged", Severity: store.Harm, Message: err.Error(),
			Repair: "move " + s.GitDir() + " away; this clone's steps are then sealed again from their journals, though most files' content is lost",
		})
	}
}

// Render prints the findings, then the agents and the sessions.
func (o DoctorOutput) Render(p *page.Page) {
	o.Findings.Render(p)
	var rows [][]any
	for _, a := range o.Agents {
		var state any = "its hook last ran " + a.LastHook.Format(app.MinuteLayout) + " UTC"
		if a.LastHook.IsZero() {
			state = page.Notice("wired, but no hook has run yet: start it here, and approve the hooks if it asks")
		}
		rows = append(rows, []any{a.Agent, state})
	}
	if len(rows) == 0 {
		rows = append(rows, []any{"agents", "none is wired; `annals init --agent NAME` wires one"})
	}
	size := fmt.Sprintf("%d, taking %.1f MB", o.Sessions.Count, float64(o.Sessions.Bytes)/1e6)
	if o.Sessions.Count > 0 {
		size += "; `annals session prune --before DATE` removes old ones"
	}
	p.Table("", append(rows, []any{"sessions", size}))
}
