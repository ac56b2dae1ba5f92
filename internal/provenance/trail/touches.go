package trail

import (
	"context"

	"annals/internal/store/sqlite"
)

// Touches reports whether any session has a trail in a file or folder.
func (ix *Index) Touches(ctx context.Context, path string) (bool, error) {
	if ix.db == nil {
		return false, nil
	}
	// "0" follows "/".
	return sqlite.Value[bool](ctx, ix.db, "SELECT EXISTS (SELECT 1 FROM trails WHERE path = ?1 OR path > ?1 || '/' AND path < ?1 || '0')", path)
}
