package workspace

import (
	"context"
	"slices"
	"strings"

	"annals/internal/store/index"
	"annals/internal/store/item"
)

// WarnOfUnmatched warns of each repository-relative path or glob that names nothing in the work tree, as a slip of the hand would.
func (w *Workspace) WarnOfUnmatched(ctx context.Context, paths []string) {
	if w.Replica {
		return
	}
	for _, path := range paths {
		if !w.matchesAFile(ctx, path) {
			w.Warn("the path %q matches no file here", path)
		}
	}
}

func (w *Workspace) matchesAFile(ctx context.Context, path string) bool {
	if Exists(w.project.Root, path) {
		return true
	}
	// Git also knows the files that a sparse checkout leaves out.
	files, err := w.project.Fields(ctx, "--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", item.Stem(path))
	return err != nil || slices.ContainsFunc(files, func(file string) bool { return item.Covers(path, file) })
}

// WarnOfEmpty says which of a filter's path and status may be why it has selected nothing.
func (w *Workspace) WarnOfEmpty(ctx context.Context, f index.Filter) error {
	if f.Path != "" {
		w.WarnOfUnmatched(ctx, []string{f.Path})
	}
	if f.Status == "" || f.Status == item.StatusRetracted {
		return nil
	}
	tallies, err := w.store.Index.Tallies(ctx)
	var statuses []string
	for _, t := range tallies {
		if t.Status != "" && (len(f.Types) == 0 || slices.Contains(f.Types, t.Type)) {
			statuses = append(statuses, t.Status)
		}
	}
	switch {
	case slices.Contains(statuses, f.Status):
	case len(statuses) == 0:
		w.Warn("nothing has the status %q", f.Status)
	default:
		slices.Sort(statuses)
		w.Warn("nothing has the status %q; what is recorded has %s", f.Status, strings.Join(slices.Compact(statuses), ", "))
	}
	return err
}
