package hub

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Exclusively runs sync once no other is running in the clone whose private folder is dir.
// If yielding is set and another that yields is waiting already, it does nothing:
// that one has yet to start, so it will send all that this one would have.
func Exclusively(ctx context.Context, dir string, yielding bool, sync func() error) error {
	const retry = 20 * time.Millisecond
	next, running := flock.New(filepath.Join(dir, "sync.next")), flock.New(filepath.Join(dir, "sync.lock"))
	defer next.Close()
	defer running.Close()
	if yielding {
		if first, err := next.TryLock(); !first {
			return err
		}
	}
	if _, err := running.TryLockContext(ctx, retry); err != nil {
		return fmt.Errorf("wait for another sync: %w", err)
	}
	if err := next.Unlock(); err != nil {
		return err
	}
	return sync()
}
