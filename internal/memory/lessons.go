package memory

import (
	"context"
	"slices"

	"annals/internal/memory/brief"
	"annals/internal/memory/lesson"
	"annals/internal/memory/lesson/rename"
	"annals/internal/problem"
	"annals/internal/store/item"
	"annals/internal/store/project"
)

// LessonRequest asks for the lessons of some work.
type LessonRequest struct {
	lesson.Work
	Budget int
	Global []lesson.Lesson
}

// Lessons is the answer to a LessonRequest.
type Lessons struct {
	lesson.Answer
	Warnings []string
}

// Lessons resolves a request from the ledger. Its cost follows the answer's size, not the ledger's.
func (m Memory) Lessons(ctx context.Context, req LessonRequest) (out Lessons, err error) {
	renames, err := m.renames(ctx, rename.Usual)
	if err != nil {
		return out, err
	}
	err = m.store.Index.Snapshot(ctx, func() error {
		out, err = resolve(ctx, m.source(-1), lesson.NewTree(m.store.Project.Repo, renames), req)
		return err
	})
	return out, err
}

// LessonsFrom resolves a request from a snapshot, with the renames that it was published with. It writes nothing.
func LessonsFrom(ctx context.Context, p *project.Project, snapshot *lesson.Snapshot, req LessonRequest) (Lessons, error) {
	return resolve(ctx, snapshot, lesson.NewTree(p.Repo, rename.None(p.Repo)), req)
}

func resolve(ctx context.Context, source lesson.Source, tree *lesson.Tree, req LessonRequest) (out Lessons, err error) {
	r := lesson.NewResolver(source, tree)
	if err := r.Bind(ctx, req.Paths); err != nil {
		return out, err
	}
	if err := r.Advise(ctx, req.Work, req.Global); err != nil {
		return out, err
	}
	out.Answer = lesson.Compose(brief.NotePrefix+" lessons for this work.\n", r.Matches(), req.Budget)
	out.Warnings = tree.GoneWarnings(out.Matches)
	return out, nil
}

// renames returns the checkout's renames. They are never read where there is no lesson to follow them.
func (m Memory) renames(ctx context.Context, depth rename.Depth) (rename.Log, error) {
	p := m.store.Project
	if !rename.IsCached(p) {
		if some, err := m.store.Index.Top(ctx, lesson.Any(), 1); err != nil || len(some) == 0 {
			return rename.None(p.Repo), err
		}
	}
	return rename.Cached(ctx, p, depth), nil
}

// WithFormerNames returns files, and the names under which a lesson about one of them may have been
// recorded. It needs no store, and starts git only if HEAD or the index has been written since it last did.
func WithFormerNames(ctx context.Context, p *project.Project, files []string) []string {
	if len(files) == 0 || !rename.IsCached(p) {
		return files
	}
	renames, names := rename.Cached(ctx, p, rename.Hurried), slices.Clone(files)
	for _, file := range files {
		names = append(names, renames.Former(file)...)
	}
	return names
}

// Publication is the lessons as they should be published, and how the files differ from that.
type Publication struct {
	lesson.Compiled
	Dir  string
	Plan project.Plan // empty if there is any finding
}

// PlanLessons compiles the lessons that this checkout holds, and publishes nothing. Hold the lock.
func (m Memory) PlanLessons(ctx context.Context, c lesson.Contract) (pub Publication, err error) {
	p := m.store.Project
	if pub.Dir, err = p.ViewDir(c.Paths, lesson.View); err != nil {
		return pub, err
	}
	all, err := m.held(ctx)
	if err != nil {
		return pub, err
	}
	pub.Compiled, err = lesson.Compile(ctx, p.Repo, c, all)
	if err != nil || len(pub.Findings) > 0 {
		return pub, err
	}
	pub.Plan, err = p.PlanView(pub.Dir, pub.Files)
	return pub, err
}

// PublishLessons brings the published lessons up to date in one transaction. With any finding it changes nothing.
func (m Memory) PublishLessons(ctx context.Context, c lesson.Contract) (pub Publication, err error) {
	err = m.store.Locked(ctx, func() error {
		if err := m.store.Project.Recover(ctx); err != nil {
			return err
		}
		if pub, err = m.PlanLessons(ctx, c); err != nil {
			return err
		}
		return m.store.Project.Apply(ctx, pub.Plan)
	})
	return pub, err
}

// Promotion returns a lesson as it would go to a user's global store.
func (m Memory) Promotion(ctx context.Context, name string) (lesson.Promotion, error) {
	it, err := m.live(ctx, name)
	if err == nil {
		err = mustBeLesson(it)
	}
	if err != nil {
		return lesson.Promotion{}, err
	}
	repo := m.store.Project.Repo
	return lesson.NewTree(repo, rename.None(repo)).Promote(lessonOf(it)), nil
}

func mustBeLesson(it item.Item) error {
	if lesson.Is(it) {
		return nil
	}
	err := problem.Invalid("not_a_lesson", "the %s %s is not a lesson, which is a failure whose fix is known", it.Type, it.ID)
	if it.Fields["fix"] == item.Unknown {
		return err.WithHint("`annals amend %s --field fix=…` records the fix", it.ID)
	}
	return err.WithHint("`annals list --type failure` shows the failures")
}
