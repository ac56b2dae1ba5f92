package session

import (
	"context"
	"os"
	"slices"
	"sync"

	"annals/internal/agent/shell"
	"annals/internal/code"
	"annals/internal/text"
)

// FileChange is the net change to one file over several steps.
type FileChange struct {
	Path string
	Diff string // "" if its content was not kept
	// Own says that the session made the change, and that nobody else had a hand in it.
	Own bool
}

// ChangesSince returns the files that have changed since a Run's Moment, in the
// order of their first change, leaving out those that are back as they were and
// what test runs and builds left behind. It returns none if the steps do not tell all that changed.
func (r *Recorder) ChangesSince(ctx context.Context, moment int64) ([]FileChange, error) {
	if r.state.Unrecorded > moment {
		return nil, nil
	}
	lines, err := r.journal.lines()
	if err != nil {
		return nil, err
	}
	f, err := os.Open(string(r.journal))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var changes []FileChange
	spans := map[string]Change{}
	deliberate := map[string]bool{} // the files that did not only change as a command's side effect
	for _, l := range slices.DeleteFunc(lines, func(l line) bool { return l.offset < moment || l.after != fromHook }) {
		steps := l.read(f)
		isSideEffect := sync.OnceValue(func() bool { return isSideEffectOf(steps) })
		for _, step := range steps {
			if !step.Captured() {
				continue
			}
			if step.Origin != ByCommand || !isSideEffect() {
				deliberate[step.Path] = true
			}
			span, seen := spans[step.Path]
			if !seen {
				changes, span = append(changes, FileChange{Path: step.Path}), step.Change
			}
			span.After = step.After
			if step.Origin == ByOutside || step.Origin == ByAmbiguous {
				span.Origin = ByOutside
			}
			spans[step.Path] = span
		}
	}
	for _, t := range r.state.Files {
		if t.TestOutput {
			delete(spans, t.Path)
		}
	}
	changes = slices.DeleteFunc(changes, func(c FileChange) bool {
		return !deliberate[c.Path] || spans[c.Path].Before == spans[c.Path].After
	})
	const diffed = 20 // files
	for i := range changes {
		c, span := &changes[i], spans[changes[i].Path]
		c.Own = span.Origin != ByOutside
		if i >= diffed {
			continue
		}
		before, hasBefore := r.content(ctx, span.Before)
		if after, hasAfter := r.content(ctx, span.After); hasBefore && hasAfter {
			c.Diff = text.Unified(c.Path, before, after)
		}
	}
	return changes, nil
}

// isSideEffectOf reports whether a call was a command whose words do not say that it changes files, such as a build.
func isSideEffectOf(call []Step) bool {
	return slices.ContainsFunc(call, func(s Step) bool { return s.Command != "" && !shell.Analyze(s.Command).Rewrites })
}

// content returns a blob from wherever it is by now: the spool, the session store or the project.
func (r *Recorder) content(ctx context.Context, blob string) (string, bool) {
	if spooled, ok := r.readSpool(blob); ok {
		return spooled, true
	}
	content, err := r.objects.Blob(ctx, blob)
	if err != nil {
		content, err = r.project.Blob(ctx, blob)
	}
	return string(content), err == nil
}

// Touched returns the paths of the files that the session has changed so far.
func (r *Recorder) Touched() []string {
	var paths []string
	for _, t := range r.state.Files {
		if !t.TestOutput {
			paths = append(paths, t.Path)
		}
	}
	return paths
}

// noteUnrecorded notes that a file has changed and gets no step, so that the steps no longer tell all that changed.
func (r *Recorder) noteUnrecorded(path string) {
	if !code.IsProse(path) {
		r.state.Unrecorded = r.journal.size()
	}
}

// noteUnrecordedBetween is noteUnrecorded for what changed between one command's end and the next one's start.
// Untracked files are left out, since a server that is left running writes those.
func (r *Recorder) noteUnrecordedBetween(last, next watch) {
	if last.Snapshot.Head != next.Snapshot.Head {
		r.noteUnrecorded("")
	}
	for _, w := range []watch{last, next} {
		for path, d := range w.Snapshot.Dirty {
			_, known := r.state.Files[place{w.Root, path}.abs()]
			if !known && !d.Untracked && last.Snapshot.Dirty[path].Blob != next.Snapshot.Dirty[path].Blob {
				r.noteUnrecorded(path)
			}
		}
	}
}
