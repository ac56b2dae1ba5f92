// Package index answers questions about items quickly. It is a function of the
// checkout's ledger and the clone's local store, so it may be deleted at any
// time: it checks that it is current before it is read, refolds only the items
// that changed, and rebuilds itself when it finds that it is damaged.
//
// Each checkout has its own, since each sees other events. A new worktree
// starts from a copy of a sibling's.
package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/local"
	"annals/internal/store/project"
	"annals/internal/store/sqlite"
)

// File is the index's name in a private folder. Its number goes up whenever
// the schema, a fold or a listing changes, so that two versions of the program
// can run side by side, each with an index of its own.
const File = "index-5.db"

const schema = `
CREATE TABLE state   (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE folders (name TEXT PRIMARY KEY, mtime INT, settled INT, files INT, names INT) WITHOUT ROWID;
CREATE TABLE files   (name TEXT UNIQUE, size INT, mtime INT, sum INT, fresh INT, damage TEXT, events BLOB);
CREATE INDEX files_to_watch ON files (name) WHERE fresh OR damage != '';
CREATE TABLE events  (n INTEGER PRIMARY KEY, item TEXT, id TEXT, copies INT, local INT, origin TEXT, line BLOB, UNIQUE (item, id));
CREATE INDEX events_not_saved ON events (origin) WHERE copies = 0;
CREATE TABLE items   (n INTEGER PRIMARY KEY, id TEXT UNIQUE, type TEXT, status TEXT, created INT);
CREATE INDEX items_by_age ON items (created, id);
CREATE INDEX items_by_state ON items (type, status);
CREATE TABLE listings (n INTEGER PRIMARY KEY, rank INT, keys TEXT, terms TEXT);
CREATE TABLE keys    (kind TEXT, value TEXT, rank INT, id TEXT, PRIMARY KEY (kind, value, rank, id)) WITHOUT ROWID;
CREATE TABLE postings (term TEXT, block INT, list BLOB, PRIMARY KEY (term, block));
CREATE TABLE tallies (type TEXT, status TEXT, items INT, length INT, PRIMARY KEY (type, status)) WITHOUT ROWID`

// Sources is all that an index is a function of.
type Sources struct {
	Project *project.Project
	Ledger  *ledger.Ledger
	Local   *local.Store
	Catalog *item.Catalog
	// Checkout and Branch tell unsaved events from unmerged ones.
	Checkout, Branch string
	// Progress is told of work that will take a while.
	Progress func(string)
	// Hurried refuses such work with ErrBehind, for a caller that would be stopped before it was done.
	Hurried bool
	// Replica takes every event for saved: the local store is a hub's copy of its log, which stands for the ledger.
	Replica bool
}

// Index is one checkout's index, for one goroutine. Nothing is opened until the first question.
type Index struct {
	src        Sources
	path       string // "" in memory
	db         *sqlite.DB
	current    bool
	inSnapshot bool
}

// ErrBehind says that bringing the index up to date would take longer than the caller has.
var ErrBehind = errors.New("the index is far behind the ledger; any annals command brings it up to date")

// errDamaged marks damage that SQLite cannot see, in the content of a row.
var errDamaged = errors.New("the index is damaged")

// New returns the index of src.
func New(src Sources) *Index {
	ix := &Index{src: src}
	if _, dir := src.Project.StateDirs(); dir != "" {
		ix.path = filepath.Join(dir, File)
	}
	return ix
}

// Close releases the index. It may be used again afterwards.
func (ix *Index) Close() error {
	db := ix.db
	ix.db, ix.current = nil, false
	if db == nil {
		return nil
	}
	return db.Close()
}

// Recheck makes the next question check again that the index is current.
func (ix *Index) Recheck() { ix.current = false }

// Snapshot runs read against a current, unchanging index, so that it may ask
// many questions for the cost of one transaction. If the index proves
// damaged, it is rebuilt and read runs once more, so read must start afresh.
func (ix *Index) Snapshot(ctx context.Context, read func() error) error {
	if ix.inSnapshot {
		return read()
	}
	ix.inSnapshot = true
	defer func() { ix.inSnapshot = false }()
	return ix.rebuildIfDamaged(ctx, func() error {
		if !ix.current {
			if err := ix.refresh(ctx, scope{}); err != nil {
				return err
			}
		}
		return ix.db.Read(ctx, read)
	})
}

func (ix *Index) rebuildIfDamaged(ctx context.Context, do func() error) error {
	attempt := func() error {
		if err := ix.open(ctx); err != nil {
			return err
		}
		return do()
	}
	err := attempt()
	if sqlite.IsDamaged(err) || errors.Is(err, errDamaged) {
		err = ix.src.Project.WithLock(ctx, func() error {
			if err := errors.Join(ix.Close(), remove(ix.path)); err != nil {
				return err
			}
			return errors.Join(ix.connect(ctx), attempt()) // connect, so as not to start from a sibling
		})
	}
	return err
}

func (ix *Index) open(ctx context.Context) error {
	if ix.db != nil {
		return nil
	}
	if _, err := os.Stat(ix.path); ix.path == "" || err == nil {
		return ix.connect(ctx)
	}
	return ix.src.Project.WithLock(ctx, func() error {
		if _, err := os.Stat(ix.path); err != nil {
			ix.copySibling()
		}
		return ix.connect(ctx)
	})
}

func (ix *Index) connect(ctx context.Context) (err error) {
	ix.db, err = sqlite.Open(ctx, ix.path)
	if err == nil {
		err = ix.db.Migrate(ctx, schema)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("open index: %w", err), ix.Close())
	}
	return nil
}

// copySibling starts the index as a copy of another checkout's, if there is a
// sound one. Failing costs only time, so it reports nothing.
func (ix *Index) copySibling() {
	for _, dir := range project.CheckoutStates(ix.src.Project.Repo) {
		if from := filepath.Join(dir, File); from != ix.path && copyIfIdle(from, ix.path) == nil {
			return
		}
	}
}

// copyIfIdle copies a database unless it was being written meanwhile, which a
// sandboxed process cannot prevent since it does not share the writer's lock.
func copyIfIdle(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	before, err := source.Stat()
	if err != nil {
		return err
	}
	temp, err := os.Create(to + ".copy")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = io.Copy(temp, source)
	if err = errors.Join(err, temp.Close()); err != nil {
		return err
	}
	_, noJournal := os.Stat(from + "-journal")
	if after, err := source.Stat(); err != nil || noJournal == nil || !after.ModTime().Equal(before.ModTime()) {
		return errors.New("it is being written")
	}
	return os.Rename(temp.Name(), to)
}

// RemoveAll deletes the indexes of every version from a private folder.
func RemoveAll(dir string) error {
	entries, _ := os.ReadDir(dir)
	var err error
	for _, entry := range entries {
		if ok, _ := filepath.Match("index-*.db*", entry.Name()); ok {
			err = errors.Join(err, remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func remove(path string) error {
	if path == "" {
		return nil
	}
	for _, name := range []string{path + "-journal", path} {
		if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
