package session

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"annals/internal/store/event"
	"annals/internal/store/project"
)

// SealAll seals the steps that hooks have left, with what their transcripts have
// gained since, in every session that has any. Readers call it first, so that a
// session that was killed or is still going on can be read. An error names the
// sessions that are left behind; the others are sealed all the same.
func (s *Store) SealAll(ctx context.Context) error {
	tips, err := s.Tips(ctx)
	if err != nil {
		return err
	}
	// A session that the store has lost, as when it is moved away, is made again from its journal.
	return s.sealEach(ctx, s.journals(), func(id ID) bool { return tips[id] == "" })
}

// SealPending is SealAll for the sessions that hooks have added to since they
// were last sealed. Its cost does not grow with the number of others.
func (s *Store) SealPending(ctx context.Context) error {
	return s.sealEach(ctx, s.unsealedDir(), func(ID) bool { return false })
}

// unsealedDir holds an empty file for each session that has steps to seal.
func (s *Store) unsealedDir() string { return filepath.Join(filepath.Dir(s.journals()), "unsealed") }

func (s *Store) unsealedFlag(id ID) string { return filepath.Join(s.unsealedDir(), string(id)) }

func (r *Recorder) flagUnsealed() error {
	if _, err := os.Lstat(r.unsealedFlag(r.ID())); err == nil {
		return nil
	}
	return errors.Join(os.MkdirAll(r.unsealedDir(), 0o700), os.WriteFile(r.unsealedFlag(r.ID()), nil, 0o600))
}

// sealEach seals the sessions that a folder's entries name.
func (s *Store) sealEach(ctx context.Context, dir string, isLost func(ID) bool) error {
	if s.project.Mode != project.Normal {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	var results []error
	for _, entry := range entries {
		id := ID(entry.Name())
		lost := isLost(id)
		if !event.IsItemID(string(id)) || !needsSealing(filepath.Join(s.journals(), string(id)), lost) {
			continue
		}
		r, err := s.resume(ctx, id)
		if err == nil {
			_, err = r.CatchUp(ctx, 0)
			if lost {
				r.state.Sealed = 0
			}
			err = errors.Join(err, r.Seal(ctx), r.Close())
		}
		results = append(results, err)
	}
	const manyLoose = 50
	loose, _ := os.ReadDir(filepath.Join(s.GitDir(), refPrefix))
	sealedSome := len(results) > 0 && s.exists()
	if sealedSome || len(loose) > manyLoose {
		s.objects.Value(ctx, "pack-refs", "--all") // so that listing stays quick; failing does no harm
	}
	return errors.Join(results...)
}

// needsSealing reports, without taking its lock, whether the session in dir has something to seal.
func needsSealing(dir string, lost bool) bool {
	var st state
	data, _ := os.ReadFile(filepath.Join(dir, stateFile))
	if json.Unmarshal(data, &st) != nil || lost {
		st.Sealed = 0
	}
	for _, c := range st.Cursors {
		if c.Followed && c.grown() {
			return true
		}
	}
	return journal(filepath.Join(dir, "journal")).size() != st.Sealed
}
