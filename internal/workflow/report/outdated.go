package report

import (
	"context"
	"strconv"
)

// outdatedDocuments lists what the documents still name, and the branch has removed.
func outdatedDocuments(ctx context.Context, b *branch, l *lines) error {
	if b.base.Commit == "" {
		return nil
	}
	found, err := b.ws.Knowledge().Outdated(ctx, b.base.Commit)
	for _, it := range found.Items {
		l.add("%s:%s names %s: %s", it.Path, strconv.Itoa(it.Line), it.Reference, it.Fate())
	}
	return err
}
