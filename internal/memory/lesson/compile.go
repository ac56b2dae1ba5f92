package lesson

import (
	"cmp"
	"context"
	"slices"

	"annals/internal/code"
	"annals/internal/memory/lesson/rename"
	"annals/internal/store/git"
	"annals/internal/store/project"
)

// View is the name of the lessons' folder among the generated ones.
const View = "lessons"

// Contract is the part of the config that published lessons are a function of.
type Contract struct {
	Identity project.Identity
	Paths    project.Paths
	Lessons  Config
}

func (c Contract) namespace() string { return cmp.Or(c.Identity.Namespace, "project") }

// Compiled is what refresh would publish. With any finding there are no files.
type Compiled struct {
	Snapshot *Snapshot
	Files    []project.File
	Findings []Finding
	Warnings []string
}

// Compile validates lessons, finds their symbols and present paths, and renders
// them. It writes nothing, and reads no clock, cache or setting outside c.
func Compile(ctx context.Context, repo git.Repo, c Contract, all Found) (out Compiled, err error) {
	if c.Lessons.Renderer != Renderer {
		return out, project.BadConfig("lessons.renderer is %d, and this version has renderer %d", c.Lessons.Renderer, Renderer).
			WithHint("correct it, or upgrade annals if a teammate has a newer one")
	}
	slices.SortFunc(all.Lessons, func(a, b Lesson) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(all.Rules, func(a, b Rule) int { return cmp.Compare(a.ID, b.ID) })
	renames := rename.None(repo)
	if len(all.Lessons) > 0 {
		if renames, err = rename.Read(ctx, repo); err != nil {
			return out, err
		}
	}
	tree := NewTree(repo, renames)
	defined, err := tree.definedThen(ctx, all.Lessons)
	if err != nil {
		return out, err
	}
	for i := range all.Lessons {
		l := &all.Lessons[i]
		tree.locate(l, defined[i])
		if l.Superseded {
			continue
		}
		gone := tree.Gone(*l)
		out.Findings = append(out.Findings, c.Lessons.validate(*l, gone)...)
		for _, p := range gone {
			if c.Lessons.Validation.GonePaths == goneWarn {
				out.Warnings = append(out.Warnings, goneWarning(l.ID, p))
			}
		}
	}
	out.Snapshot = newSnapshot(c.Identity.RepositoryID, c.namespace(), all)
	if len(out.Findings) == 0 {
		out.Files = out.Snapshot.render(c.Paths.Policy)
	}
	return out, nil
}

// locate gives a lesson its present paths and its symbols, of which some were defined earlier.
func (t *Tree) locate(l *Lesson, earlier []string) {
	mentioned := l.mentioned()
	symbols := slices.Concat(l.declared(), earlier)
	moved := map[string][]string{}
	for _, p := range l.Paths {
		now := t.now(*l, p)
		if len(now) > 0 {
			moved[p] = now
		}
		for _, file := range append(now, p) {
			if code.IsSource(file) && len(mentioned) > 0 {
				symbols = append(symbols, among(mentioned, t.defines(file))...)
			}
		}
	}
	l.Moved, l.Symbols = moved, distinct(symbols)
}

// routes returns the paths that lead to a lesson: those recorded, and what they are called now.
func (l Lesson) routes() []string {
	paths := slices.Clone(l.Paths)
	for _, now := range l.Moved {
		paths = append(paths, now...)
	}
	return distinct(paths)
}
