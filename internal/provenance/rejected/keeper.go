package rejected

import (
	"context"
	"strings"

	"annals/internal/problem"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/local"
	"annals/internal/store/project"
	"annals/internal/text"
)

// Keeper keeps the rejected paths of one clone.
type Keeper struct{ Store *store.Store }

// note stores those of paths that are new.
func (k Keeper) note(ctx context.Context, paths []Path) error {
	if len(paths) == 0 {
		return nil
	}
	return k.Store.Locked(ctx, func() error {
		var drafts []store.Draft
		for _, p := range paths {
			h, err := k.Store.Index.History(ctx, p.ID)
			if err != nil {
				return err
			}
			if !h.Found && len(h.Tombstones) == 0 {
				p.Diff = wholeLines(k.Store.Redactor().Text(p.Diff), maxDiff)
				drafts = append(drafts, store.Draft{Item: p.ID, Op: OpNoticed, Key: string(p.ID), Body: noticed{p.content()}})
			}
		}
		return k.Store.Note(ctx, drafts...)
	})
}

func wholeLines(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	s = text.Cut(s, limit)
	return s[:strings.LastIndexByte(s, '\n')+1]
}

// Once notes what derive finds in a source, unless that has been done for this state of it, which may be "" for unknown.
// Derive is given the state for which it was last done, or "".
func (k Keeper) Once(ctx context.Context, source, state string, derive func(last string) ([]Path, error)) error {
	examined := local.NewTable[string](k.Store.Local, "examined for rejected paths")
	last, _, err := examined.Get(ctx, source)
	upToDate := last == state && state != ""
	if err != nil || upToDate || k.Store.Project.Mode == project.ReadOnly {
		return err
	}
	paths, err := derive(last)
	if err == nil {
		err = k.note(ctx, paths)
	}
	if err != nil {
		return err
	}
	return examined.Put(ctx, source, state)
}

// List returns the rejected paths in a file or folder, or with no path all of them, newest first.
func (k Keeper) List(ctx context.Context, path string) ([]Path, error) {
	return k.list(ctx, index.Filter{Types: []string{Type}, Path: path})
}

// WrittenBy returns the rejected paths that a session wrote, newest first.
func (k Keeper) WrittenBy(ctx context.Context, id session.ID) ([]Path, error) {
	return k.list(ctx, index.Filter{Keys: []item.Key{ofSession(id)}})
}

func (k Keeper) list(ctx context.Context, filter index.Filter) (paths []Path, err error) {
	ids, _, err := k.Store.Index.List(ctx, filter, index.Window{})
	if err != nil {
		return nil, err
	}
	items, err := k.Store.Index.Items(ctx, ids)
	for _, it := range items {
		if p, ok := Of(it); ok && p.Status != Dismissed {
			paths = append(paths, p)
		}
	}
	return paths, err
}

// Reject takes someone's word that a step's change is not to be made. Given a command, it takes all that the command changed.
func (k Keeper) Reject(ctx context.Context, sessions *session.Store, s session.Session, n int, why string) (paths []Path, err error) {
	if strings.TrimSpace(why) == "" {
		return nil, problem.Invalid("usage", "no reason was given").WithHint("the reason is what the next agent is told")
	}
	upTo, err := s.At(n)
	if err != nil {
		return nil, err
	}
	named := upTo[n-1]
	for _, step := range s.Steps {
		madeByCommand := named.Origin == "" && step.Kind == session.Edit && step.Call == named.Call
		if step.Number != n && !madeByCommand {
			continue
		}
		diff, err := sessions.Diff(ctx, step)
		if err != nil {
			return nil, err
		}
		if diff != "" && step.Path != "" {
			paths = append(paths, Path{ID: stepID(s.ID, step.Number, step.Path), Session: s.ID, Step: step.Number, Path: step.Path, Diff: diff, Reason: why, Source: FromWord, Time: step.Time})
		}
	}
	if len(paths) == 0 {
		return nil, problem.Invalid("not_an_edit", "step %d (%s) changed no file whose content was kept", n, named.Kind).
			WithHint("`annals session show %s` lists the edits", s.ID)
	}
	if err := k.note(ctx, paths); err != nil {
		return nil, err
	}
	for i, p := range paths {
		it, err := k.setStatus(ctx, p.ID, statusChange{Status: Confirmed, Why: why})
		if err != nil {
			return nil, err
		}
		paths[i], _ = Of(it)
	}
	return paths, nil
}

// Became notes that a rejected path is now a decision record.
func (k Keeper) Became(ctx context.Context, id, decision event.ItemID) error {
	_, err := k.setStatus(ctx, id, statusChange{Status: Accepted, Decision: decision})
	return err
}

// Dismiss says that a change was no rejected path. It is not shown, told or noticed again.
func (k Keeper) Dismiss(ctx context.Context, id event.ItemID, why string) (item.Item, error) {
	return k.setStatus(ctx, id, statusChange{Status: Dismissed, Why: why})
}

func (k Keeper) setStatus(ctx context.Context, id event.ItemID, s statusChange) (item.Item, error) {
	if err := k.Store.Note(ctx, store.Draft{Item: id, Op: OpStatusChanged, Body: s}); err != nil {
		return item.Item{}, err
	}
	h, err := k.Store.Index.History(ctx, id)
	return h.Item, err
}

// Forget erases the rejected paths that quote a session.
func (k Keeper) Forget(ctx context.Context, id session.ID) error {
	ids, _, err := k.Store.Index.List(ctx, index.Filter{Keys: []item.Key{ofSession(id)}}, index.Window{})
	for _, id := range ids {
		if _, err := k.Store.Purge(ctx, id, "its session was forgotten"); err != nil {
			return err
		}
	}
	return err
}
