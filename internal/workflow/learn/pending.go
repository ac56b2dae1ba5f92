package learn

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/project"
)

// pendingDir holds an empty file for each live session that has steps to learn from. With
// it, one that is killed before its stop is not missed, and no hook has to look at every session.
func pendingDir(p *project.Project) string {
	return filepath.Join(project.CommonState(p.Repo), "unlearnt")
}

// MarkPending notes that a session has steps to learn from. It opens no store.
func MarkPending(p *project.Project, id session.ID) error {
	if err := os.MkdirAll(pendingDir(p), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(pendingDir(p), string(id)), nil, 0o600)
}

// Pending returns the sessions that were marked, and not learnt from since. It opens no store.
func Pending(p *project.Project) []session.ID {
	entries, _ := os.ReadDir(pendingDir(p))
	var ids []session.ID
	for _, entry := range entries {
		if event.IsItemID(entry.Name()) {
			ids = append(ids, session.ID(entry.Name()))
		}
	}
	return ids
}

// UpdatePending is Update for sessions that were marked, whose marks it removes. It first seals
// what they have left, but for own, whose lock the caller holds.
func UpdatePending(ctx context.Context, s *store.Store, own session.ID, ids []session.ID) error {
	sessions := session.Open(s.Project)
	var faults []error
	for _, id := range slices.DeleteFunc(slices.Clone(ids), func(id session.ID) bool { return id == own }) {
		faults = append(faults, sessions.SealIfIdle(ctx, id))
	}
	if _, err := Update(ctx, s, sessions, ids...); err != nil {
		return err
	}
	for _, id := range ids {
		_ = os.Remove(filepath.Join(pendingDir(s.Project), string(id))) // one that stays only costs a look
	}
	return errors.Join(faults...)
}
