package hook

import (
	"context"
	"errors"
	"slices"

	"annals/internal/agent"
	"annals/internal/provenance/session"
	"annals/internal/workflow/learn"
	"annals/internal/workspace"
)

// learning learns from a session's steps at each stop. At a start it does so for sessions that never stopped, before the brief is given.
func learning() adviser {
	return adviser{name: "learning", due: learningIsDue, advise: withStore(learnFromSteps)}
}

// hasUnlearnt says that the session has run a command or changed a file since it was last learnt from.
func (m *moment) hasUnlearnt() *bool { return sessionNote[bool](m, "unlearnt") }

func learningIsDue(_ context.Context, m *moment) bool {
	if m.outcome.Command != nil || len(m.outcome.Changed) > 0 {
		*m.hasUnlearnt() = true
		_ = learn.MarkPending(m.project, m.session) // without the mark, its stop or the next import still learns from it
	}
	ends := m.Kind == agent.EventStop || m.Kind == agent.EventEnd
	return m.Kind == agent.EventStart || (ends && *m.hasUnlearnt())
}

func learnFromSteps(ctx context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
	if m.Kind == agent.EventStart {
		return nil, errors.Join(learnFromOthers(ctx, m, ws), m.learntFilter().load(ctx, m))
	}
	if err := learn.UpdatePending(ctx, ws.Store(), m.session, []session.ID{m.session}); err != nil {
		return nil, err
	}
	*m.hasUnlearnt() = false
	if !ws.Config.Learn.SaveAtStop {
		return nil, nil
	}
	_, err := learn.Save(ctx, ws.Store())
	return nil, err
}

func learnFromOthers(ctx context.Context, m *moment, ws *workspace.Workspace) error {
	const most = 4 // sessions; the next start goes on
	others := slices.DeleteFunc(learn.Pending(m.project), func(id session.ID) bool { return id == m.session })
	if len(others) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience/2) // the rest is the brief's
	defer cancel()
	err := learn.UpdatePending(ctx, ws.Store(), m.session, others[:min(len(others), most)])
	if ctx.Err() != nil {
		return nil
	}
	return err
}
