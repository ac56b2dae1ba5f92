package gate

import (
	"context"

	"annals/internal/gate/task"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/item"
)

// Start makes a task this checkout's active one, and notes the baseline. With
// no name, it adds the planned task first. It does not touch the work tree.
// At a task's first start, what the checkout's session has changed already counts as its work.
func (g *Gate) Start(ctx context.Context, name string, p Plan) (it item.Item, err error) {
	err = g.Store.Locked(ctx, func() error {
		active, err := g.Active(ctx)
		if err != nil {
			return err
		}
		if name != "" {
			it, err = g.open(ctx, name)
			if err != nil || it.ID == active {
				return err
			}
		}
		if active != "" {
			return problem.Invalid("task_active", "task %s is active in this checkout", active).
				WithHint("`annals finish` or `annals task pause` comes first; another worktree can have another task")
		}
		if name == "" {
			it, err = g.nameWork(ctx, p)
		}
		if err == nil {
			err = g.activate(ctx, it)
		}
		if err == nil {
			it, err = g.item(ctx, it.ID)
		}
		return err
	})
	return it, err
}

func (g *Gate) addUnsaved(ctx context.Context, p Plan) (item.Item, error) {
	draft, err := g.draft(ctx, p)
	if err == nil {
		err = g.Store.Note(ctx, draft)
	}
	if err != nil {
		return item.Item{}, err
	}
	return g.item(ctx, draft.Item)
}

func (g *Gate) activate(ctx context.Context, it item.Item) error {
	where, err := g.activeAnywhere(ctx)
	if err != nil {
		return err
	}
	if where[it.ID] != "" {
		return problem.Invalid("task_active", "task %s is active in another worktree", it.ID).WithHint("run `annals task pause` there first")
	}
	b, _, err := g.baselines().Get(ctx, g.baselineKey(it.ID))
	if err != nil {
		return err
	}
	unsaved, err := g.Store.Index.Unsaved(ctx)
	if err != nil {
		return err
	}
	b.At = g.Store.Now()
	b.Branch = g.Store.Branch
	b.Quick = g.redacted(g.Settings).Quick
	b.Unsaved = nil
	for _, e := range unsaved {
		b.Unsaved = append(b.Unsaved, e.ID)
	}
	b.Reflog = len(g.Store.Project.Reflog(ctx, b.Branch))
	tree, err := g.inspectTree(ctx, &b)
	if err != nil {
		return err
	}
	b.Snapshot = tree.Snapshot
	started := task.Started{Terms: task.TermsOf(it), Settings: g.Settings}
	if b.WorkBegan.IsZero() {
		s, err := g.addSessionWork(ctx, &b, tree)
		if err != nil {
			return err
		}
		started.Settings = g.settingsBefore(ctx, s)
	}
	if started.Rules, err = g.Rules(ctx); err != nil {
		return err
	}
	if err := g.Store.Note(ctx, store.Draft{Item: it.ID, Op: task.OpStarted, Body: started}); err != nil {
		return err
	}
	if err := g.baselines().Put(ctx, g.baselineKey(it.ID), b); err != nil {
		return err
	}
	return g.activeTasks().Put(ctx, g.Store.Checkout, it.ID)
}

// Pause leaves the active task for later. It does not touch the work tree.
func (g *Gate) Pause(ctx context.Context) (it item.Item, err error) {
	err = g.Store.Locked(ctx, func() error {
		active, err := g.open(ctx, "")
		if err != nil {
			return err
		}
		in, err := g.newInspection(ctx, Claim{Task: string(active.ID)})
		if err != nil {
			return err
		}
		if err := g.Store.Note(ctx, store.Draft{Item: in.task.ID, Op: task.OpPaused, Body: task.Reason{}}); err != nil {
			return err
		}
		if it, err = g.item(ctx, in.task.ID); err != nil {
			return err
		}
		return g.deactivate(ctx, in, false)
	})
	return it, err
}

// deactivate ends a task's being active. Unless it is done, its changes so far are kept for when it is started again.
func (g *Gate) deactivate(ctx context.Context, in *inspection, done bool) error {
	kept := baseline{Earlier: in.changes, Outlines: in.baseline.Outlines, origin: in.baseline.origin}
	if in.changesErr != nil {
		kept.Earlier = in.baseline.Earlier
	}
	if done {
		kept = baseline{}
	}
	if err := g.baselines().Put(ctx, g.baselineKey(in.task.ID), kept); err != nil {
		return err
	}
	err := g.mark(ctx, func(m *marks) {
		m.Unnamed = ""
		m.SetAside = g.Store.Now()
		if done {
			m.Accepted = m.SetAside
		}
	})
	if err != nil {
		return err
	}
	return g.activeTasks().Put(ctx, g.Store.Checkout, "")
}

// settingsBefore returns the gate's settings as they stood before a session's work. They are today's, unless that session touched the config.
func (g *Gate) settingsBefore(ctx context.Context, s Session) task.Settings {
	if !s.TouchedConfig {
		return g.Settings
	}
	return g.SettingsAt(ctx, s.Base)
}

// TakenIn returns the files that the active task had changed before it was started.
func (g *Gate) TakenIn(ctx context.Context, it item.Item) ([]string, error) {
	b, _, err := g.baselines().Get(ctx, g.baselineKey(it.ID))
	return changedPaths(ownChanges(b.Earlier)), err
}
