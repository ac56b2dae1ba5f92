package db

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"

	"annals/internal/problem"
)

// migrations are numbered from 0001 without a gap. One that has been released is never changed.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrationLock is the advisory lock under which the schema changes: "annals" in ASCII.
const migrationLock = 0x616e6e616c73

// migrate runs the migrations that the database has not had, all or none.
func (d *DB) migrate(ctx context.Context) error {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	return d.Transact(ctx, func(tx pgx.Tx) error {
		// It is idle for as long as River migrates on another connection.
		if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = 0"); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", int64(migrationLock)); err != nil {
			return err
		}
		const table = "CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
		if _, err := tx.Exec(ctx, table); err != nil {
			return err
		}
		var had int
		if err := tx.QueryRow(ctx, "SELECT coalesce(max(version), 0) FROM migrations").Scan(&had); err != nil {
			return err
		}
		if had > len(names) {
			return problem.Unavailable("newer_database", "the database has schema %d, and this annals-hub knows up to %d", had, len(names)).
				WithHint("run the newer annals-hub, or restore the backup from before the upgrade")
		}
		for i, name := range names[had:] {
			script, err := migrations.ReadFile(name)
			if err != nil {
				return err
			}
			if _, err := tx.Exec(ctx, string(script)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if _, err := tx.Exec(ctx, "INSERT INTO migrations (version) VALUES ($1)", had+i+1); err != nil {
				return err
			}
		}
		return d.migrateRiver(ctx)
	})
}

// Transact runs do in a transaction that is safe to take locks in, whatever the server's defaults: each statement sees
// what the last holder of a lock committed, and a process that hangs loses its locks.
func (d *DB) Transact(ctx context.Context, do func(pgx.Tx) error) error {
	const begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '15s'"
	return pgx.BeginTxFunc(ctx, d.pool, pgx.TxOptions{BeginQuery: begin}, do)
}
