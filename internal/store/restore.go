package store

import (
	"context"
	"math"
	"path"
	"path/filepath"
	"slices"

	"annals/internal/store/event"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
)

// setAsideDir is where, in a checkout's private folder, damaged files go when they are replaced.
const setAsideDir = "damaged"

// Restored says what Restore brought back.
type Restored struct {
	Saved
	Mended   []ledger.Name // damaged files that git's history had a whole copy of
	Salvaged []ledger.Name // damaged files that were replaced by their sound events
	SetAside string        // the folder that now holds the damaged bytes, if any
}

// Restore mends damaged ledger files, and writes every lost or unsaved event to
// the ledger again. It deletes nothing: damaged bytes are set aside.
func (s *Store) Restore(ctx context.Context) (r Restored, err error) {
	err = s.Locked(ctx, func() error {
		if err := s.mend(ctx, &r); err != nil {
			return err
		}
		lost, err := s.Lost(ctx)
		if err != nil {
			return err
		}
		unsaved, err := s.Index.Unsaved(ctx)
		if err != nil {
			return err
		}
		var events []event.Event
		seen := map[event.ID]bool{}
		for _, e := range slices.Concat(lost.Reverted, lost.Stranded, eventsOf(unsaved)) {
			if seen[e.ID] {
				continue
			}
			if e, err = s.withoutPurgedBody(ctx, e); err != nil {
				return err
			}
			events, seen[e.ID] = append(events, e), true
		}
		r.Saved, err = s.publish(ctx, events, math.MaxInt64)
		return err
	})
	return r, err
}

func (s *Store) mend(ctx context.Context, r *Restored) error {
	if err := s.Index.Reread(ctx); err != nil {
		return err
	}
	troubles, err := s.Index.Troubles(ctx)
	if err != nil || len(troubles.Damage) == 0 {
		return err
	}
	var damaged []ledger.Name
	_, dir := s.Project.StateDirs()
	r.SetAside = filepath.Join(dir, setAsideDir)
	for _, d := range troubles.Damage {
		if slices.Contains(damaged, d.File) {
			continue
		}
		data, err := s.ledger.Bytes(d.File)
		if err != nil {
			continue // too large, or no regular file: verify names it, and only a person can judge it
		}
		if err := project.WriteFile(filepath.Join(r.SetAside, path.Base(string(d.File))), data, 0o600); err != nil {
			return err
		}
		damaged = append(damaged, d.File)
	}

	versions, err := s.Project.Versions(ctx, project.LedgerDir)
	if err != nil {
		return err
	}
	isDamaged := func(name ledger.Name) bool { return slices.Contains(damaged, name) }
	err = s.decodeBlobs(ctx, versions, isDamaged, func(name ledger.Name, data []byte, _ []event.Event, whole bool) error {
		if !whole || slices.Contains(r.Mended, name) {
			return nil
		}
		r.Mended = append(r.Mended, name)
		return s.Project.Publish(name.Path(), data)
	})
	if err != nil {
		return err
	}
	for _, name := range damaged {
		if slices.Contains(r.Mended, name) {
			continue
		}
		var sound []event.Event
		_, _ = s.ledger.Read(name, func(e event.Event) error { // its damage is known
			sound = append(sound, e)
			return nil
		})
		if _, err := s.ledger.Replace(name, sound); err != nil {
			return err
		}
		r.Salvaged = append(r.Salvaged, name)
	}
	return s.Index.Reread(ctx)
}
