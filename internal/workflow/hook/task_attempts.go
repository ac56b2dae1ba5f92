package hook

import (
	"context"

	"annals/internal/agent"
	"annals/internal/workflow/judge"
	"annals/internal/workspace"
)

// taskAttempts makes the session an attempt at the active task, which may have been started before a prompt or by a command.
func taskAttempts() adviser {
	return adviser{
		name:   "attempt",
		events: []agent.EventKind{agent.EventPrompt, agent.EventPostTool},
		due:    func(_ context.Context, m *moment) bool { return m.Kind == agent.EventPrompt || m.outcome.Run != nil },
		advise: withStore(func(ctx context.Context, _ *moment, ws *workspace.Workspace) ([]advice, error) {
			return nil, judge.Gate(ws).Attach(ctx, ws.Actor.Session, ws.Actor.Name)
		}),
	}
}
