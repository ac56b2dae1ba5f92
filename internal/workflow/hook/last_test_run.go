package hook

import (
	"context"
	"strings"

	"annals/internal/agent"
	"annals/internal/gate"
	"annals/internal/memory/failure"
	"annals/internal/text"
	"annals/internal/workspace"
)

// lastTestRun remembers the session's last test run, if it failed, for the forecast at its stop.
func lastTestRun() adviser {
	return adviser{
		name:   "last test run",
		events: []agent.EventKind{agent.EventPostTool},
		due:    func(_ context.Context, m *moment) bool { return m.outcome.Run != nil },
		advise: withStore(noteTestRun),
	}
}

// failedTest holds the session's last test run if that failed, and otherwise nil.
func (m *moment) failedTest() **gate.LastTest { return sessionNote[*gate.LastTest](m, "failed_test") }

func noteTestRun(_ context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
	run := m.outcome.Run
	failures := run.Report.Failures
	switch {
	case strings.HasPrefix(run.Command, "annals finish") && !run.Failed:
		*m.failedTest() = nil
	case isOwnCommand(run) || !run.Tests:
	case run.Failed || len(failures)+run.Report.Failed > 0:
		command := text.Line(ws.Store().Redactor().Text(run.Command), 120)
		last := &gate.LastTest{Command: command, Content: run.Content.All, Failure: "see its output"}
		if len(failures) > 0 {
			last.Failure = failure.SignatureOf(failures[0]).Headline()
		}
		*m.failedTest() = last
	case !run.Unproven:
		*m.failedTest() = nil
	}
	return nil, nil
}
