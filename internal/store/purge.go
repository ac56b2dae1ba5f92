package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/local"
	"annals/internal/store/project"
)

// Purge retracts an item and removes its events' bodies from every copy in this
// clone outside git's own history: each checkout's ledger, the private one, the local stores and
// the indexes. It empties the local tables named in forget, and returns
// the checkouts whose own ledgers it changed.
//
// The tombstone is stored first, so a purge that is cut short hides the item at
// once, and running it again finishes the work. So does running it after a
// merge has brought a copy back.
func (s *Store) Purge(ctx context.Context, id event.ItemID, why string, forget ...string) (changed []string, err error) {
	err = s.Locked(ctx, func() error {
		h, err := s.Index.History(ctx, id)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(h.Events, func(e item.Stored) bool { return e.Op != item.OpPurged && !h.Purged(e.Event) }) {
			if err := s.Note(ctx, Draft{Item: id, Op: item.OpPurged, Body: item.Removal{Type: h.Item.Type, Why: why}}); err != nil {
				return err
			}
			if h, err = s.Index.History(ctx, id); err != nil {
				return err
			}
		}
		if _, err := s.Commit(ctx); err != nil {
			return err
		}
		checkouts, err := s.Project.Checkouts(ctx)
		if err != nil {
			return err
		}
		failures := []error{s.Index.Close(), s.Local.Scrub(ctx, forget...)}
		dirs := project.CheckoutStates(s.Project.Repo)
		if s.Project.HasPrivate() {
			_, err := s.purgeLedger(s.Project.PrivateCheckout(), h)
			failures = append(failures, err)
		}
		for _, repo := range checkouts {
			rewrote, err := s.purgeLedger(repo, h)
			if rewrote {
				changed = append(changed, repo.Root)
			}
			failures = append(failures, err)
			if sandbox := project.SandboxState(repo); resolvesTo(sandbox) {
				dirs = append(dirs, sandbox)
			}
		}
		failures = append(failures, s.purgeState(ctx, dirs, h, forget))
		return errors.Join(failures...)
	})
	return changed, err
}

// purgeLedger replaces each of a checkout's files that holds a purged body, and
// gives that ledger the tombstones that explain the gap.
func (s *Store) purgeLedger(repo git.Repo, h item.History) (rewrote bool, err error) {
	l := ledger.Open(&project.Project{Repo: repo})
	names, err := l.Files()
	if err != nil {
		return false, err
	}
	missing := eventsOf(h.Tombstones)
	concerned := repo == s.Project.Repo
	failures := []error{l.Sweep()}
	for _, name := range names {
		var events []event.Event
		stripped := false
		damage, _ := l.Read(name, func(e event.Event) error {
			if e.Item == h.Item.ID && h.Purged(e) {
				// Also without a body: a run that was cut short may have left it unexplained.
				concerned, stripped = true, stripped || e.Body != nil
				e = e.WithoutBody()
			}
			missing = slices.DeleteFunc(missing, func(t event.Event) bool { return t.ID == e.ID })
			events = append(events, e)
			return nil
		})
		switch {
		case len(damage) > 0:
			failures = append(failures, problem.Unavailable("damaged_ledger", "in %s, %s; a copy may remain in that file", repo.Root, damage[0]).
				WithHint("run `annals restore` there, then this command again"))
		case stripped:
			_, err := l.Replace(name, events)
			failures, rewrote = append(failures, err), true
		}
	}
	if concerned && !h.Private() {
		_, err := l.Append(s.Now(), missing)
		failures = append(failures, err)
	}
	return rewrote, errors.Join(failures...)
}

// purgeState clears private folders. Indexes are simply deleted,
// which is surer than hunting through their pages.
func (s *Store) purgeState(ctx context.Context, dirs []string, h item.History, forget []string) error {
	own, _ := s.Project.StateDirs()
	var failures []error
	for _, dir := range dirs {
		failures = append(failures, index.RemoveAll(dir), os.RemoveAll(filepath.Join(dir, setAsideDir)))
		if dir == own || !local.Exists(dir) {
			continue
		}
		other, err := local.Open(ctx, dir)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		purged := slices.DeleteFunc(eventsOf(h.Events), func(e event.Event) bool { return !h.Purged(e) })
		failures = append(failures, other.Add(ctx, eventsOf(h.Tombstones)), other.DropBodies(ctx, purged), other.Scrub(ctx, forget...), other.Close())
	}
	return errors.Join(failures...)
}

// resolvesTo reports whether dir exists and is reached through no symlink.
func resolvesTo(dir string) bool {
	resolved, err := filepath.EvalSymlinks(dir)
	return err == nil && resolved == dir
}
