package session

import (
	"context"

	"annals/internal/store/git"
	"annals/internal/store/worktree"
)

// Versions calls visit with the content before and after each of some steps, sealed or
// not. It skips one whose content was not kept, and starts at most two processes.
func (r *Recorder) Versions(ctx context.Context, steps []Step, visit func(step Step, before, after string)) {
	stores := []*git.Objects{r.project.LocalObjects(ctx, worktree.MaxFileBytes), r.objects.LocalObjects(ctx, worktree.MaxFileBytes)}
	for _, objects := range stores {
		defer objects.Close()
	}
	read := func(blob string) (string, bool) {
		if blob == "" {
			return "", true
		}
		if spooled, ok := r.readSpool(blob); ok {
			return spooled, true
		}
		for _, objects := range stores {
			if content, err := objects.Read(blob); err == nil {
				return string(content), true
			}
		}
		return "", false
	}
	for _, step := range steps {
		before, hasBefore := read(step.Before)
		after, hasAfter := read(step.After)
		if step.Captured() && hasBefore && hasAfter {
			visit(step, before, after)
		}
	}
}
