package gate

import (
	"context"
	"time"

	"annals/internal/code"
	"annals/internal/gate/task"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/local"
	"annals/internal/store/worktree"
)

// baseline is how a checkout stood when work on a task began in it, or began again.
type baseline struct {
	At       time.Time         `json:"at"`
	Branch   string            `json:"branch"`
	Snapshot worktree.Snapshot `json:"snapshot"`
	// Reflog is how many entries the branch's reflog had.
	Reflog int `json:"reflog,omitempty"`
	// Outlines holds the tests and names of source files that no commit has, by blob.
	Outlines map[string]code.Outline `json:"outlines"`
	// Earlier is what the task had changed before it was paused. So starting
	// again neither excuses those changes nor takes on what was done in between.
	Earlier []change `json:"earlier,omitempty"`
	// Unsaved holds the events that the ledger lacked already.
	Unsaved []event.ID `json:"unsaved,omitempty"`
	// Quick is the command that a stop may run. It is kept here, where no merge can change it.
	Quick string `json:"quick,omitempty"`
	// SentBack holds the contents that a stop has been answered for.
	SentBack []string `json:"sent_back,omitempty"`
}

func (g *Gate) baselines() local.Table[baseline] {
	return local.NewTable[baseline](g.Store.Local, "baseline")
}

func (g *Gate) baselineKey(id event.ItemID) string { return g.Store.Checkout + " " + string(id) }

// takeSnapshot takes a snapshot of the checkout, and adds the outlines of its dirty source files to b.
func (g *Gate) takeSnapshot(ctx context.Context, b *baseline) (worktree.Snapshot, error) {
	repo := g.Store.Project.Repo
	s, err := (&worktree.Reader{Format: repo.Format()}).Take(ctx, repo, worktree.Snapshot{})
	if b.Outlines == nil {
		b.Outlines = map[string]code.Outline{}
	}
	for path, d := range s.Dirty {
		key := outlineKey(path, d.Blob)
		_, known := b.Outlines[key]
		readable := d.Blob != "" && !d.Unread
		if !known && readable && code.IsSource(path) {
			b.Outlines[key] = code.OutlineOf(path, worktree.Bytes(repo, path))
		}
	}
	return s, err
}

func outlineKey(path, blob string) string { return blob + " " + path }

// Start makes a task this checkout's active one, and notes the baseline. With
// no name, it adds the planned task first. It does not touch the work tree.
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
			it, err = g.addUnsaved(ctx, p)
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
	b.At, b.Branch, b.Quick, b.Unsaved = g.Store.Now(), g.Store.Branch, g.redacted(g.Settings).Quick, nil
	for _, e := range unsaved {
		b.Unsaved = append(b.Unsaved, e.ID)
	}
	b.Reflog = len(g.Store.Project.Reflog(ctx, b.Branch))
	if b.Snapshot, err = g.takeSnapshot(ctx, &b); err != nil {
		return err
	}
	// Working this out now spares finish from it.
	if _, err := b.Snapshot.Content(ctx, g.Store.Project.Repo); err != nil {
		return err
	}
	started := task.Started{Terms: task.TermsOf(it), Settings: g.Settings}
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
		in, err := g.newInspection(ctx, Claim{})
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
	kept := baseline{Earlier: in.changes, Outlines: in.baseline.Outlines}
	if in.changesErr != nil {
		kept.Earlier = in.baseline.Earlier
	}
	if done {
		kept = baseline{}
	}
	if err := g.baselines().Put(ctx, g.baselineKey(in.task.ID), kept); err != nil {
		return err
	}
	return g.activeTasks().Put(ctx, g.Store.Checkout, "")
}
