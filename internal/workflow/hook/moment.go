package hook

import (
	"context"

	"annals/internal/agent"
	"annals/internal/memory"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/workflow/told"
	"annals/internal/workspace"
)

// moment is one event as the advisers see it.
type moment struct {
	agent.Event
	project  *project.Project
	session  session.ID
	recorder *session.Recorder
	// outcome is what recording the event found out: the files met or changed, the edits planned, the command's result.
	outcome session.Outcome

	repeated         bool // the event was delivered before
	lostContext      bool // the model has just lost all that it was told
	turnChangedFiles bool
	catchingUp       bool // the documents and the history are still being read
	// recordedFailures are the records of the command's failures, once knownFailures has looked them up.
	recordedFailures []item.Item

	notes  notes
	advice []advice // given so far, and not yet delivered
	reply  agent.Reply
	// observations are those of the log that are not yet written.
	observations []told.Observation

	stamp        *index.Stamp
	workspace    *workspace.Workspace
	workspaceErr error
}

// beforeCommand reports whether the agent is about to run a shell command.
func (m *moment) beforeCommand() bool {
	return m.Kind == agent.EventPreTool && m.Call.Kind == agent.CallCommand
}

// storeStamp stands for the state of the stores before this hook opened them. An adviser
// that keeps a copy of something stored need not open them while the stamp stays the same.
// It is "" when that cannot be told cheaply.
func (m *moment) storeStamp() index.Stamp {
	if m.stamp == nil {
		m.stamp = new(index.StampOf(m.project))
	}
	return *m.stamp
}

// storesAreAsAt reports whether the stores are known not to have changed since a stamp.
func (m *moment) storesAreAsAt(stamp index.Stamp) bool {
	return stamp != "" && stamp == m.storeStamp()
}

// mayHaveItemsAbout reports whether any item may concern one of these files. It opens no store.
func (m *moment) mayHaveItemsAbout(ctx context.Context, paths []string) bool {
	if len(paths) == 0 {
		return false
	}
	silent, _ := index.Silent(m.project, m.storeStamp(), memory.WithFormerNames(ctx, m.project, paths))
	return !silent
}

// open returns the workspace with its store open, acting in the session's name.
// After a command, it is that of the checkout in which the command ran.
func (m *moment) open(ctx context.Context) (*workspace.Workspace, error) {
	if m.workspace != nil {
		return m.workspace, m.workspaceErr
	}
	m.storeStamp()
	options := workspace.Options{Hurried: true, Actor: event.Actor{Kind: event.Agent, Name: string(m.Agent), Session: string(m.session)}}
	m.workspace = workspace.Of(m.project, options)
	if run := m.outcome.Run; run != nil && run.Root != m.project.Root {
		options.Dir = run.Root
		m.workspace = workspace.New(options)
	}
	_, m.workspaceErr = m.workspace.OpenStore(ctx)
	return m.workspace, m.workspaceErr
}

// closeWorkspace closes what open opened. It first renews the filter of paths, which spares later hooks from opening it.
func (m *moment) closeWorkspace(ctx context.Context) error {
	ws, openErr := m.workspace, m.workspaceErr
	m.workspace, m.workspaceErr = nil, nil
	if ws == nil || openErr != nil {
		return nil
	}
	defer ws.Close()
	_, filterIsCurrent := index.Silent(m.project, m.storeStamp(), nil)
	if filterIsCurrent || ws.Project() != m.project {
		return nil
	}
	return ws.Store().Index.WriteFilter(ctx, m.storeStamp())
}

// withStore adapts advice that needs the store.
func withStore(advise func(context.Context, *moment, *workspace.Workspace) ([]advice, error)) func(context.Context, *moment) ([]advice, error) {
	return func(ctx context.Context, m *moment) ([]advice, error) {
		ws, err := m.open(ctx)
		if err != nil {
			return nil, err
		}
		return advise(ctx, m, ws)
	}
}

// always is the test of an adviser that is due at every event that it listens to.
func always(context.Context, *moment) bool { return true }
