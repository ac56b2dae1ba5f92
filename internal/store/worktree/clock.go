package worktree

import (
	"os"
	"path/filepath"
	"time"
)

// An Instant is a time by the file system's clock, which runs in ticks and a little behind the system's.
type Instant int64

// Now waits for the next tick, so that all that has changed so far is older than the instant returned, and nothing that changes later is.
// It writes the file probe. It reports false where the clock is too coarse, or files have no time that is beyond a program's control.
func Now(probe string) (Instant, bool) {
	const patience = 12 // milliseconds; kernels tick at least every 10
	touch := func() (Instant, bool) {
		if err := os.WriteFile(probe, []byte{0}, 0o600); err != nil {
			return 0, false
		}
		return changeTime(probe)
	}
	first, ok := touch()
	for waited := 0; ok && waited <= patience; waited++ {
		var now Instant
		now, ok = touch()
		if ok && now > first {
			return now, true
		}
		time.Sleep(time.Millisecond)
	}
	return 0, false
}

// Unchanged reports whether the file at an absolute path is surely as it was at the instant. For one that is gone, its folder tells.
func (at Instant) Unchanged(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if changed, exists := changeTime(path); exists {
			return changed < at
		}
	}
	return false
}
