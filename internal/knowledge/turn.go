package knowledge

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// takeTurn waits until no other ingestion is under way in this checkout, so that nothing is read,
// or paid for, twice. Other commands do not wait for it, and a process that is killed gives up its turn.
func (k *Knowledge) takeTurn(ctx context.Context, o Options) (done func(), err error) {
	_, dir := k.store.Project.StateDirs()
	if o.DryRun || dir == "" {
		return func() {}, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("begin the ingestion: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "ingest.lock"))
	free, err := lock.TryLock()
	if err == nil && !free {
		o.Progress("waiting for another ingestion in this checkout")
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
		k.store.Index.Recheck()
	}
	if err != nil {
		return nil, fmt.Errorf("wait for another ingestion: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}
