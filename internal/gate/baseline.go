package gate

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"annals/internal/code"
	"annals/internal/gate/activity"
	"annals/internal/store/event"
	"annals/internal/store/git"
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
	// Earlier is what the work had changed before the snapshot: before a pause, or before a task was started late.
	// So starting neither excuses those changes nor takes on what others did in between.
	Earlier []change `json:"earlier,omitempty"`
	origin
	// Unsaved holds the events that the ledger lacked already.
	Unsaved []event.ID `json:"unsaved,omitempty"`
	// Quick is the command that a stop may run. It is kept here, where no merge can change it.
	Quick string `json:"quick,omitempty"`
	// SentBack holds the contents that a stop has been answered for.
	SentBack []string `json:"sent_back,omitempty"`
}

// origin is the state before the work's first change, by which a failure is known to be old.
type origin struct {
	Commit    string    `json:"commit,omitempty"`
	Content   string    `json:"content,omitempty"`
	WorkBegan time.Time `json:"work_began,omitzero"`
	// SessionBegan is set if a session made that change, and had changed nothing between this time and then.
	SessionBegan time.Time `json:"session_began,omitzero"`
}

func (g *Gate) baselines() local.Table[baseline] {
	return local.NewTable[baseline](g.Store.Local, "baseline")
}

func (g *Gate) baselineKey(id event.ItemID) string { return g.Store.Checkout + " " + string(id) }

// marks is where one piece of work in a checkout ends and the next begins.
type marks struct {
	// Accepted is when work was last accepted, and SetAside when a task was last paused, left unfinished or cancelled.
	Accepted time.Time `json:"accepted,omitzero"`
	SetAside time.Time `json:"set_aside,omitzero"`
	// Unnamed is the task that finish made for work that had none, while that work stands refused.
	Unnamed       event.ItemID `json:"unnamed,omitempty"`
	UnnamedBranch string       `json:"unnamed_branch,omitempty"`
}

func (g *Gate) markTable() local.Table[marks] {
	return local.NewTable[marks](g.Store.Local, "work marks")
}

func (g *Gate) marks(ctx context.Context) (marks, error) {
	m, _, err := g.markTable().Get(ctx, g.Store.Checkout)
	return m, err
}

func (g *Gate) mark(ctx context.Context, update func(*marks)) error {
	m, err := g.marks(ctx)
	if err != nil {
		return err
	}
	update(&m)
	return g.markTable().Put(ctx, g.Store.Checkout, m)
}

// inspectTree notes what the checkout holds, and adds the outlines of its dirty source files to b.
func (g *Gate) inspectTree(ctx context.Context, b *baseline) (worktree.Whole, error) {
	repo := g.Store.Project.Repo
	tree, err := worktree.Inspect(ctx, repo, worktree.Snapshot{})
	for path, d := range tree.Dirty {
		if d.Mode == git.ModeSubmodule || d.Unread {
			continue
		}
		b.outline(path, d.Blob, func() []byte { return worktree.Bytes(repo, path) })
		if inner, nested := git.At(filepath.Join(repo.Root, d.Repository)); nested && d.Repository != "" {
			b.outline(path, d.HeadBlob, func() []byte {
				content, _ := inner.Blob(ctx, d.HeadBlob) // without it, no test is known to be lost
				return content
			})
		}
	}
	return tree, err
}

// outline keeps the outline of a version of a source file, unless it has that already.
func (b *baseline) outline(path, blob string, content func() []byte) {
	key := outlineKey(path, blob)
	if _, known := b.Outlines[key]; known || blob == "" || !code.IsSource(path) {
		return
	}
	if b.Outlines == nil {
		b.Outlines = map[string]code.Outline{}
	}
	b.Outlines[key] = code.OutlineOf(path, content())
}

func outlineKey(path, blob string) string { return blob + " " + path }

// Session is the agent session that works in the checkout.
type Session struct {
	activity.Session
	// Calling says that it is known to be the gate's caller.
	Calling bool
	// TouchedConfig says that it may have changed the config, which no step shows the content of.
	TouchedConfig bool
}

// addSessionWork makes the changes of the checkout's session part of a baseline that is being noted, and returns that session.
// Work that has been accepted is left out, and so are files that are again as the session found them.
func (g *Gate) addSessionWork(ctx context.Context, b *baseline, tree worktree.Whole) (s Session, err error) {
	b.origin = origin{Commit: tree.Head, Content: tree.Content.All, WorkBegan: g.Store.Now()}
	m, err := g.marks(ctx)
	if err != nil || g.WithSession == nil {
		return s, err
	}
	err = g.WithSession(ctx, func(found Session) error {
		s = found
		return g.addChanges(b, tree, s, m)
	})
	return s, err
}

func (g *Gate) addChanges(b *baseline, tree worktree.Whole, s Session, m marks) (err error) {
	changes := s.Changes(m.Accepted)
	if len(changes) == 0 {
		return nil
	}
	reader := worktree.Reader{Format: g.Store.Project.Format()}
	now := map[string]worktree.File{}
	undone := map[string]bool{}
	content := tree.Content
	for _, c := range changes {
		if _, seen := now[c.Path]; seen {
			continue
		}
		if now[c.Path], err = reader.Look(filepath.Join(g.Store.Project.Root, c.Path), tree.Dirty[c.Path].File); err != nil {
			return err
		}
		undone[c.Path] = now[c.Path].Blob == c.Before
		content = content.With(c.Path, now[c.Path].Blob, c.Before)
	}
	b.origin = origin{Commit: s.Base, Content: content.All, WorkBegan: changes[0].First, SessionBegan: s.Steps[0].At}
	if m.Accepted.After(b.SessionBegan) {
		b.SessionBegan = m.Accepted
	}
	turnBegan := s.Turn()[0].At
	for _, c := range slices.DeleteFunc(changes, func(c activity.Change) bool { return undone[c.Path] }) {
		_, dirty := tree.Dirty[c.Path]
		delivered := !dirty && c.Last.Before(turnBegan)
		mode := now[c.Path].Mode
		apart := delivered || c.Last.Before(m.SetAside)
		b.Earlier = append(b.Earlier, change{Path: c.Path, From: version(c.Before, mode), To: version(c.After, mode), Apart: apart})
		b.outlineSides(s, c)
	}
	return nil
}

// outlineSides keeps the outlines of a session's change. If either side is not known, it has lost nothing that is known.
func (b *baseline) outlineSides(s Session, c activity.Change) {
	if !code.IsSource(c.Path) {
		return
	}
	before, knownBefore := s.Content(c.Before)
	after, knownAfter := s.Content(c.After)
	if !knownBefore || !knownAfter {
		before, after = "", ""
	}
	b.outline(c.Path, c.Before, func() []byte { return []byte(before) })
	b.outline(c.Path, c.After, func() []byte { return []byte(after) })
}

// baselineWithoutTask notes the baseline of work that no task was started for: the state before the session's
// first change. Where no session has made one, and none is calling, the work is whatever is not committed.
func (in *inspection) baselineWithoutTask(ctx context.Context) (Session, error) {
	b := &in.baseline
	b.Branch = in.Store.Branch
	b.Snapshot = worktree.Snapshot{Head: in.tree.Head}
	s, err := in.addSessionWork(ctx, b, in.tree)
	if len(b.Earlier) == 0 && !s.Calling {
		content := in.tree.Content
		for path, d := range in.tree.Dirty {
			if !d.Hidden {
				content = content.With(path, d.Blob, d.HeadBlob)
			}
		}
		b.origin = origin{Content: content.All}
		return s, err
	}
	// A file that was written since the first change, out of the hooks' sight, is part of the work too.
	b.Snapshot.Dirty = maps.Clone(in.tree.Dirty)
	maps.DeleteFunc(b.Snapshot.Dirty, func(path string, _ worktree.Dirty) bool {
		info, err := os.Lstat(filepath.Join(in.Store.Project.Root, path))
		known := slices.ContainsFunc(b.Earlier, func(c change) bool { return c.Path == path })
		return err == nil && !known && info.ModTime().After(b.WorkBegan)
	})
	return s, err
}
