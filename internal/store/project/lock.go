package project

import (
	"context"
	"errors"
	"fmt"
	"time"

	"annals/internal/problem"
)

const (
	lockRetry = 3 * time.Millisecond
	// lockPatience outlasts the longest honest holder, a very large import.
	lockPatience = 3 * time.Minute
)

// WithLock runs do while holding the lock that all checkouts of the clone share.
// It is re-entrant, and the system frees it if the process dies. Never hold it
// while a user's command or a model runs.
func (p *Project) WithLock(ctx context.Context, do func() error) (err error) {
	if p.depth == 0 && p.Mode != ReadOnly {
		if err := p.acquire(ctx); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, p.lock.Unlock()) }()
	}
	p.depth++
	defer func() { p.depth-- }()
	return do()
}

func (p *Project) acquire(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	_, err := p.lock.TryLockContext(ctx, lockRetry)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return problem.Unavailable("locked", "another annals process holds %s", p.lock.Path()).
			WithHint("wait for it to finish, or end it")
	case err != nil:
		return fmt.Errorf("lock %s: %w", p.lock.Path(), err)
	}
	return nil
}
