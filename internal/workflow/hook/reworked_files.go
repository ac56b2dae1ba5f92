package hook

import (
	"context"
	"errors"

	"annals/internal/agent"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/workflow/rejection"
	"annals/internal/workspace"
)

// reworkedFiles notes what a session has tried and given up, at the stop of a turn that changed a file again or put one back.
func reworkedFiles() adviser {
	return adviser{name: "rework", due: reworkIsDue, advise: withStore(noteRework)}
}

// rework is what a session's hooks remember of its changes.
type rework struct {
	// Edits counts the changes to each file, and Reworked says that this turn changed one again.
	Edits    map[string]int `json:"edits,omitempty"`
	Reworked bool           `json:"reworked,omitempty"`
}

func (m *moment) rework() *rework { return sessionNote[rework](m, "retries") }

func (r *rework) count(outcome session.Outcome) {
	if r.Edits == nil {
		r.Edits = map[string]int{}
	}
	r.Reworked = r.Reworked || outcome.Discarded
	for _, path := range outcome.Changed {
		r.Edits[path]++
		r.Reworked = r.Reworked || r.Edits[path] > 1
	}
}

func reworkIsDue(_ context.Context, m *moment) bool {
	if len(m.outcome.Changed) > 0 || m.outcome.Discarded {
		m.rework().count(m.outcome)
	}
	return m.Kind == agent.EventStop && m.rework().Reworked
}

func noteRework(ctx context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
	m.rework().Reworked = false
	reader := m.recorder.Reader(ctx)
	defer reader.Close()
	err := rejected.Keeper{Store: ws.Store()}.NoteSession(ctx, reader, m.session, "")
	return nil, errors.Join(err, rejection.WatchRenames(ctx, ws))
}
