// Package db is the hub's PostgreSQL database: its projects, their tokens and
// their logs of events. Any number of processes may use one database at once.
package db

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"annals/internal/hub"
	"annals/internal/problem"
)

const (
	connectTimeout = 5 * time.Second
	// defaultConnections stands in for pgx's own default, which on a small machine is too few to read while writers wait.
	defaultConnections = 16
)

// DB is an open database. It is safe for concurrent use, and reconnects by itself.
type DB struct {
	pool *pgxpool.Pool

	mu sync.Mutex
	// waiting holds the appends that the next transaction of each project will take. A project is present while it has a writer.
	waiting map[hub.ProjectID][]*appending
}

// Open connects to the database at a PostgreSQL URL and brings its schema up to date.
func Open(ctx context.Context, address string) (*DB, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil || address == "" { // the parser's message may quote the password
		return nil, problem.Invalid("bad_database", "the database is not given as a PostgreSQL URL").
			WithHint("set ANNALS_HUB_DATABASE or --database to one such as postgres://annals@db.example.com/annals")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(address, "pool_max_conns") {
		config.MaxConns = defaultConnections
	}
	config.MaxConns = max(config.MaxConns, 2) // River migrates on one while another holds the lock
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	d := &DB{pool: pool, waiting: map[hub.ProjectID][]*appending{}}
	if err := d.migrate(ctx); err != nil {
		pool.Close()
		if _, explained := errors.AsType[*problem.Error](err); explained {
			return nil, err
		}
		return nil, problem.Unavailable("no_database", "open the database: %w", err).
			WithHint("check that PostgreSQL is running, that the database exists, and that the user may create tables in it")
	}
	return d, nil
}

// Pool returns the connections, for tables that another package owns.
func (d *DB) Pool() *pgxpool.Pool { return d.pool }

// Close waits for the connections that are in use, and closes them all.
func (d *DB) Close() { d.pool.Close() }
