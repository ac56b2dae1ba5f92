package session

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/store/worktree"
)

// touched is a file that the session has changed or is about to, as it last saw it.
type touched struct {
	place
	worktree.File
	// Editing says that it was looked at just before an edit that has not ended yet.
	Editing   bool   `json:"primed,omitempty"`
	EditingBy string `json:"primed_by,omitempty"` // the subagent
	// Rules is how the ignore rules stood when it was last known not to be ignored.
	Rules string `json:"rules,omitempty"`
	// TestOutput says that it is untracked and that only test runs have written it, as they do a log.
	TestOutput bool `json:"litter,omitempty"`
}

// base returns the commit that a checkout stands on.
func (r *Recorder) base(ctx context.Context, root string) string {
	commit, known := r.bases[root]
	if !known {
		commit = place{Root: root}.repo().Commit(ctx)
		r.bases[root] = commit
	}
	return commit
}

// changed returns the step in which a file went from one content to another, and remembers the new one.
func (r *Recorder) changed(ctx context.Context, p place, origin Origin, from, to worktree.File) Step {
	step := Step{Kind: Edit, Path: p.Path, Base: r.base(ctx, p.Root), Change: Change{Origin: origin, Before: from.Blob, After: to.Blob, Mode: to.Mode}}
	if origin == ByOutside {
		step.Kind = Outside
	}
	if from.Unread || to.Unread {
		step.Change = Change{Origin: origin, Uncaptured: uncapturedTooLarge}
	}
	r.remember(touched{place: p, File: to, Rules: r.ignoreStamp(p)})
	return step
}

func (r *Recorder) remember(t touched) {
	if r.state.Files == nil {
		r.state.Files = map[string]touched{}
	}
	r.state.Files[t.abs()] = t
}

// checkFile looks at a touched file, and returns a step if it is not as the session left it.
func (r *Recorder) checkFile(ctx context.Context, t touched, origin Origin) ([]Step, error) {
	// The first look keeps nothing, since the file may be an ignored one by now.
	now, err := (&worktree.Reader{Format: r.format()}).Look(t.abs(), t.File)
	switch {
	case err != nil:
		return nil, err
	case now.Blob == t.Blob:
		t.File = now
		r.remember(t)
		return nil, nil
	case r.ignored(ctx, t.place):
		return nil, nil
	}
	if now, err = r.files.Look(t.abs(), t.File); err != nil {
		return nil, err
	}
	if len(r.openWatches()) > 0 {
		origin = ByAmbiguous // one of the session's commands is running, or was refused
	}
	return []Step{r.changed(ctx, t.place, origin, t.File, now)}, nil
}

// checkAllFiles is checkFile for every touched file, other than those in the middle of an edit.
func (r *Recorder) checkAllFiles(ctx context.Context, origin Origin) ([]Step, error) {
	var steps []Step
	gone := map[string]bool{} // a removed worktree's files were not deleted from the project
	for _, path := range slices.Sorted(maps.Keys(r.state.Files)) {
		t := r.state.Files[path]
		if _, known := gone[t.Root]; !known {
			gone[t.Root] = t.repo().Root == ""
		}
		if t.Editing || gone[t.Root] {
			continue
		}
		more, err := r.checkFile(ctx, t, origin)
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

// NoteIdle marks a moment at which the main agent is running no tool, such as a prompt or a stop.
// It drops calls that never ended, and records what has changed behind the session's back.
func (r *Recorder) NoteIdle(ctx context.Context) error {
	r.state.Watched = time.Time{}
	r.abandonWatches("")
	r.abandonEdits(func(touched) bool { return true })
	steps, err := r.checkAllFiles(ctx, ByOutside)
	if err != nil {
		return err
	}
	return r.add(ctx, lineHead{after: fromHook}, steps...)
}

// abandonEdits gives up on edits that were begun, and then refused or failed.
func (r *Recorder) abandonEdits(over func(touched) bool) {
	for path, t := range r.state.Files {
		if t.Editing && over(t) {
			t.Editing, t.EditingBy = false, ""
			r.state.Files[path] = t
		}
	}
}

// unchanged reports whether a file is as it was last seen.
func (r *Recorder) unchanged(t touched) bool {
	now, err := (&worktree.Reader{Format: r.format()}).Look(t.abs(), t.File)
	return err == nil && now.Blob == t.Blob
}

// editedPaths returns the files that a call's edits write.
func editedPaths(c agent.Call) []string {
	var paths []string
	for _, e := range c.Edits {
		paths = append(paths, e.Path)
		if e.MoveTo != "" {
			paths = append(paths, e.MoveTo)
		}
	}
	return paths
}

// beginEdit keeps a file's content before an edit.
func (r *Recorder) beginEdit(ctx context.Context, p place, subagent string) (steps []Step, err error) {
	t, known := r.state.Files[p.abs()]
	switch {
	case !known:
		t.File, err = r.files.Look(p.abs(), worktree.File{})
	case !t.Editing: // otherwise what has changed is an edit whose hook is yet to run
		steps, err = r.checkFile(ctx, t, ByOutside)
		t = r.state.Files[p.abs()]
	}
	t.place, t.Editing, t.EditingBy, t.Rules = p, true, subagent, r.ignoreStamp(p)
	r.remember(t)
	r.announceEdit(p, "")
	return steps, err
}

// edited returns the steps of an edit that has been made to p.
func (r *Recorder) edited(ctx context.Context, p place, e agent.Edit) (steps []Step, err error) {
	t, known := r.state.Files[p.abs()]
	now, err := r.files.Look(p.abs(), worktree.File{})
	if err != nil {
		return nil, err
	}
	r.announceEdit(p, now.Blob)
	onDisk, _ := r.readSpool(now.Blob)
	before := t.File
	earlier, kept := r.readSpool(before.Blob)
	applied, fits := e.Apply(earlier)
	explained := known && kept && fits && applied == onDisk
	startIsKnown := t.Editing || e.Before == nil
	switch {
	case now.Unread, explained && startIsKnown:
	case !t.Editing:
		// No hook ran before the edit, so what it started from has to be worked out.
		if before, err = r.unedited(ctx, p, e, onDisk, t, known); err != nil {
			return nil, err
		}
		if known && before.Blob != t.Blob {
			steps = append(steps, r.changed(ctx, p, ByOutside, t.File, before))
		}
	case kept && fits && e.Content == nil && hasAllNew(onDisk, e):
		// Someone else has written to the file too. Only the edit is the agent's; the rest shows up at the next look.
		now.Stamp = ""
		if now.Blob, err = r.keepText(applied); err != nil {
			return nil, err
		}
	}
	return append(steps, r.changed(ctx, p, ByAgent, before, now)), nil
}

func hasAllNew(content string, e agent.Edit) bool {
	return !slices.ContainsFunc(e.Replacements, func(r agent.Replacement) bool { return !strings.Contains(content, r.New) })
}

// unedited returns the best account of a file before an edit that no hook saw begin.
func (r *Recorder) unedited(ctx context.Context, p place, e agent.Edit, after string, t touched, known bool) (f worktree.File, err error) {
	before, ok := e.Revert(after)
	switch {
	case ok:
	case e.Before != nil:
		before = *e.Before
	case known:
		return t.File, nil
	default:
		return worktree.File{Blob: p.repo().Value(ctx, "rev-parse", "--quiet", "--verify", "HEAD:"+p.Path)}, nil
	}
	f.Blob, err = r.keepText(before)
	return f, err
}
