package hook

import (
	"context"
	"strings"

	"annals/internal/agent"
	"annals/internal/gate"
	"annals/internal/text"
	"annals/internal/workflow/judge"
	"annals/internal/workspace"
)

// taskForecast asks the gate, at the end of a turn that changed files, whether the agent should go on with its task.
func taskForecast() adviser {
	return adviser{
		name:   "stop",
		events: []agent.EventKind{agent.EventStop},
		slow:   true, // it may run the gate's quick command
		due:    func(_ context.Context, m *moment) bool { return m.Subagent == "" && m.turnChangedFiles },
		advise: withStore(forecast),
	}
}

func forecast(ctx context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
	const findingsShown = 5
	g := judge.Gate(ws)
	if err := g.Attach(ctx, ws.Actor.Session, ws.Actor.Name); err != nil {
		return nil, err
	}
	failing, mode, err := g.Stop(ctx, *m.failedTest())
	if len(failing) == 0 {
		return nil, err
	}
	var reason strings.Builder
	reason.WriteString(agent.SentBack + " as things stand, the active task is not ready for `annals finish`.\n")
	for _, v := range failing {
		reason.WriteString(v.Name + ":\n" + judge.DescribeFindings(v.Findings[:min(len(v.Findings), findingsShown)], "  "))
	}
	said := text.Safe(text.Cut(reason.String(), maxContext-200))
	if mode != gate.StopBlock {
		return []advice{{kind: kindWarning, text: said}}, err
	}
	said += "If you are stopping on purpose, such as to ask the user something, stop again: this is said once."
	return []advice{{kind: kindSendBack, text: said}}, err
}
