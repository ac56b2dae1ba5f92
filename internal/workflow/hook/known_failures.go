package hook

import (
	"cmp"
	"context"
	"strings"

	"annals/internal/agent"
	"annals/internal/memory"
	"annals/internal/provenance/session"
	"annals/internal/workspace"
)

// knownFailures counts a command's failures and hands back their fixes. When a failure
// with no record goes away, it keeps the edits in between as a candidate. The failures
// in an old log get their fixes too, and are not counted.
func knownFailures() adviser {
	return adviser{
		name:   "failure",
		events: []agent.EventKind{agent.EventPostTool},
		due: func(_ context.Context, m *moment) bool {
			if quoted := m.outcome.Quoted; quoted != nil {
				return len(quoted.Report.Failures) > 0 && !isOwnCommand(quoted)
			}
			return m.outcome.Run != nil && !isOwnCommand(m.outcome.Run)
		},
		advise: withStore(recallFailures),
	}
}

// isOwnCommand reports whether the agent ran Annals, whose answer quotes failures that it has counted itself.
func isOwnCommand(run *session.Run) bool { return strings.HasPrefix(run.Command, "annals ") }

// toldRecords holds the records that this model context has been told.
func (m *moment) toldRecords() *memory.Told { return contextNote[memory.Told](m, "told") }

func recallFailures(ctx context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
	ran := cmp.Or(m.outcome.Run, m.outcome.Quoted)
	run := memory.Run{Command: ran.Command, Content: ran.Content, Failed: ran.Failed, Unproven: ran.Unproven, Report: ran.Report}
	run.Uncounted = m.outcome.Quoted != nil
	observed, err := ws.Memory().Observe(ctx, run)
	if err != nil {
		return nil, err
	}
	known := memory.AboutFailures(m.toldRecords(), observed, string(m.session), m.Call.Result.Output)
	given := advice{kind: kindNote, text: known}
	for _, f := range observed.Failures {
		if it, recorded := f.Exact(); recorded {
			m.recordedFailures = append(m.recordedFailures, it)
			given.items = append(given.items, it.ID)
		}
	}
	if run.Uncounted {
		return []advice{given}, nil
	}

	origin := memory.RunOrigin{Session: string(m.session), Moment: ran.Moment, Touched: m.recorder.Touched(), Tests: ran.Tests}
	origin.EditsSince = func(since int64) ([]memory.FileEdit, error) {
		changes, err := m.recorder.ChangesSince(ctx, since)
		edits := make([]memory.FileEdit, len(changes))
		for i, c := range changes {
			edits[i] = memory.FileEdit(c)
		}
		return edits, err
	}
	return []advice{given}, ws.Memory().Keep(ctx, sessionNote[memory.Watchlist](m, "vigil"), run, observed, origin)
}
