package hook

import (
	"context"

	"annals/internal/agent"
	"annals/internal/store/event"
	"annals/internal/workflow/learn"
	"annals/internal/workflow/learn/detect"
	"annals/internal/workflow/told"
	"annals/internal/workspace"
)

// learntFixes gives, with a failure, what worked when an earlier session met it.
func learntFixes() adviser {
	return adviser{
		name:   "mistake",
		events: []agent.EventKind{agent.EventPostTool},
		due: func(_ context.Context, m *moment) bool {
			run, ran := m.endedRun()
			return ran && len(run.Complaints) > 0
		},
		advise: withStore(recallLearnt),
	}
}

// endedRun returns the command line that has just ended, if there is one.
func (m *moment) endedRun() (detect.Run, bool) {
	switch {
	case m.outcome.Command == nil:
		return detect.Run{}, false
	case m.outcome.Run == nil:
		return detect.RunOf(*m.outcome.Command, nil)
	}
	return detect.RunOf(*m.outcome.Command, &m.outcome.Run.Report)
}

func recallLearnt(ctx context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
	run, _ := m.endedRun()
	mistake, found, err := learn.After(ctx, ws.Store(), m.session, run)
	if !found {
		return nil, err
	}
	a := advice{kind: kindNote, text: learn.Remedy(mistake), facts: []string{"after " + event.Digest(mistake.Title, mistake.Message)}}
	if mistake.ID != "" {
		a.items = []event.ItemID{mistake.ID}
		m.observe(mistake.ID, told.MistakeMade, "the command failed in that way")
	}
	return []advice{a}, nil
}
