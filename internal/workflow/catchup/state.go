package catchup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"annals/internal/store/proc"
	"annals/internal/store/project"
	"annals/internal/workspace"
)

// How far a clone has caught up is kept in small files, so that a hook can tell without opening a store.
const (
	commitFile      = "caught-up"        // in the checkout's folder: its HEAD at the last catch-up
	transcriptsFile = "transcripts-read" // there once past transcripts have all been read
	offFile         = "no-learn"         // there while the user wants nothing read unasked
	lockFile        = "catch-up.lock"
)

func cloneFile(p *project.Project, name string) string {
	return filepath.Join(project.CommonState(p.Repo), name)
}

func commitPath(p *project.Project) string {
	return filepath.Join(project.CheckoutState(p.Repo), commitFile)
}

// IsDue reports whether the checkout has something to catch up on unasked. It opens no store.
func IsDue(ctx context.Context, p *project.Project) bool {
	if p.Mode != project.Normal || workspace.Exists(project.CommonState(p.Repo), offFile) {
		return false
	}
	return !HasReadCheckout(ctx, p) || !hasReadTranscripts(p)
}

// HasReadCheckout reports whether the documents and the history have been read as of HEAD.
func HasReadCheckout(ctx context.Context, p *project.Project) bool {
	commit, err := os.ReadFile(commitPath(p))
	return err == nil && string(commit) == p.Commit(ctx)
}

func hasReadTranscripts(p *project.Project) bool {
	return workspace.Exists(project.CommonState(p.Repo), transcriptsFile)
}

func markCommit(p *project.Project, commit string) error {
	return project.WriteFile(commitPath(p), []byte(commit), 0o600)
}

func markTranscripts(p *project.Project, allRead bool) error {
	return setFlag(cloneFile(p, transcriptsFile), allRead)
}

// Allow says whether this clone may catch up unasked, as it may by default.
func Allow(p *project.Project, allowed bool) error {
	if p.Mode != project.Normal {
		return nil // and then it never does
	}
	return setFlag(cloneFile(p, offFile), !allowed)
}

func setFlag(file string, set bool) error {
	if set {
		return os.WriteFile(file, nil, 0o600)
	}
	return os.RemoveAll(file)
}

// lock waits until no other catch-up is running in the clone.
func lock(ctx context.Context, p *project.Project) (unlock func(), err error) {
	l := flock.New(cloneFile(p, lockFile))
	if _, err := l.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("wait for the `annals learn` that is running: %w", err)
	}
	return func() { _ = l.Unlock() }, nil // the system frees it in any case
}

// Start catches up in a process that ends when it is done, and does not wait for it.
func Start(p *project.Project) error {
	if err := proc.Detach(p.Root, "learn", "--background"); err != nil {
		return fmt.Errorf("start `annals learn`: %w", err)
	}
	return nil
}

// Wait waits for at most limit until nothing is due.
func Wait(ctx context.Context, p *project.Project, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for IsDue(ctx, p) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(5 * time.Millisecond):
		}
	}
}
