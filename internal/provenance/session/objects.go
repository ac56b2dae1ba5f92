package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/project"
)

// storeConfig is the session store's own git config. Objects are collected only
// by forget and prune, under a lock, and none of the user's hooks is meant for it.
const storeConfig = `[core]
	repositoryformatversion = %d
	bare = true
	hooksPath = no-hooks
[gc]
	auto = 0
[maintenance]
	auto = false
`

// How the session store may be held.
const (
	shared    = false // to add objects
	exclusive = true  // to collect them, which would take those of a writer under way
)

// withObjects runs do with the session store created and locked.
func (s *Store) withObjects(ctx context.Context, alone bool, do func() error) error {
	if s.project.Mode != project.Normal {
		return errReadOnly()
	}
	if err := s.create(); err != nil {
		return fmt.Errorf("create the session store: %w", err)
	}
	lock := flock.New(filepath.Join(s.GitDir(), "annals.lock"))
	acquire := lock.TryRLockContext
	if alone {
		acquire = lock.TryLockContext
	}
	if _, err := acquire(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("wait for the session store: %w", err)
	}
	return errors.Join(do(), lock.Unlock())
}

func (s *Store) exists() bool {
	_, err := os.Stat(s.GitDir())
	return err == nil
}

// create makes the bare repository whole or not at all. It does not ask git,
// which would copy in the user's templates and defaults.
func (s *Store) create() error {
	if s.exists() {
		return nil
	}
	temp, err := os.MkdirTemp(filepath.Dir(s.GitDir()), "sessions-*.tmp")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	config := fmt.Sprintf(storeConfig, 0)
	if s.format() != git.SHA1 {
		config = fmt.Sprintf(storeConfig+"[extensions]\n\tobjectformat = %s\n", 1, s.format())
	}
	err = errors.Join(
		os.Mkdir(filepath.Join(temp, "objects"), 0o700),
		os.Mkdir(filepath.Join(temp, "refs"), 0o700),
		os.WriteFile(filepath.Join(temp, "HEAD"), []byte("ref: refs/heads/none\n"), 0o600),
		os.WriteFile(filepath.Join(temp, "config"), []byte(config), 0o600),
	)
	if err == nil {
		err = os.Rename(temp, s.GitDir())
		if s.exists() { // perhaps by another process
			return nil
		}
	}
	return err
}

// tip is the latest step of a session.
type tip struct {
	trailer
	commit string
}

// tips returns the sessions whose refs are or lie below a name. A ref that holds no session is passed over.
func (s *Store) tips(ctx context.Context, name string) ([]tip, error) {
	if !s.exists() {
		return nil, nil
	}
	out, err := s.objects.Output(ctx, nil, "for-each-ref", "--format=%(objectname) %(refname:lstrip=-1) %(contents:body)%00", name)
	if err != nil {
		return nil, s.damaged(ctx, err)
	}
	var tips []tip
	for record := range strings.SplitSeq(string(out), "\x00") {
		var t tip
		words := strings.SplitN(strings.TrimSpace(record), " ", 3)
		if len(words) == 3 && json.Unmarshal([]byte(words[2]), &t.trailer) == nil && string(t.ID) == words[1] && event.IsItemID(words[1]) {
			t.commit = words[0]
			tips = append(tips, t)
		}
	}
	return tips, nil
}

// damaged explains an error in listing sessions.
func (s *Store) damaged(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return problem.Unavailable("damaged_sessions", "the session store cannot be read: %w", err).
		WithHint("move %s away: the steps recorded in this clone come back from their journals, without files' content", s.GitDir())
}

// Size returns the bytes that sessions take on disk.
func (s *Store) Size() (bytes int64) {
	for _, dir := range []string{s.GitDir(), s.journals()} {
		_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error { // what cannot be seen is not counted
			if err == nil && !entry.IsDir() {
				if info, err := entry.Info(); err == nil {
					bytes += info.Size()
				}
			}
			return nil
		})
	}
	return bytes
}
