package hook

import (
	"context"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/shell"
	"annals/internal/gate"
	"annals/internal/gate/check"
	"annals/internal/memory/failure"
	"annals/internal/provenance/session"
	"annals/internal/text"
	"annals/internal/workflow/judge"
	"annals/internal/workspace"
)

// checkRuns tells the gate of each run of the tests, the linter or the build, and remembers the session's last test run for its stop.
func checkRuns() adviser {
	return adviser{
		name:   "check runs",
		events: []agent.EventKind{agent.EventPostTool},
		due:    func(_ context.Context, m *moment) bool { return m.outcome.Run != nil },
		advise: withStore(noteCheckRun),
	}
}

// failedTest holds the session's last test run if that failed, and otherwise nil.
func (m *moment) failedTest() **gate.LastTest { return sessionNote[*gate.LastTest](m, "failed_test") }

func noteCheckRun(ctx context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
	ran := m.outcome.Run
	if isOwnCommand(ran) {
		if strings.HasPrefix(ran.Command, "annals finish") && !ran.Failed {
			*m.failedTest() = nil
		}
		return nil, nil
	}
	command := check.Read(ran.Line)
	if command.OtherCode { // it says nothing of this work
		return nil, nil
	}
	failed := ran.Failed || len(check.Failures(ran.Report, false))+ran.Report.Failed > 0
	if shell.Analyze(ran.Line).Masked && len(ran.Report.Failures) > 0 && !check.RanTests(ran.Report) {
		failed = true
	}
	unknown := ran.Unproven && !failed
	if unknown || (!ran.Tests && command.Kinds == 0) {
		return nil, nil
	}
	if ran.Tests {
		*m.failedTest() = lastTest(ws, ran, failed)
	}
	return nil, judge.Gate(ws).NoteRun(ctx, gate.Run{Command: ran.Command, Content: ran.Content, Failed: failed, Report: ran.Report})
}

func lastTest(ws *workspace.Workspace, ran *session.Run, failed bool) *gate.LastTest {
	if !failed {
		return nil
	}
	command := text.Line(ws.Store().Redactor().Text(ran.Command), 120)
	last := &gate.LastTest{Command: command, Content: ran.Content.All, Failure: "see its output"}
	for i, f := range ran.Report.Failures {
		if i == 0 {
			last.Failure = failure.SignatureOf(f).Headline()
		}
		last.Keys = append(last.Keys, check.FailureOf(f).Key)
	}
	return last
}
