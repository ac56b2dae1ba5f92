package hook

import (
	"context"

	"annals/internal/agent"
	"annals/internal/workspace"
)

// fileRecords tells what is recorded about a file when the model first reads or edits it.
func fileRecords() adviser {
	return adviser{
		name:   "file",
		events: []agent.EventKind{agent.EventPreTool, agent.EventPostTool},
		due:    fileRecordsAreDue,
		advise: withStore(func(ctx context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
			told := m.toldRecords()
			about, err := ws.Memory().AboutFiles(ctx, told, told.Unasked(m.outcome.Paths))
			return note(about), err
		}),
	}
}

func fileRecordsAreDue(ctx context.Context, m *moment) bool {
	if len(m.outcome.Paths) == 0 {
		return false
	}
	told := m.toldRecords()
	paths := told.Unasked(m.outcome.Paths)
	if m.mayHaveItemsAbout(ctx, paths) {
		return true
	}
	told.Files = append(told.Files, paths...)
	return false
}
