package store

import (
	"context"
	"maps"
	"slices"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
)

// Packed says what one run of Pack did.
type Packed struct {
	Written []ledger.Name // new packs
	Removed int           // loose segments that a committed pack made needless
	Waiting int           // loose segments whose pack is not committed yet
}

// Pack folds each month's loose segments into a compressed file in the same
// folder. A loose segment is removed only once HEAD holds packs with all its
// events, so packing takes two runs with a commit between them, and no commit
// in between (`git commit -a` included) can lack an event.
func (s *Store) Pack(ctx context.Context) (p Packed, err error) {
	err = s.Locked(ctx, func() error {
		if err := s.Index.Reread(ctx); err != nil {
			return err
		}
		troubles, err := s.Index.Troubles(ctx)
		if err != nil {
			return err
		}
		if len(troubles.Damage) > 0 {
			return problem.Unavailable("damaged_ledger", "%s", troubles.Damage[0]).WithHint("run `annals restore` first")
		}
		names, err := s.ledger.Files()
		if err != nil {
			return err
		}
		committed, err := s.committedPacks(ctx, names)
		if err != nil {
			return err
		}
		folders := map[string][]ledger.Name{}
		for _, name := range names {
			folders[name.Folder()] = append(folders[name.Folder()], name)
		}
		defer s.Index.Recheck()
		for _, folder := range slices.Sorted(maps.Keys(folders)) {
			if err := s.packFolder(ctx, &p, folders[folder], committed); err != nil {
				return err
			}
		}
		return s.ledger.Sweep()
	})
	return p, err
}

// CheckPackBranch returns an error if the default branch is known, and another is checked out.
func (s *Store) CheckPackBranch(ctx context.Context) error {
	main := s.Project.DefaultBranch(ctx)
	if main == "" || main == s.Branch {
		return nil
	}
	return problem.Invalid("not_default_branch", "packing belongs on the default branch, %s, or each branch would make packs of its own", main).
		WithHint("switch to it, or give --any-branch")
}

// committedPacks returns the packs that HEAD holds with the bytes they have now.
func (s *Store) committedPacks(ctx context.Context, names []ledger.Name) (map[ledger.Name]bool, error) {
	if s.Project.Private() { // no commit holds this ledger, so a pack is safe once it is written
		written := map[ledger.Name]bool{}
		for _, name := range names {
			written[name] = true
		}
		return written, nil
	}
	commit := s.Project.Commit(ctx)
	if commit == "" {
		return nil, nil
	}
	tree, err := s.Project.Tree(ctx, commit, project.LedgerDir)
	if err != nil {
		return nil, err
	}
	var paths, blobs []string
	for _, f := range tree {
		if name, ok := ledger.ParseName(f.Path); ok && name.Packed() && slices.Contains(names, name) {
			paths, blobs = append(paths, f.Path), append(blobs, f.Blob)
		}
	}
	present, err := s.Project.HashFiles(ctx, paths)
	committed := map[ledger.Name]bool{}
	for i, blob := range present {
		name, _ := ledger.ParseName(paths[i])
		committed[name] = blob == blobs[i]
	}
	return committed, err
}

func (s *Store) packFolder(ctx context.Context, p *Packed, names []ledger.Name, committed map[ledger.Name]bool) error {
	loose := slices.DeleteFunc(slices.Clone(names), ledger.Name.Packed)
	if len(loose) == 0 {
		return nil
	}
	safe := map[event.ID]bool{} // for each packed event, whether HEAD holds its pack
	for _, name := range names {
		if name.Packed() {
			_, _ = s.ledger.Read(name, func(e event.Event) error { // Pack has ruled out damage
				safe[e.ID] = safe[e.ID] || committed[name]
				return nil
			})
		}
	}
	var unpacked []event.Event
	for _, name := range loose {
		needless := true
		damage, err := s.ledger.Read(name, func(e event.Event) error {
			inHead, packed := safe[e.ID]
			needless = needless && inHead
			if packed {
				return nil
			}
			e, err := s.withoutPurgedBody(ctx, e)
			unpacked, safe[e.ID] = append(unpacked, e), false
			return err
		})
		switch {
		case err != nil:
			return err
		case !needless || len(damage) > 0:
			p.Waiting++
		default:
			if err := s.ledger.Remove(name); err != nil {
				return err
			}
			p.Removed++
		}
	}
	unpacked, err := s.withTombstones(ctx, unpacked)
	if err != nil {
		return err
	}
	written, err := s.ledger.Pack(names[0].Folder(), s.Now(), unpacked)
	p.Written = append(p.Written, written...)
	return err
}

// withoutPurgedBody returns e as it may be copied: without its body if a purge covers it.
func (s *Store) withoutPurgedBody(ctx context.Context, e event.Event) (event.Event, error) {
	h, err := s.Index.History(ctx, e.Item)
	if h.Purged(e) {
		e = e.WithoutBody()
	}
	return e, err
}
