package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/store/project"
)

// forgottenDir holds an empty file for each session that neither an import nor a pull may bring back.
func (s *Store) forgottenDir() string {
	return filepath.Join(project.CommonState(s.project.Repo), "forgotten")
}

func (s *Store) forgotten(id ID) bool {
	_, err := os.Stat(filepath.Join(s.forgottenDir(), string(id)))
	return err == nil
}

// Forget removes the session that a user named from this clone, for good.
func (s *Store) Forget(ctx context.Context, name string) (Summary, error) {
	t, err := s.find(ctx, name)
	if err != nil {
		return Summary{}, err
	}
	return t.Summary, s.remove(ctx, []Summary{t.Summary})
}

// Prune forgets every session whose last step came before a time.
func (s *Store) Prune(ctx context.Context, before time.Time) ([]Summary, error) {
	all, err := s.List(ctx)
	old := slices.DeleteFunc(all, func(session Summary) bool { return !session.UpdatedAt.Before(before) })
	if err != nil || len(old) == 0 {
		return nil, err
	}
	return old, s.remove(ctx, old)
}

// remove deletes sessions' journals, refs and objects. The refs go last but for
// the objects, so that a removal that is cut short can be asked for again.
func (s *Store) remove(ctx context.Context, sessions []Summary) error {
	var deletions strings.Builder
	for _, session := range sessions {
		if err := project.WriteFile(filepath.Join(s.forgottenDir(), string(session.ID)), nil, 0o600); err != nil {
			return err
		}
		r, err := s.resume(ctx, session.ID) // waits for a hook that is under way
		if err != nil {
			return err
		}
		// The state goes under the lock, or a hook that is waiting for it would write the state back.
		_, _ = os.Remove(filepath.Join(r.dir, stateFile)), os.Remove(s.unsealedFlag(session.ID))
		if err := errors.Join(r.lock.Unlock(), os.RemoveAll(r.dir), s.removeHandovers(session.ID)); err != nil {
			return err
		}
		fmt.Fprintf(&deletions, "delete %s\ndelete %s%s\n", session.ID.Ref(), pulledPrefix, session.ID)
	}
	return s.withObjects(ctx, exclusive, func() error {
		if _, err := s.objects.Output(ctx, strings.NewReader(deletions.String()), "update-ref", "--stdin"); err != nil {
			return err
		}
		// What a killed fast-import leaves: a report that quotes its stream, and a mark that keeps its pack from gc.
		for _, pattern := range []string{"fast_import_crash_*", "objects/pack/*.keep"} {
			names, _ := fs.Glob(os.DirFS(s.GitDir()), pattern)
			for _, name := range names {
				_ = os.Remove(filepath.Join(s.GitDir(), name))
			}
		}
		_, err := s.objects.Output(ctx, nil, "gc", "--quiet", "--prune=now")
		return err
	})
}

// removeHandovers deletes the stories that a session's forks were given, which quote it.
func (s *Store) removeHandovers(id ID) (err error) {
	for _, dir := range project.CheckoutStates(s.project.Repo) {
		path := filepath.Join(dir, handoverFile)
		if story, _ := os.ReadFile(path); strings.HasPrefix(string(story), handoverStart+string(id)) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
