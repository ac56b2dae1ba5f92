package session

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns what a sealed step did to its file, as a unified diff, or "" if it changed none.
func (s *Store) Diff(ctx context.Context, step Step) (string, error) {
	if !step.Captured() {
		return step.Patch, nil
	}
	var sides [2][]byte
	for i, blob := range []string{step.Before, step.After} {
		if blob != "" {
			var err error
			if sides[i], err = s.objects.Blob(ctx, blob); err != nil {
				return "", err
			}
		}
	}
	return unified(step.Path, string(sides[0]), string(sides[1])), nil
}

// unified compares two contents. Line ends are left out of it, since one side may be as git stores it.
func unified(path, before, after string) string {
	if before != after && strings.Contains(before+after, "\x00") {
		return "Binary file " + path + " differs\n"
	}
	plain := strings.NewReplacer("\r\n", "\n")
	return udiff.Unified("a/"+path, "b/"+path, plain.Replace(before), plain.Replace(after))
}

// FileChange is the net change to one file over several steps.
type FileChange struct {
	Path string
	Diff string // "" if its content was not kept
	// Own says that the session made the change, and that nobody else had a hand in it.
	Own bool
}

// ChangesSince returns the files that have changed since a Run's Moment, in the
// order of their first change, leaving out those that are back as they were.
func (r *Recorder) ChangesSince(ctx context.Context, moment int64) ([]FileChange, error) {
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
	for _, l := range slices.DeleteFunc(lines, func(l line) bool { return l.offset < moment || l.after != fromHook }) {
		for _, step := range l.read(f) {
			if !step.Captured() {
				continue
			}
			span, seen := spans[step.Path]
			if !seen {
				changes, span = append(changes, FileChange{Path: step.Path}), step.Change
			}
			if span.After = step.After; step.Origin == ByOutside {
				span.Origin = ByOutside
			}
			spans[step.Path] = span
		}
	}
	changes = slices.DeleteFunc(changes, func(c FileChange) bool { return spans[c.Path].Before == spans[c.Path].After })
	const diffed = 20 // files
	for i := range changes {
		c, span := &changes[i], spans[changes[i].Path]
		if c.Own = span.Origin != ByOutside; i >= diffed {
			continue
		}
		before, hasBefore := r.content(ctx, span.Before)
		if after, hasAfter := r.content(ctx, span.After); hasBefore && hasAfter {
			c.Diff = unified(c.Path, before, after)
		}
	}
	return changes, nil
}

// content returns a blob from wherever it is by now: the spool, the session store or the project.
func (r *Recorder) content(ctx context.Context, blob string) (string, bool) {
	if spooled, ok := r.recall(blob); ok {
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
		paths = append(paths, t.Path)
	}
	return paths
}
