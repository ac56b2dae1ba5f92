package hook

import (
	"context"
	"time"

	"annals/internal/agent"
	"annals/internal/provenance/fixes"
	"annals/internal/provenance/session"
	"annals/internal/workflow/fixguard"
)

// newFixCommits takes in the fixes that HEAD has gained, for undoneFixes.
func newFixCommits() adviser {
	return adviser{
		name:   "new fixes",
		events: []agent.EventKind{agent.EventStart, agent.EventPrompt, agent.EventPostTool},
		due: func(ctx context.Context, m *moment) bool {
			mayHaveMoved := m.Kind != agent.EventPostTool || m.Call.Kind == agent.CallCommand
			if !mayHaveMoved || !fixes.Open(m.project).IsBehind(ctx) {
				return false
			}
			// One try for each HEAD, or a history that is too slow to read would hold up every command.
			tried, head := sessionNote[string](m, "fixes_tried"), m.project.Commit(ctx)
			isNew := *tried != head
			*tried = head
			return isNew
		},
		advise: func(ctx context.Context, m *moment) ([]advice, error) {
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			err := fixes.Open(m.project).UpdateBriefly(ctx)
			if ctx.Err() != nil {
				return nil, nil // `annals scan` has the time
			}
			if err == nil {
				*sessionNote[string](m, "fixes_tried") = ""
			}
			return nil, err
		},
	}
}

// greenedTests takes in the edits that made a failing test pass, for undoneFixes, once the turn's steps are sealed.
func greenedTests() adviser {
	return adviser{
		name:   "green tests",
		events: []agent.EventKind{agent.EventPostTool, agent.EventStop, agent.EventEnd},
		due: func(_ context.Context, m *moment) bool {
			run := m.outcome.Run
			if m.Kind != agent.EventPostTool {
				return m.testColours().Greened
			}
			if run != nil && run.Tests {
				m.testColours().add(run.Failed || run.Report.Failed > 0)
			}
			return false
		},
		advise: func(ctx context.Context, m *moment) (_ []advice, err error) {
			colours := m.testColours()
			colours.Greened = false
			colours.Read, err = fixguard.UpdateSession(ctx, m.project, m.session, colours.Read)
			return nil, err
		},
	}
}

// testColours says whether a session has seen tests fail, and whether it has run any since.
type testColours struct {
	Red     bool `json:"red,omitempty"`
	Greened bool `json:"greened,omitempty"`
	// Read is how far the session's fixes have been taken in.
	Read session.Position `json:"read,omitzero"`
}

func (m *moment) testColours() *testColours { return sessionNote[testColours](m, "test_colours") }

// add notes a run. One that fails may still have turned some tests green.
func (c *testColours) add(failed bool) {
	c.Greened = c.Greened || c.Red
	c.Red = failed
}
