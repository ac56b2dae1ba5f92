package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
)

// setAsideDir is where, in the clone's private folder, damaged files go when they are replaced.
const setAsideDir = "damaged"

// Restored says what Restore brought back.
type Restored struct {
	Saved
	Mended   []ledger.Name // damaged files that git had a whole copy of
	Salvaged []ledger.Name // damaged files that were replaced by their sound events
	SetAside string        // the folder that now holds the damaged bytes, if any
	// Unfiltered names a filter that the ledger is no longer passed through.
	Unfiltered string
	// Left is the damage that only a person can mend.
	Left []Finding
}

// Restore mends damaged ledger files, and writes every lost or unsaved event to the ledger
// again. Whatever it does, each byte that was in the ledger is still there, or is set aside.
func (s *Store) Restore(ctx context.Context) (r Restored, err error) {
	err = s.Locked(ctx, func() error {
		filter := s.Project.LedgerFilter(ctx)
		if err := s.mend(ctx, &r); err != nil {
			return err
		}
		events, err := s.missingEvents(ctx)
		if err != nil {
			return err
		}
		r.Saved, err = s.publish(ctx, events, math.MaxInt64)
		if err != nil || filter == "" {
			return err
		}
		err = s.Project.Protect(ctx)
		if s.Project.LedgerFilter(ctx) == "" {
			r.Unfiltered = filter
		}
		return err
	})
	return r, err
}

// missingEvents returns each lost or unsaved event once, as it may be written again.
func (s *Store) missingEvents(ctx context.Context) (events []event.Event, err error) {
	lost, err := s.Lost(ctx)
	if err != nil {
		return nil, err
	}
	unsaved, err := s.Index.Unsaved(ctx)
	if err != nil {
		return nil, err
	}
	seen := map[event.ID]bool{}
	for _, e := range slices.Concat(lost.Reverted, lost.Stranded, eventsOf(unsaved)) {
		if seen[e.ID] {
			continue
		}
		seen[e.ID] = true
		if e, err = s.withoutPurgedBody(ctx, e); err != nil {
			return nil, err
		}
		events = append(events, e)
	}
	return events, nil
}

// mend replaces each damaged file by a whole copy if git has one, and otherwise by its sound events.
func (s *Store) mend(ctx context.Context, r *Restored) error {
	damaged, err := s.damagedFiles()
	if err != nil || len(damaged) == 0 {
		return err
	}
	versions, err := s.Project.Versions(ctx, project.LedgerDir)
	if err != nil {
		return err
	}
	byPath := map[string][]git.File{}
	for _, version := range versions {
		byPath[version.Path] = append(byPath[version.Path], version)
	}
	var left []ledger.Damage
	for _, damage := range damaged {
		mended, err := s.mendFile(ctx, r, damage.File, byPath[damage.File.Path()])
		if err != nil {
			return err
		}
		if !mended {
			left = append(left, damage)
		}
	}
	r.Left = describeDamage(left, "mend the file by hand, or if it is of no use, remove it with `git rm`")
	return s.Index.Reread(ctx)
}

// damagedFiles returns the first fault of each damaged file.
func (s *Store) damagedFiles() ([]ledger.Damage, error) {
	damage, err := s.ledger.ReadAll(func(ledger.Name, event.Event) error { return nil })
	return slices.CompactFunc(damage, func(a, b ledger.Damage) bool { return a.File == b.File }), err
}

// mendFile mends one file, given its committed versions, and reports whether it could.
func (s *Store) mendFile(ctx context.Context, r *Restored, name ledger.Name, versions []git.File) (bool, error) {
	data, err := s.ledger.Bytes(name)
	if err != nil {
		return false, nil //nolint:nilerr // too large, or no regular file: only a person can judge it
	}
	whole, err := s.wholeCopy(ctx, name, data, versions)
	if err != nil {
		return false, err
	}
	sound, _ := ledger.Events(name, data)
	// A pointer, or a file that is encrypted, is whole for whoever has the means to read it.
	// Removing it here would remove it for them too, at the next commit.
	_, isPointer := git.LFSPointer(data)
	asCommitted := len(versions) > 0 && versions[0].Blob == s.Project.Format().BlobID(data)
	isOpaque := len(sound) == 0 && len(data) > 0 && asCommitted
	leave := isPointer || isOpaque
	if whole == nil && leave {
		return false, nil
	}
	if r.SetAside, err = s.setAside(name, data); err != nil {
		return false, err
	}
	if whole == nil {
		r.Salvaged = append(r.Salvaged, name)
		_, err = s.ledger.Replace(name, sound)
		return true, err
	}
	// Lines may have been added to the file, as by a merge, and the whole copy lacks those.
	held, _ := ledger.Events(name, whole)
	isHeld := map[event.ID]bool{}
	for _, e := range held {
		isHeld[e.ID] = true
	}
	if _, err := s.ledger.Append(s.Now(), slices.DeleteFunc(sound, func(e event.Event) bool { return isHeld[e.ID] })); err != nil {
		return false, err
	}
	r.Mended = append(r.Mended, name)
	return true, s.Project.Publish(name.Path(), whole)
}

// wholeCopy returns a damaged file's content from the objects of Git LFS or from git's history, or nil.
func (s *Store) wholeCopy(ctx context.Context, name ledger.Name, data []byte, versions []git.File) (whole []byte, err error) {
	consider := func(content []byte) {
		content = s.Project.ResolveLFS(content)
		if _, damage := ledger.Events(name, content); whole == nil && len(damage) == 0 {
			whole = content
		}
	}
	consider(data)
	if whole != nil || len(versions) == 0 {
		return whole, nil
	}
	err = s.Project.ReadBlobs(ctx, versions, func(_ git.File, content []byte) error {
		consider(content)
		return nil
	})
	return whole, err
}

// setAside keeps a file's bytes, and returns the folder that holds them. That outlives
// a worktree, and the name follows from the bytes, so nothing that is there is replaced.
func (s *Store) setAside(name ledger.Name, data []byte) (string, error) {
	common, _ := s.Project.StateDirs()
	dir := filepath.Join(common, setAsideDir)
	sum := sha256.Sum256(data)
	return dir, project.WriteFile(filepath.Join(dir, fmt.Sprintf("%x-%s", sum[:6], path.Base(string(name)))), data, 0o600)
}
