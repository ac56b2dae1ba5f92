package db

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"annals/internal/hub"
	"annals/internal/problem"
)

// Read returns the events after a cursor, as many as one batch may hold. Whatever is committed later lies after the page's end.
// The error is hub.CodeLogChanged if the log does not hold the cursor.
func (d *DB) Read(ctx context.Context, p hub.ProjectID, after hub.Cursor) (hub.Page, error) {
	page := hub.Page{End: after}
	head, err := d.Head(ctx, p)
	if err != nil || head == after {
		return page, err
	}
	// The cursor's own row is read along, so that it vouches for the very log that the page is from.
	rows, _ := d.pool.Query(ctx, `SELECT seq, stamp, CASE WHEN seq > $2 THEN line END FROM (
			SELECT seq, stamp, line, sum(length(line) + 1) OVER (ORDER BY seq) AS size
			FROM (SELECT * FROM events WHERE project = $1 AND seq >= $2 ORDER BY seq LIMIT $3) AS next
		) AS sized WHERE size <= $4 ORDER BY seq`, p, after.Seq, hub.MaxBatchEvents, hub.MaxBatchBytes) // the rows carry the error
	held := after == hub.Cursor{}
	var line []byte
	_, err = pgx.ForEachRow(rows, []any{&page.End.Seq, &page.End.Stamp, &line}, func() error {
		held = held || page.End == after
		if line != nil {
			page.Lines = append(page.Lines, line)
		}
		return nil
	})
	if err == nil && !held {
		err = logChanged()
	}
	page.More = len(page.Lines) > 0 && page.End.Seq < head.Seq
	return page, err
}

// Head returns the cursor of a project's last event. The log of a project that does not exist is empty.
func (d *DB) Head(ctx context.Context, p hub.ProjectID) (head hub.Cursor, err error) {
	err = d.pool.QueryRow(ctx, "SELECT seq, stamp FROM projects WHERE id = $1", p).Scan(&head.Seq, &head.Stamp)
	if errors.Is(err, pgx.ErrNoRows) {
		return head, nil
	}
	return head, err
}

// Check returns the error hub.CodeLogChanged unless the log holds a cursor, and so all that it held when it gave that out.
func (d *DB) Check(ctx context.Context, p hub.ProjectID, c hub.Cursor) error {
	if c == (hub.Cursor{}) {
		return nil
	}
	var held bool
	err := d.pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM events WHERE project = $1 AND seq = $2 AND stamp = $3)", p, c.Seq, c.Stamp).Scan(&held)
	if err == nil && !held {
		return logChanged()
	}
	return err
}

func logChanged() error {
	return problem.Refused(hub.CodeLogChanged, "the cursor is not in this project's log, which may have been restored from a backup").
		WithHint("start over without a cursor, and send everything again")
}
