package workspace

import (
	"context"
	"time"

	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
	"annals/internal/text"
	"annals/internal/text/commitmsg"
)

// Provenance is what a workspace has open to say where lines came from.
type Provenance struct {
	blame.Blamer
	// SessionStore is the store behind the reader of sessions.
	SessionStore *session.Store
	gate         *gate.Gate
	tasks        map[session.ID][]task.Assignment
}

// Provenance seals what hooks have left, and opens the sessions with their index.
func (w *Workspace) Provenance(ctx context.Context) (*Provenance, error) {
	if w.provenance != nil {
		return w.provenance, nil
	}
	s, err := w.OpenStore(ctx)
	if err != nil {
		return nil, err
	}
	p := &Provenance{SessionStore: session.Open(s.Project), gate: &gate.Gate{Store: s}, tasks: map[session.ID][]task.Assignment{}}
	if err := p.SessionStore.SealPending(ctx); err != nil {
		w.Warn("some steps cannot be read yet: %v", err)
	}
	trails, err := trail.Open(ctx, s.Project, p.SessionStore, w.Report)
	if err != nil {
		return nil, err
	}
	p.Blamer = blame.Blamer{Project: s.Project, Sessions: p.SessionStore.Reader(ctx), Trails: trails, Ledger: s.Index, TaskAt: p.taskAt, Warn: w.Warn}
	w.provenance = p
	faults, err := trails.Faults(ctx)
	if len(faults) > 0 {
		w.Warn("%s could not be read: %s", text.Plural(len(faults), "session"), faults[0])
	}
	return p, err
}

func (p *Provenance) close() error {
	if p == nil {
		return nil
	}
	p.Sessions.Close()
	return p.Trails.Close()
}

func (p *Provenance) taskAt(ctx context.Context, id session.ID, at time.Time) (t blame.Task, err error) {
	tasks, known := p.tasks[id]
	if !known {
		if tasks, err = p.gate.Assignments(ctx, string(id)); err != nil {
			return t, err
		}
		p.tasks[id] = tasks
	}
	if i := task.AssignmentAt(tasks, at); i >= 0 {
		t = blame.Task{ID: tasks[i].Task, Fixing: commitmsg.IsFix(tasks[i].Title)}
	}
	return t, nil
}

// Blame blames a repository-relative file at a revision, or with none in the work tree.
func (w *Workspace) Blame(ctx context.Context, path, rev string) (*blame.File, error) {
	p, err := w.Provenance(ctx)
	if err != nil {
		return nil, err
	}
	if w.Blames != nil {
		return w.cachedBlame(ctx, p, path, rev)
	}
	return p.File(ctx, path, rev)
}
