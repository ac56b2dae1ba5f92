package store

import (
	"context"
	"slices"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
)

// Lost is the events that belong in the ledger and are not there.
type Lost struct {
	// Reverted were in a commit of this branch's history.
	Reverted []event.Event
	// Stranded were written in a worktree or on a branch that is gone, and no branch holds them.
	Stranded []event.Event
	// InLFS says that the ledger is empty, and that history holds pointers to files of it which Git LFS has not fetched.
	InLFS bool
}

// Lost looks for lost events in git's history and in the local store.
func (s *Store) Lost(ctx context.Context) (Lost, error) {
	present, err := s.readLedger()
	if err != nil {
		return Lost{}, err
	}
	versions, err := s.Project.Versions(ctx, project.LedgerDir)
	if err != nil {
		return Lost{}, err
	}
	var lost Lost
	if lost.Reverted, err = s.committedEventsNotIn(ctx, present, versions, present.lacks); err != nil {
		return Lost{}, err
	}
	lost.InLFS = len(present.whole) == 0 && len(present.pointers) > 0
	lost.Stranded, err = s.stranded(ctx, present)
	return lost, err
}

// Compare returns the events that the ledger has gained and lost since this
// branch parted from rev. It compares with the merge base, since rev's tip may
// have events that this branch never had. A file whose bytes are the same is not decoded.
func (s *Store) Compare(ctx context.Context, rev string) (added, gone []event.Event, err error) {
	base := rev
	if rev != s.Project.Commit(ctx) {
		if base, err = s.Project.MergeBase(ctx, rev); err != nil {
			return nil, nil, err
		}
	}
	files, err := s.Project.Tree(ctx, base, project.LedgerDir)
	if err != nil {
		return nil, nil, err
	}
	names, err := s.ledger.Files()
	if err != nil {
		return nil, nil, err
	}
	same, format := map[ledger.Name]bool{}, s.Project.Format()
	for _, f := range files {
		if name, ok := ledger.ParseName(f.Path); ok {
			data, err := s.ledger.Bytes(name)
			same[name] = err == nil && format.BlobID(data) == f.Blob
		}
	}
	differs := func(name ledger.Name) bool { return !same[name] }
	before := newInventory()
	if gone, err = s.committedEventsNotIn(ctx, before, files, differs); err != nil {
		return nil, nil, err
	}
	for name := range before.pointers {
		if !slices.Contains(names, name) {
			return nil, nil, problem.Unavailable("lfs_pointer", "%s is gone, and %s holds only a pointer of Git LFS to its events", name.Path(), rev).
				WithHint("%s", fetchLFS)
		}
	}
	// Only packing and purging put an event in a second file.
	isNewPack := func(name ledger.Name) bool { return name.Packed() && differs(name) }
	everything := len(gone) > 0 || slices.ContainsFunc(names, isNewPack)
	present := map[event.ID]bool{}
	for _, name := range names {
		if differs(name) || everything {
			_, _ = s.ledger.Read(name, func(e event.Event) error { // verify reports damage
				if same[name] {
					before.events[e.ID] = true
				} else if !present[e.ID] {
					added = append(added, e)
				}
				present[e.ID] = true
				return nil
			})
		}
	}
	added = slices.DeleteFunc(added, func(e event.Event) bool { return before.events[e.ID] })
	return added, slices.DeleteFunc(gone, func(e event.Event) bool { return present[e.ID] }), nil
}

// inventory is the events that have been seen, and the files that hold all that their names promise.
type inventory struct {
	events map[event.ID]bool
	whole  map[ledger.Name]bool
	// pointers are committed files whose events could not be seen.
	pointers map[ledger.Name]bool
}

func newInventory() inventory {
	return inventory{events: map[event.ID]bool{}, whole: map[ledger.Name]bool{}, pointers: map[ledger.Name]bool{}}
}

func (s *Store) readLedger() (inventory, error) {
	h := newInventory()
	return h, h.read(s.ledger)
}

func (h inventory) lacks(name ledger.Name) bool { return !h.whole[name] }

func (h inventory) read(l *ledger.Ledger) error {
	names, err := l.Files()
	for _, name := range names {
		if h.lacks(name) {
			damage, _ := l.Read(name, func(e event.Event) error {
				h.events[e.ID] = true
				return nil
			})
			h.whole[name] = len(damage) == 0
		}
	}
	return err
}

// committedEventsNotIn returns the events that h lacks from the committed files that want selects, and adds them to h.
// It reads each blob once, and notes in h those that are pointers to what Git LFS has not fetched.
func (s *Store) committedEventsNotIn(ctx context.Context, h inventory, files []git.File, want func(ledger.Name) bool) (lacking []event.Event, err error) {
	seen := map[git.File]bool{}
	files = slices.DeleteFunc(slices.Clone(files), func(f git.File) bool {
		name, ok := ledger.ParseName(f.Path)
		repeat := seen[f]
		seen[f] = true
		return !ok || repeat || !want(name)
	})
	err = s.Project.ReadBlobs(ctx, files, func(f git.File, data []byte) error {
		name, _ := ledger.ParseName(f.Path)
		events, damage := ledger.Events(name, s.Project.ResolveLFS(data))
		if len(damage) > 0 && damage[0].Pointer {
			h.pointers[name] = true
		}
		for _, e := range events {
			if !h.events[e.ID] {
				lacking, h.events[e.ID] = append(lacking, e), true
			}
		}
		return nil
	})
	return lacking, err
}

func (s *Store) stranded(ctx context.Context, seen inventory) ([]event.Event, error) {
	unmerged, err := s.Index.Unmerged(ctx)
	if err != nil || len(unmerged) == 0 {
		return nil, err
	}
	checkouts, err := s.Project.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	branches, err := s.Project.Branches(ctx)
	if err != nil {
		return nil, err
	}
	// An event can still be saved where its checkout exists and can be on its branch.
	canSave := map[[2]string]bool{}
	for _, repo := range checkouts {
		id := project.CheckoutID(repo)
		for _, branch := range append([]string{repo.Branch(ctx)}, branches...) {
			canSave[[2]string{id, branch}] = true
		}
	}
	events := slices.DeleteFunc(eventsOf(unmerged), func(e event.Event) bool {
		return e.Op == item.OpPurged || seen.events[e.ID] || canSave[[2]string{e.Checkout, e.Branch}]
	})
	if len(events) == 0 {
		return nil, nil
	}
	// It is not lost either if `init` or a merge can still bring it.
	if err := seen.read(ledger.Open(&project.Project{Repo: s.Project.PrivateCheckout()})); err != nil {
		return nil, err
	}
	for _, repo := range checkouts[1:] {
		if err := seen.read(ledger.Open(&project.Project{Repo: repo})); err != nil {
			return nil, err
		}
	}
	var files []git.File
	for _, branch := range branches {
		tree, err := s.Project.Tree(ctx, "refs/heads/"+branch, project.LedgerDir)
		if err != nil {
			return nil, err
		}
		files = append(files, tree...)
	}
	_, err = s.committedEventsNotIn(ctx, seen, files, seen.lacks)
	return slices.DeleteFunc(events, func(e event.Event) bool { return seen.events[e.ID] }), err
}
