package carecmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/text"
)

// DoctorOutput is the answer of doctor.
type DoctorOutput struct {
	Findings
	Agents   []AgentHealth `json:"agents" jsonschema:"those that are wired here, or whose hooks have run"`
	Global   *GlobalHealth `json:"global,omitempty" jsonschema:"absent without a global set-up"`
	Sessions SessionHealth `json:"sessions"`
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
		Details: "Beyond verify, it checks the local store and the index (which it rebuilds if damaged), that git does not ignore or filter " +
			"the ledger, and that no event was lost to a revert or a removed worktree. It plays a payload through each hook that is wired, as its agent would, " +
			"and says when each last ran, what hooks have logged, and how large the session store is. Outside a repository it checks the global set-up.",
	}, withGlobalOnly(app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, _ app.NoInput) (out DoctorOutput, err error) {
		if err := s.Index.Check(ctx); err != nil {
			return out, err
		}
		if out.Findings, err = verify(ctx, env); err != nil {
			return out, err
		}
		findings, err := s.Checkup(ctx)
		out.add(findings...)
		out.checkAgents(ctx, s.Project)
		out.checkSessions(ctx, session.Open(s.Project))
		return out, err
	})))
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
	if damaged := slices.DeleteFunc(s.Recorded(), func(id session.ID) bool { return !s.LostSteps(id) }); len(damaged) > 0 {
		o.add(store.Finding{
			Code: "steps_lost", Severity: store.Untidy,
			Message: fmt.Sprintf("a damaged journal has lost steps of %s, such as %s", text.Plural(len(damaged), "session"), damaged[0]),
			Repair:  fmt.Sprintf("`annals session import` reads what the agent's transcript still has, and `annals session forget %s` drops the session", damaged[0]),
		})
	}
}

// Render prints the findings, then the agents and the sessions.
func (o DoctorOutput) Render(p *page.Page) {
	if o.hasMemory() || len(o.Findings.Findings) > 0 {
		o.Findings.Render(p)
	}
	rows := o.agentRows()
	if !o.hasMemory() {
		p.Table("", rows)
		return
	}
	size := fmt.Sprintf("%d, taking %.1f MB", o.Sessions.Count, float64(o.Sessions.Bytes)/1e6)
	if o.Sessions.Count > 0 {
		size += "; `annals session prune --before DATE` removes old ones"
	}
	p.Table("", append(rows, []any{"sessions", size}))
}
