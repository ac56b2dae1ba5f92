// Package sqlite opens the SQLite files of the local store and the index, and
// takes the ceremony out of querying them.
//
// Both use a rollback journal and not a write-ahead log: most processes live
// for milliseconds and only read, and setting up a log costs each of them more
// than their queries do. It also lets a read-only folder be read.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	driver "modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"
)

// DB is one connection, for one goroutine. It prepares each statement once.
type DB struct {
	pool       *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	inTx       bool
}

// Open opens the database at path, creating it if need be. An empty path gives one in memory.
func Open(ctx context.Context, path string) (*DB, error) { return open(ctx, path, "rwc") }

// OpenReadOnly opens an existing database that this process must not or cannot write.
func OpenReadOnly(ctx context.Context, path string) (*DB, error) { return open(ctx, path, "ro") }

func open(ctx context.Context, path, mode string) (*DB, error) {
	source := ":memory:"
	if path != "" {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=" + mode}
		source = uri.String()
	}
	pool, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), pool.Close())
	}
	db := &DB{pool: pool, conn: conn, statements: map[string]*sql.Stmt{}}
	// secure_delete: a purged secret must not linger in a freed page.
	if err := db.Script(ctx, "PRAGMA busy_timeout = 60000; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY"); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return db, nil
}

// Close releases the connection.
func (db *DB) Close() error {
	for _, statement := range db.statements {
		statement.Close()
	}
	return errors.Join(db.conn.Close(), db.pool.Close())
}

// Version returns the schema version that Migrate last set, or 0 for a new file.
func (db *DB) Version(ctx context.Context) (int, error) {
	return Value[int](ctx, db, "PRAGMA user_version")
}

// Migrate runs the scripts that the file has not had yet, all or nothing.
// A file that has had more than these is left as it is.
func (db *DB) Migrate(ctx context.Context, scripts ...string) error {
	if version, err := db.Version(ctx); err != nil || version >= len(scripts) {
		return err
	}
	return db.Write(ctx, func() error {
		version, err := db.Version(ctx) // another process may have got here first
		if err != nil || version >= len(scripts) {
			return err
		}
		return db.Script(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", strings.Join(scripts[version:], ";"), len(scripts)))
	})
}

// Write runs do in a transaction that may write. Inside another, it joins it.
func (db *DB) Write(ctx context.Context, do func() error) error {
	return db.transact(ctx, "BEGIN IMMEDIATE", do)
}

// Read runs do against one unchanging state of the database.
func (db *DB) Read(ctx context.Context, do func() error) error {
	return db.transact(ctx, "BEGIN", do)
}

func (db *DB) transact(ctx context.Context, begin string, do func() error) (err error) {
	if db.inTx {
		return do()
	}
	if err := db.Script(ctx, begin); err != nil {
		return err
	}
	db.inTx = true
	defer func() { db.inTx = false }()
	if err = do(); err == nil {
		err = db.Script(ctx, "COMMIT")
	}
	if err != nil {
		_ = db.Script(ctx, "ROLLBACK") // SQLite may have rolled back already
	}
	return err
}

// Script runs statements that take no arguments.
func (db *DB) Script(ctx context.Context, script string) error {
	_, err := db.conn.ExecContext(uncancelled(ctx), script)
	return err
}

// Exec runs one statement.
func (db *DB) Exec(ctx context.Context, query string, args ...any) error {
	statement, err := db.prepare(ctx, query)
	if err == nil {
		_, err = statement.ExecContext(uncancelled(ctx), args...)
	}
	return err
}

// Each runs a query, scans each row into the variables that into points to,
// and calls visit, which may be nil, after each.
func (db *DB) Each(ctx context.Context, query string, args, into []any, visit func() error) error {
	statement, err := db.prepare(ctx, query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(uncancelled(ctx), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if visit != nil {
			if err := visit(); err != nil {
				return err
			}
		}
	}
	return rows.Err()
}

// Value returns the one value that a query selects, or the zero value if it selects no row.
func Value[T any](ctx context.Context, db *DB, query string, args ...any) (T, error) {
	var v T
	err := db.Each(ctx, query, args, []any{&v}, nil)
	return v, err
}

// Column returns the values of a one-column query.
func Column[T any](ctx context.Context, db *DB, query string, args ...any) ([]T, error) {
	var v T
	var all []T
	err := db.Each(ctx, query, args, []any{&v}, func() error {
		all = append(all, v)
		return nil
	})
	return all, err
}

func (db *DB) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if statement, ok := db.statements[query]; ok {
		return statement, nil
	}
	statement, err := db.conn.PrepareContext(uncancelled(ctx), query)
	if err == nil {
		db.statements[query] = statement
	}
	return statement, err
}

// uncancelled hides cancellation from the driver, which would start a goroutine for
// every statement to watch for it. prepare checks it between statements instead.
func uncancelled(ctx context.Context) context.Context { return context.WithoutCancel(ctx) }

// AwaitsRollback reports whether err says that a file cannot be read until a
// process that may write it has undone the work of one that was killed.
func AwaitsRollback(err error) bool {
	e, ok := errors.AsType[*driver.Error](err)
	return ok && e.Code() == lib.SQLITE_READONLY_ROLLBACK
}

// IsDamaged reports whether err says that a file is not the database that it
// should be, or was deleted while open.
func IsDamaged(err error) bool {
	e, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return false
	}
	switch e.Code() & 0xff {
	case lib.SQLITE_CORRUPT, lib.SQLITE_NOTADB:
		return true
	case lib.SQLITE_ERROR:
		return strings.Contains(e.Error(), "no such ") || strings.Contains(e.Error(), "file format")
	}
	return e.Code() == lib.SQLITE_READONLY_DBMOVED
}
