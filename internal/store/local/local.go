// Package local is the clone's private store: every event written in any of its
// checkouts or fetched from a hub, and state that never leaves the machine. Unlike the index it cannot
// be rebuilt, so its schema only ever changes by a migration that adds.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/fault"
	"annals/internal/store/sqlite"
)

// File is the store's name in a private folder.
const File = "local.db"

var migrations = []string{`
CREATE TABLE events (
	seq  INTEGER PRIMARY KEY AUTOINCREMENT,
	id   TEXT NOT NULL UNIQUE,
	line BLOB NOT NULL
);
CREATE TABLE state (
	kind  TEXT NOT NULL,
	key   TEXT NOT NULL,
	value TEXT NOT NULL,
	time  INTEGER NOT NULL DEFAULT 0,
	PRIMARY KEY (kind, key)
) WITHOUT ROWID;
CREATE INDEX state_by_time ON state (time);
INSERT INTO state (kind, key, value) VALUES ('store', 'id', json_quote(lower(hex(randomblob(8)))))`,
	`ALTER TABLE events ADD COLUMN fetched INTEGER NOT NULL DEFAULT 0`,
}

// Store is an open local store, for one goroutine.
type Store struct {
	db   *sqlite.DB
	path string
	// lacksFetchedColumn says that the store is of the first schema, and is open for reading only.
	lacksFetchedColumn bool
}

// Open opens the store in dir, creating it if need be. An empty dir gives one in memory.
func Open(ctx context.Context, dir string) (*Store, error) {
	s := &Store{}
	if dir != "" {
		s.path = filepath.Join(dir, File)
	}
	var err error
	if s.db, err = sqlite.Open(ctx, s.path); err != nil {
		return nil, s.explain(err)
	}
	if err := s.db.Migrate(ctx, migrations...); err != nil {
		return nil, errors.Join(s.explain(err), s.Close())
	}
	return s, nil
}

// Exists reports whether dir holds a store.
func Exists(dir string) bool {
	info, err := os.Lstat(filepath.Join(dir, File))
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// Revision returns a value that changes whenever the store in dir gains an event, or
// "" if there is none. It reads the file's header directly, so this process must
// not have the store open: closing a file drops all of a process's locks on it.
func Revision(dir string) string {
	f, err := os.Open(filepath.Join(dir, File))
	if err != nil {
		return ""
	}
	defer f.Close()
	const applicationID = 68 // its offset; see AddEach
	var revision [4]byte
	_, _ = f.ReadAt(revision[:], applicationID) // an empty file has had no write
	return fmt.Sprintf("%x", revision)
}

// Path returns the store's file, or "" if it is in memory.
func (s *Store) Path() string { return s.path }

// Close releases the store.
func (s *Store) Close() error { return s.db.Close() }

// explain gives an error its place, and a way out if the file is damaged.
// Damage is never passed on as such, or the index would take it for its own.
func (s *Store) explain(err error) error {
	if sqlite.IsDamaged(err) {
		return problem.Unavailable("local_store_damaged", "the local store %s is damaged: %v", s.path, err).
			WithHint("move that file away and run the command again; the ledger is not affected, but unsaved events are only in that file")
	}
	if err != nil {
		return fmt.Errorf("local store: %w", err)
	}
	return nil
}

// Add stores events, all or none. A nil error means that they will outlive a
// crash. An event that is already there is left as it is.
func (s *Store) Add(ctx context.Context, events []event.Event) error {
	return s.AddEach(ctx, len(events), func(i int) (event.Event, error) { return events[i], nil })
}

// AddEach is Add for n events that are made one at a time. An error from next stores none, and is returned as it is.
func (s *Store) AddEach(ctx context.Context, n int, next func(i int) (event.Event, error)) error {
	var nextErr error
	err := s.db.Write(ctx, func() error {
		for i := range n {
			e, err := next(i)
			if err != nil {
				nextErr = err
				return err
			}
			if err := s.db.Exec(ctx, "INSERT OR IGNORE INTO events (id, line, fetched) VALUES (?, ?, ?)", e.ID, e.Line, e.Fetched); err != nil {
				return err
			}
		}
		// The one field of the header that is ours to set marks the write for Revision, in the same transaction.
		if n > 0 {
			if err := s.db.Script(ctx, fmt.Sprint("PRAGMA application_id = ", rand.Int32())); err != nil {
				return err
			}
		}
		return fault.Step("commit local store", ctx.Err)
	})
	return cmp.Or(nextErr, s.explain(err))
}

// Position is a point in one store's sequence of events.
type Position struct {
	Store string `json:"store"`
	Seq   int64  `json:"seq"`
}

// End returns the position after the last event.
func (s *Store) End(ctx context.Context) (Position, error) {
	var end Position
	err := s.db.Each(ctx, `SELECT value ->> '$', (SELECT coalesce(max(seq), 0) FROM events) FROM state WHERE kind = 'store' AND key = 'id'`,
		nil, []any{&end.Store, &end.Seq}, nil)
	return end, s.explain(err)
}

// Since calls visit with each event after seq, in the order of arrival.
// A line that no longer matches its hashes is passed over.
func (s *Store) Since(ctx context.Context, seq int64, visit func(event.Event) error) error {
	_, err := s.since(ctx, seq, visit)
	return err
}

// All is Since for every event. It also returns how many lines were passed over.
func (s *Store) All(ctx context.Context, visit func(event.Event) error) (corrupt int, err error) {
	return s.since(ctx, 0, visit)
}

func (s *Store) since(ctx context.Context, seq int64, visit func(event.Event) error) (corrupt int, err error) {
	var line []byte
	var fetched bool
	var visitErr error
	query := "SELECT line, fetched FROM events WHERE seq > ? ORDER BY seq"
	if s.lacksFetchedColumn {
		query = "SELECT line, 0 FROM events WHERE seq > ? ORDER BY seq"
	}
	err = s.db.Each(ctx, query, []any{seq}, []any{&line, &fetched}, func() error {
		if e, err := event.Parse(line); err == nil {
			e.Fetched = fetched
			visitErr = visit(e)
		} else {
			corrupt++
		}
		return visitErr
	})
	return corrupt, cmp.Or(visitErr, s.explain(err))
}

// DropBodies removes the bodies of the given events, where the store holds them.
func (s *Store) DropBodies(ctx context.Context, events []event.Event) error {
	if len(events) == 0 {
		return nil
	}
	return s.explain(s.db.Write(ctx, func() error {
		for _, e := range events {
			if err := s.db.Exec(ctx, "UPDATE events SET line = ? WHERE id = ?", e.WithoutBody().Line, e.ID); err != nil {
				return err
			}
		}
		return nil
	}))
}

// Scrub empties the named tables and rewrites the file, so that no trace of
// what was deleted stays in its free space.
func (s *Store) Scrub(ctx context.Context, tables ...string) error {
	for _, kind := range tables {
		if err := s.db.Exec(ctx, "DELETE FROM state WHERE kind = ?", kind); err != nil {
			return s.explain(err)
		}
	}
	return s.explain(s.db.Script(ctx, "VACUUM"))
}

// Check reads the whole file and reports damage.
func (s *Store) Check(ctx context.Context) error {
	verdict, err := sqlite.Value[string](ctx, s.db, "PRAGMA quick_check(1)")
	if err == nil && verdict != "ok" {
		err = errors.New(verdict)
	}
	return s.explain(err)
}
