package report

import (
	"context"

	"annals/internal/workflow/fixguard"
)

// undoneFixes lists the old fixes that the branch undoes. It is for the reviewer to judge, so it fails nothing.
func undoneFixes(ctx context.Context, b *branch, l *lines) error {
	for _, u := range fixguard.Since(ctx, b.ws, b.base.Commit, b.review.Changed) {
		l.add("%s %s %s", u.What(), u.Why(), u.TestedBy())
	}
	return nil
}
