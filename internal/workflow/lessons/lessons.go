// Package lessons finds the lessons for some work: from the ledger or from what was published, and for the active task if no paths are given.
package lessons

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/memory"
	"annals/internal/memory/lesson"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/workflow/judge"
	"annals/internal/workspace"
)

// The policies, which say where lessons are read from.
const (
	Live           = "live"
	Never          = "never"
	RequireCurrent = "require-current"
)

// ChangedSince returns the files, under their old and new names, that differ from a revision's merge base.
func ChangedSince(ctx context.Context, p *project.Project, rev string) ([]string, error) {
	base, err := p.MergeBase(ctx, rev)
	if err != nil {
		return nil, err
	}
	committed, err := p.Shifts(ctx, base, "HEAD")
	if err != nil {
		return nil, err
	}
	dirty, err := p.Status(ctx, project.Dir)
	files := slices.Collect(maps.Keys(committed))
	for _, d := range dirty {
		files = append(files, d.Path)
	}
	return slices.DeleteFunc(files, func(file string) bool { return item.Covers(project.Dir, file) }), err
}

// Resolve answers under a policy. A request that names no paths is first given the active task's.
func Resolve(ctx context.Context, ws *workspace.Workspace, policy string, by Program, req *memory.LessonRequest) (found memory.Lessons, err error) {
	var snapshot *lesson.Snapshot
	switch policy {
	case Live:
		_, err = ws.OpenStore(ctx)
	case Never:
		snapshot, err = published(ctx, ws)
	case RequireCurrent:
		snapshot, err = current(ctx, ws, by)
	}
	if err == nil && req.Paths == nil {
		err = scopeToActiveTask(ctx, ws, &req.Work)
	}
	switch {
	case err != nil:
		return found, err
	case snapshot != nil:
		return memory.LessonsFrom(ctx, ws.Project(), snapshot, *req)
	}
	return ws.Memory().Lessons(ctx, *req)
}

func scopeToActiveTask(ctx context.Context, ws *workspace.Workspace, w *lesson.Work) error {
	if _, err := ws.OpenStore(ctx); err != nil {
		return err
	}
	active, err := judge.Gate(ws).Active(ctx)
	if err != nil || active == "" {
		return err
	}
	it, err := judge.Gate(ws).Find(ctx, string(active))
	w.Paths, w.Query = it.Paths, cmp.Or(w.Query, strings.TrimSpace(it.Title+"\n"+it.Fields["objective"]))
	return err
}
