// Package rejection gathers rejected paths from sessions, tasks, reverts and decisions.
package rejection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/memory"
	"annals/internal/memory/lesson/rename"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/workspace"
)

// revertDepth is how many commits are looked through for reverts.
const revertDepth = 10_000

// Refresh notes the paths that were rejected since it last ran, in the sessions that touched some files or with none in any.
func Refresh(ctx context.Context, ws *workspace.Workspace, files ...string) error {
	p, err := ws.Provenance(ctx)
	if err != nil {
		return err
	}
	keeper := rejected.Keeper{Store: ws.Store()}
	if len(files) == 0 {
		files = []string{""}
	}
	for _, file := range files {
		reworks, listErr := p.Trails.Reworks(ctx, file)
		err = errors.Join(err, listErr)
		for _, r := range reworks {
			err = errors.Join(err, keeper.NoteSession(ctx, p.Sessions, r.Session, r.Tip))
		}
	}
	return errors.Join(err, keeper.NoteReverts(ctx, revertDepth), noticeAbandoned(ctx, ws), WatchRenames(ctx, ws))
}

// noticeAbandoned notes the work of attempts that were given up, and of those that another attempt replaced.
func noticeAbandoned(ctx context.Context, ws *workspace.Workspace) error {
	const latest = 50
	ids, _, err := ws.Store().Index.List(ctx, index.Filter{Keys: []item.Key{task.Contested()}}, index.Window{Limit: latest})
	if err != nil {
		return err
	}
	tasks, err := ws.Store().Index.Items(ctx, ids)
	for _, it := range tasks {
		facts := task.FactsOf(it)
		err = errors.Join(err, rejected.Keeper{Store: ws.Store()}.Once(ctx, "task "+string(it.ID), it.Status+facts.GivenUp, func(string) ([]rejected.Path, error) {
			return abandonedIn(ctx, ws, it)
		}))
	}
	return err
}

// AfterTaskClosed is noticeAbandoned for a command that has closed a task, and has not failed if this does.
func AfterTaskClosed(ctx context.Context, ws *workspace.Workspace) {
	if err := noticeAbandoned(ctx, ws); err != nil {
		ws.Warn("abandoned attempts were not noted, and `annals rejected` tries again: %v", err)
	}
}

func abandonedIn(ctx context.Context, ws *workspace.Workspace, it item.Item) (all []rejected.Path, err error) {
	p, err := ws.Provenance(ctx)
	if err != nil {
		return nil, err
	}
	facts := task.FactsOf(it)
	reason := fmt.Sprintf("In %q, %s", it.Title, cmp.Or(facts.GivenUp, "a later attempt replaced it"))
	for _, a := range facts.Attempts {
		s, absent := p.Sessions.Session(session.ID(a.Session))
		if absent != nil {
			continue
		}
		paths, err := rejected.Abandoned(p.Sessions, s, func(step session.Step) bool {
			on, _ := gate.WorkedOn([]item.Item{it}, a.Session, step.Time)
			return on.ID != "" && (it.Status == task.Done || !step.Time.After(facts.GivenUpAt))
		}, reason)
		if err != nil {
			return nil, err
		}
		// Of a task that got done, only work that was mostly thrown away was abandoned.
		all = append(all, slices.DeleteFunc(paths, func(p rejected.Path) bool {
			return it.Status == task.Done && (it.Place == item.Unmerged || p.ShareIn(mark.Lines(ws.WorkFile(p.Path)).Counts()) > 0.3)
		})...)
	}
	return all, nil
}

// In returns the rejected paths in a file or folder that this clone has noticed, and those that the ledger's decisions hold.
func In(ctx context.Context, ws *workspace.Workspace, path string) ([]rejected.Path, error) {
	paths, err := rejected.Keeper{Store: ws.Store()}.List(ctx, path)
	if err != nil {
		return nil, err
	}
	decisions, err := ws.Memory().DecisionsAbout(ctx, []string{path})
	// One that was accepted is the decision's from then on, to amend, supersede or retract.
	paths = slices.DeleteFunc(paths, func(p rejected.Path) bool {
		return p.Decision != "" && !slices.ContainsFunc(decisions, func(it item.Item) bool { return it.ID == p.Decision })
	})
	for _, it := range decisions {
		if p, ok := rejected.Of(it); ok && !slices.ContainsFunc(paths, func(p rejected.Path) bool { return p.Decision == it.ID }) {
			paths = append(paths, p)
		}
	}
	return paths, err
}

// ForEdit returns the rejected paths in a file, under its present name or an earlier one.
func ForEdit(ctx context.Context, ws *workspace.Workspace, file string) (all []rejected.Path, err error) {
	for _, name := range memory.WithFormerNames(ctx, ws.Project(), []string{file}) {
		paths, err := In(ctx, ws, name)
		if err != nil {
			return nil, err
		}
		for _, p := range paths {
			// The name may have been used again since the file left it.
			if name == file || slices.Contains(rename.Cached(ctx, ws.Project(), rename.Hurried).Now(name, p.Time), file) {
				p.Path = file
				all = append(all, p)
			}
		}
	}
	return all, nil
}

// WatchRenames has hooks follow renames from now on, if this clone has a rejected path. Until then they are spared the cost.
func WatchRenames(ctx context.Context, ws *workspace.Workspace) error {
	if rename.IsCached(ws.Project()) {
		return nil
	}
	ids, _, err := ws.Store().Index.List(ctx, index.Filter{Types: []string{rejected.Type}}, index.Window{Limit: 1})
	if len(ids) > 0 {
		rename.Cached(ctx, ws.Project(), rename.Hurried)
	}
	return err
}

// List returns the rejected paths in a file or folder, by its present name or an earlier one. Reverted changes that have come back are left out.
func List(ctx context.Context, ws *workspace.Workspace, within string) ([]rejected.Path, error) {
	all, err := In(ctx, ws, "")
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(followRenames(ctx, ws, all, within), func(p rejected.Path) bool {
		return p.Source == rejected.FromRevert && p.IsBackIn(mark.Lines(ws.WorkFile(p.Path)).Counts())
	}), nil
}

// followRenames gives rejected paths their files' present names, and keeps those that lie within a path by either name.
func followRenames(ctx context.Context, ws *workspace.Workspace, all []rejected.Path, within string) (kept []rejected.Path) {
	if len(all) == 0 {
		return nil
	}
	renames := rename.Cached(ctx, ws.Project(), rename.Usual)
	for _, p := range all {
		then := p.Path
		if now := renames.Now(then, p.Time); len(now) == 1 {
			p.Path = now[0]
		}
		if item.Overlap(p.Path, within) || item.Overlap(then, within) {
			kept = append(kept, p)
		}
	}
	return kept
}

// Accept makes a decision record of a rejected path.
func Accept(ctx context.Context, ws *workspace.Workspace, p rejected.Path, given memory.Correction) (memory.Added, error) {
	if p.Status == rejected.Accepted {
		return memory.Added{}, problem.Invalid("not_a_candidate", "%s is the decision %s already", p.ID, p.Decision).WithHint("`annals amend %s` changes it", p.Decision)
	}
	content := p.AsDecision()
	content.Type, content.Title = record.Decision, cmp.Or(given.Title, content.Title)
	maps.Copy(content.Fields, given.Fields)
	added, err := ws.Memory().Add(ctx, memory.Report{Content: content})
	if err != nil {
		return added, err
	}
	return added, rejected.Keeper{Store: ws.Store()}.Became(ctx, p.ID, added.Item.ID)
}

// Find returns the rejected path that a user named, if that is what the name means.
func Find(ctx context.Context, ws *workspace.Workspace, name string) (rejected.Path, bool) {
	h, err := ws.Store().Find(ctx, name)
	if err != nil || h.Item.Type != rejected.Type {
		return rejected.Path{}, false
	}
	return rejected.Of(h.Item)
}
