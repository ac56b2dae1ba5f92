// Package store joins a checkout's ledger, the clone's local store and the
// index into one place to read items and to write events.
package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/local"
	"annals/internal/store/project"
	"annals/internal/store/redact"
)

// Options is what a store needs from the program around it.
type Options struct {
	Catalog *item.Catalog
	// Actor signs new events. A person with no name gets git's user.name.
	Actor event.Actor
	// Now is the clock, or nil for the system's.
	Now func() time.Time
	// Progress, if set, is told of work that will take a while.
	Progress func(string)
	// Hurried refuses such work with index.ErrBehind.
	Hurried bool
	// Replica says that this is a hub's copy of a project's log, in which every event reads as saved.
	Replica bool
}

// Store is one checkout's memory, for one goroutine and one command: it keeps
// to the branch that was checked out when it was opened.
type Store struct {
	Project  *project.Project
	Local    *local.Store
	Index    *index.Index
	Checkout string
	Branch   string
	// Redactor is what the writer removes secrets and this machine's folders with. Text that an id or key
	// is derived from goes through it first.
	Redactor func() *redact.Redactor

	ledger *ledger.Ledger
	opts   Options
	locked bool
}

// Open opens the store of a checkout.
func Open(ctx context.Context, p *project.Project, opts Options) (*Store, error) {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.Progress == nil {
		opts.Progress = func(string) {}
	}
	s := &Store{
		Project:  p,
		Branch:   redact.New().Text(p.Branch(ctx)),
		Redactor: sync.OnceValue(func() *redact.Redactor { return redact.ForSharing(p.Root) }),
		ledger:   ledger.Open(p),
		opts:     opts,
	}
	var err error
	if s.Checkout, err = p.EnsureCheckoutID(ctx); err != nil {
		return nil, err
	}
	dir, _ := p.StateDirs()
	if s.Local, err = local.Open(ctx, dir); err != nil {
		return nil, err
	}
	// What was written inside a sandbox, or outside it, is merged in.
	for _, other := range []string{project.CommonState(p.Repo), project.SandboxState(p.Repo)} {
		if other == dir {
			continue
		}
		if err := s.Local.Absorb(ctx, other, func() bool { return other == project.CommonState(p.Repo) || !p.TracksSandbox(ctx) }); err != nil {
			return nil, errors.Join(err, s.Local.Close())
		}
	}
	s.Index = index.New(index.Sources{
		Project: p, Ledger: s.ledger, Local: s.Local, Catalog: opts.Catalog, Checkout: s.Checkout, Branch: s.Branch,
		Progress: opts.Progress, Hurried: opts.Hurried, Replica: opts.Replica,
	})
	return s, nil
}

// Close releases the store.
func (s *Store) Close() error { return errors.Join(s.Index.Close(), s.Local.Close()) }

// Now returns the time by the store's clock, in UTC.
func (s *Store) Now() time.Time { return s.opts.Now().UTC() }

// Locked runs do under the clone's lock, so that what it reads is current and
// stays so until it has written. It is re-entrant.
func (s *Store) Locked(ctx context.Context, do func() error) error {
	if s.Project.Mode == project.ReadOnly {
		return problem.Unavailable("read_only", "neither the git directory nor %s can be written", project.Dir).
			WithHint("run this where the work tree is writable")
	}
	if s.locked {
		return do()
	}
	return s.Project.WithLock(ctx, func() error {
		s.locked = true
		defer func() { s.locked = false }()
		s.Index.Recheck()
		return do()
	})
}

// Find folds the item that a user named by its id, an alias, or a unique prefix of either.
func (s *Store) Find(ctx context.Context, name string) (item.History, error) {
	const shown = 5
	name = strings.TrimSpace(name)
	if name == "" {
		return item.History{}, problem.Invalid("missing_id", "no id was given").WithHint("`annals list` shows ids")
	}
	ids, err := s.Index.Named(ctx, name, shown)
	switch {
	case err != nil:
		return item.History{}, err
	case len(ids) == 0:
		return item.History{}, problem.NotFound("not_found", "no item here has an id that begins with %q", name).
			WithHint("`annals search WORDS` finds items by their text")
	case len(ids) > 1:
		return item.History{}, problem.Invalid("ambiguous_id", "%q begins the ids of several items, such as %s",
			name, strings.Trim(fmt.Sprint(ids), "[]")).WithHint("give more of the id")
	}
	return s.Index.History(ctx, ids[0])
}
