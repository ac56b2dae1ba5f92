package local

import (
	"context"
	"path/filepath"

	"annals/internal/store/event"
	"annals/internal/store/sqlite"
)

// absorbedTable holds how much of each other store has been absorbed, by its id.
const absorbedTable = "absorbed"

type absorbed struct {
	Seq  int64 `json:"seq"`
	Time int64 `json:"time"`
}

// Absorb copies in the events and state that the store in dir has gained since
// the last call, if there are any and trusted agrees. Of two values for one key, the later stands.
// It only reads that store, which may be in a read-only folder. If its writer was
// killed in mid-commit, they wait until its next one has run.
func (s *Store) Absorb(ctx context.Context, dir string, trusted func() bool) error {
	if !Exists(dir) {
		return nil
	}
	other := &Store{path: filepath.Join(dir, File)}
	var err error
	other.db, err = sqlite.OpenReadOnly(ctx, other.path)
	if err == nil {
		defer other.Close()
		err = s.absorb(ctx, other, trusted)
	}
	if sqlite.AwaitsRollback(err) {
		return nil
	}
	return other.explain(err)
}

func (s *Store) absorb(ctx context.Context, other *Store, trusted func() bool) error {
	end, err := other.End(ctx)
	if err != nil {
		return err
	}
	version, err := other.db.Version(ctx)
	if err != nil {
		return other.explain(err)
	}
	other.lacksFetchedColumn = version < 2
	latest, err := sqlite.Value[int64](ctx, other.db, "SELECT time FROM state WHERE kind != ? ORDER BY time DESC LIMIT 1", absorbedTable)
	if err != nil {
		return other.explain(err)
	}
	cursors, now := NewTable[absorbed](s, absorbedTable), absorbed{end.Seq, latest}
	last, _, err := cursors.Get(ctx, end.Store)
	if err != nil || last == now || !trusted() {
		return err
	}
	// The other store is read first, so that two processes on either side never wait for each other.
	type row struct {
		kind, key, value string
		time             int64
	}
	var r row
	var rows []row
	err = other.db.Each(ctx, "SELECT kind, key, value, time FROM state WHERE time > ? AND kind != ?", []any{last.Time, absorbedTable},
		[]any{&r.kind, &r.key, &r.value, &r.time}, func() error {
			rows = append(rows, r)
			return nil
		})
	if err != nil {
		return other.explain(err)
	}
	var events []event.Event
	if err := other.Since(ctx, last.Seq, func(e event.Event) error { events = append(events, e); return nil }); err != nil {
		return err
	}
	return s.db.Write(ctx, func() error {
		for _, r := range rows {
			if err := s.db.Exec(ctx, `INSERT INTO state VALUES (?, ?, ?, ?)
				ON CONFLICT DO UPDATE SET value = excluded.value, time = excluded.time WHERE excluded.time > time`, r.kind, r.key, r.value, r.time); err != nil {
				return s.explain(err)
			}
		}
		if err := s.Add(ctx, events); err != nil {
			return err
		}
		return cursors.Put(ctx, end.Store, now)
	})
}
