package db

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"annals/internal/hub"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

const (
	writeTimeout = 30 * time.Second
	// groupBytes is the size beyond which a transaction takes no further append.
	groupBytes = 16 << 20
)

// appending is one call of Append.
type appending struct {
	events []event.Event
	done   chan struct{}

	// These are set before done is closed.
	stored int
	end    hub.Cursor
	err    error
}

// Append commits events to a project's log, and returns how many it lacked and a cursor that none of them lies beyond.
// A tombstone drops the bodies that it covers in the same transaction, and those that arrive later are never stored.
// After an error the events are all there or all absent, and retrying is safe.
//
// Writers to one project take turns, so calls that arrive during one transaction share the next.
func (d *DB) Append(ctx context.Context, p hub.ProjectID, events []event.Event) (stored int, end hub.Cursor, err error) {
	a := &appending{events: events, done: make(chan struct{})}
	d.mu.Lock()
	others, hasWriter := d.waiting[p]
	d.waiting[p] = append(others, a)
	d.mu.Unlock()
	if !hasWriter {
		go d.write(context.WithoutCancel(ctx), p) // it writes for others too
	}
	select {
	case <-a.done:
		return a.stored, a.end, a.err
	case <-ctx.Done():
		return 0, hub.Cursor{}, ctx.Err()
	}
}

// write commits what is waiting for a project, until nothing is.
func (d *DB) write(ctx context.Context, p hub.ProjectID) {
	for group := d.take(p); len(group) > 0; group = d.take(p) {
		var end hub.Cursor
		ctx, cancel := context.WithTimeout(ctx, writeTimeout)
		err := d.Transact(ctx, func(tx pgx.Tx) (err error) { end, err = insert(ctx, tx, p, group); return err })
		cancel()
		for _, a := range group {
			a.end, a.err = end, err
			close(a.done)
		}
	}
}

// take returns the next group of appends. If there is none, the project no longer has a writer.
func (d *DB) take(p hub.ProjectID) []*appending {
	d.mu.Lock()
	defer d.mu.Unlock()
	waiting, n := d.waiting[p], 0
	for size := 0; n < len(waiting) && size < groupBytes; n++ {
		for _, e := range waiting[n].events {
			size += len(e.Line)
		}
	}
	d.waiting[p] = slices.Clone(waiting[n:])
	if n == 0 {
		delete(d.waiting, p)
	}
	return waiting[:n]
}

func insert(ctx context.Context, tx pgx.Tx, p hub.ProjectID, group []*appending) (end hub.Cursor, err error) {
	// Every statement here is a few look-ups, though on a table that grows faster than its statistics the planner may believe otherwise.
	if _, err := tx.Exec(ctx, "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off"); err != nil {
		return end, err
	}
	if err := tx.QueryRow(ctx, "SELECT seq, stamp FROM projects WHERE id = $1 FOR NO KEY UPDATE", p).Scan(&end.Seq, &end.Stamp); err != nil {
		return end, err
	}
	var events []event.Event
	var senders []*appending
	for _, a := range group {
		events, senders = append(events, a.events...), append(senders, slices.Repeat([]*appending{a}, len(a.events))...)
	}
	if err := purge(ctx, tx, p, events); err != nil {
		return end, err
	}
	held, err := heldOf(ctx, tx, p, events)
	if err != nil {
		return end, err
	}
	var rows [][]any
	stamp := rand.Int64()
	for i, e := range events {
		if !held[string(e.ID)] {
			held[string(e.ID)], end = true, hub.Cursor{Seq: end.Seq + 1, Stamp: stamp}
			rows = append(rows, []any{int32(p), end.Seq, stamp, string(e.Item), string(e.ID), e.Op == item.OpPurged, e.Line})
			senders[i].stored++
		}
	}
	if len(rows) == 0 {
		return end, nil
	}
	// The project's lock rules out conflicts, so COPY will do, and it holds that lock far more briefly than an INSERT.
	columns := []string{"project", "seq", "stamp", "item", "id", "tombstone", "line"}
	if _, err := tx.CopyFrom(ctx, pgx.Identifier{"events"}, columns, pgx.CopyFromRows(rows)); err != nil {
		return end, err
	}
	_, err = tx.Exec(ctx, "UPDATE projects SET seq = $2, stamp = $3 WHERE id = $1", p, end.Seq, end.Stamp)
	return end, err
}

// afresh has a statement planned each time, since a plan that was made for an empty log would read all of a long one.
const afresh = pgx.QueryExecModeCacheDescribe

// ofProject selects the events of project $1 without the primary key. To a planner whose statistics
// lack a new project, that key looks as quick a way to an item as the item's own index.
const ofProject = "project + 0 = $1"

// heldOf returns the ids of those events that the log holds.
func heldOf(ctx context.Context, tx pgx.Tx, p hub.ProjectID, events []event.Event) (map[string]bool, error) {
	items, ids := make([]string, len(events)), make([]string, len(events))
	for i, e := range events {
		items[i], ids[i] = string(e.Item), string(e.ID)
	}
	// LIMIT keeps it to one look-up for each event, whatever the planner believes of the table.
	rows, _ := tx.Query(ctx, `SELECT given.id FROM unnest($2::text[], $3::text[]) AS given (item, id),
		LATERAL (SELECT FROM events WHERE `+ofProject+` AND item = given.item AND id = given.id LIMIT 1) AS found`, afresh, p, items, ids) // the rows carry the error
	held := map[string]bool{}
	var id string
	_, err := pgx.ForEachRow(rows, []any{&id}, func() error {
		held[id] = true
		return nil
	})
	return held, err
}

// purge drops the bodies that a tombstone covers, whether each is in the log or among events.
func purge(ctx context.Context, tx pgx.Tx, p hub.ProjectID, events []event.Event) error {
	var items, purged []string
	for _, e := range events {
		items = append(items, string(e.Item))
		if e.Op == item.OpPurged {
			purged = append(purged, string(e.Item))
		}
	}
	known, err := eventsOf(ctx, tx, p, slices.Compact(items), "tombstone")
	if err != nil {
		return err
	}
	tombstones := map[event.ItemID][]item.Stored{}
	for _, e := range append(known, events...) {
		if e.Op == item.OpPurged {
			tombstones[e.Item] = append(tombstones[e.Item], item.Stored{Event: e})
		}
	}
	covered := func(e event.Event) bool {
		return e.Body != nil && item.History{Tombstones: tombstones[e.Item]}.Purged(e)
	}
	for i, e := range events {
		if covered(e) {
			events[i] = e.WithoutBody()
		}
	}
	if len(purged) == 0 {
		return nil
	}
	stored, err := eventsOf(ctx, tx, p, purged, "true")
	if err != nil {
		return err
	}
	var updates pgx.Batch
	for _, e := range stored {
		if covered(e) {
			updates.Queue("UPDATE events SET line = $4 WHERE "+ofProject+" AND item = $2 AND id = $3", p, e.Item, e.ID, e.WithoutBody().Line)
		}
	}
	return tx.SendBatch(ctx, &updates).Close()
}

// eventsOf returns the events about some items that meet a condition in SQL. OFFSET keeps it to one look-up for each item.
func eventsOf(ctx context.Context, tx pgx.Tx, p hub.ProjectID, items []string, condition string) ([]event.Event, error) {
	rows, _ := tx.Query(ctx, `SELECT line FROM unnest($2::text[]) AS given (item),
		LATERAL (SELECT line FROM events WHERE `+ofProject+` AND item = given.item AND `+condition+` OFFSET 0) AS found`, afresh, p, items) // the rows carry the error
	return pgx.CollectRows(rows, scanEvent)
}
