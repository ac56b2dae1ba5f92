package db

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"annals/internal/hub"
	"annals/internal/store/event"
)

// WithOp returns a project's events of one operation. It reads the project's whole log.
func (d *DB) WithOp(ctx context.Context, p hub.ProjectID, op event.Op) ([]event.Event, error) {
	rows, _ := d.pool.Query(ctx, "SELECT line FROM events WHERE project = $1 AND position($2::bytea IN line) > 0",
		p, fmt.Appendf(nil, `"op":%q`, op)) // the rows carry the error
	events, err := pgx.CollectRows(rows, scanEvent)
	return slices.DeleteFunc(events, func(e event.Event) bool { return e.Op != op }), err
}

// Purged returns those of some items that were purged and have not been recorded again since.
func (d *DB) Purged(ctx context.Context, p hub.ProjectID, items []event.ItemID) ([]event.ItemID, error) {
	rows, _ := d.pool.Query(ctx, `SELECT given.item FROM unnest($2::text[]) AS given (item),
		LATERAL (SELECT bool_or(tombstone) AS buried, bool_or(NOT tombstone AND position('},"body":' IN line) > 0) AS alive
			FROM events WHERE `+ofProject+` AND item = given.item) AS found
		WHERE buried AND NOT alive`, afresh, p, items) // the rows carry the error
	return pgx.CollectRows(rows, pgx.RowTo[event.ItemID])
}

func scanEvent(row pgx.CollectableRow) (event.Event, error) {
	var line []byte
	if err := row.Scan(&line); err != nil {
		return event.Event{}, err
	}
	e, err := event.Parse(line)
	if err != nil {
		return e, fmt.Errorf("a stored event is damaged: %w", err)
	}
	return e, nil
}
