package session

import (
	"context"
	"sync/atomic"
)

// listing is every session of a store at one revision of it.
type listing struct {
	gitDir, revision string
	sessions         []Summary
}

// lastListing is the one that this process made last. A server is asked for it again and again.
var lastListing atomic.Pointer[listing]

// ListCurrent is SealAll and then List, at a cost that does not grow with the number of sessions
// while none has changed. Warn is told of those that could not be sealed. The caller must not change the result.
func (s *Store) ListCurrent(ctx context.Context, warn func(error)) ([]Summary, error) {
	last := lastListing.Load()
	isKnown := last != nil && last.gitDir == s.GitDir()
	if isKnown && s.SealPending(ctx) == nil && last.revision == s.Revision() {
		return last.sessions, nil
	}
	if err := s.SealAll(ctx); err != nil {
		warn(err)
	}
	revision := s.Revision() // before reading, so that a later write is noticed
	sessions, err := s.List(ctx)
	if err == nil && revision != "" {
		lastListing.Store(&listing{s.GitDir(), revision, sessions})
	}
	return sessions, err
}
