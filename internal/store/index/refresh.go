package index

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"annals/internal/store/event"
	"annals/internal/store/fault"
	"annals/internal/store/ledger"
	"annals/internal/store/local"
	"annals/internal/store/sqlite"
)

// localState is what the index reflects besides the ledger's files.
type localState struct {
	Local  local.Position `json:"local"`
	Origin string         `json:"origin"`
}

// origin names a checkout and branch in one comparable value.
func origin(checkout, branch string) string { return checkout + " " + branch }

// fromHub is the origin of a fetched event, whatever its head says. No checkout has it, since it holds no space.
const fromHub = "hub"

// Wrote brings the index up to date after the caller, holding the lock since
// its last question, has added events to the local store and these files to the ledger.
func (ix *Index) Wrote(ctx context.Context, files []ledger.Name) error {
	return ix.rebuildIfDamaged(ctx, func() error {
		if !ix.current {
			return ix.refresh(ctx, scope{})
		}
		return ix.refresh(ctx, scope{written: append([]ledger.Name{}, files...)})
	})
}

// Reread brings the index up to date with the bytes of every ledger file, trusting no file's time.
func (ix *Index) Reread(ctx context.Context) error {
	return ix.rebuildIfDamaged(ctx, func() error { return ix.refresh(ctx, scope{everyByte: true}) })
}

func (ix *Index) refresh(ctx context.Context, s scope) error {
	ix.current = false
	var u *update
	if err := ix.db.Read(ctx, func() (err error) { u, err = ix.plan(ctx, s); return err }); err != nil {
		return err
	}
	if u.old == u.now && !u.worthWriting() {
		ix.current = true
		return nil
	}
	if u.isLong() {
		if ix.src.Hurried {
			return ErrBehind
		}
		ix.src.Progress("indexing the ledger")
	}
	err := ix.src.Project.WithLock(ctx, func() error {
		return ix.db.Write(ctx, func() error {
			// While this process waited for the lock, another may have done the work.
			version, err := ix.dataVersion(ctx)
			if err == nil && version != u.version {
				u, err = ix.plan(ctx, scope{everyByte: s.everyByte})
			}
			if err != nil {
				return err
			}
			return fault.Step("update index", func() error { return u.apply(ctx) })
		})
	})
	if err != nil {
		return fmt.Errorf("update index: %w", err)
	}
	ix.current = true
	return nil
}

func (ix *Index) dataVersion(ctx context.Context) (int, error) {
	return sqlite.Value[int](ctx, ix.db, "PRAGMA data_version")
}

// update is the work of making the index current.
type update struct {
	*Index
	changes
	old, now localState
	version  int
	dirty    map[event.ItemID]bool
	// lostCopies says that some dirty item may have an event that neither store holds any longer.
	lostCopies bool
}

// isLong reports whether the update will take more than about a second.
func (u *update) isLong() bool {
	const longWork = 4000 // events
	events := u.now.Local.Seq - u.old.Local.Seq
	for _, name := range u.read {
		count, _ := name.Count()
		events += int64(count)
	}
	return events > longWork
}

func (ix *Index) plan(ctx context.Context, s scope) (*update, error) {
	u := &update{Index: ix, dirty: map[event.ItemID]bool{}}
	u.now.Origin = origin(ix.src.Checkout, ix.src.Branch)
	raw, err := sqlite.Value[[]byte](ctx, ix.db, "SELECT value FROM state WHERE key = 'outlook'")
	if err != nil {
		return nil, err
	}
	if raw != nil && json.Unmarshal(raw, &u.old) != nil {
		return nil, errDamaged
	}
	if u.version, err = ix.dataVersion(ctx); err != nil {
		return nil, err
	}
	if u.now.Local, err = ix.src.Local.End(ctx); err != nil {
		return nil, err
	}
	u.changes, err = ix.diff(ctx, s)
	return u, err
}

// apply notes what the index reflects in the transaction that adds the rows.
func (u *update) apply(ctx context.Context) error {
	// A large update touches the same pages again and again. The cache only grows when used.
	if err := u.db.Script(ctx, "PRAGMA cache_size = -65536"); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{u.applyFiles, u.applyLocal, u.applyOrigin, u.refold} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	raw, err := json.Marshal(u.now)
	if err != nil {
		return err
	}
	return u.db.Exec(ctx, "INSERT OR REPLACE INTO state VALUES ('outlook', ?)", raw)
}

func (u *update) applyFiles(ctx context.Context) error {
	for _, name := range u.read {
		if err := u.readFile(ctx, name); err != nil {
			return err
		}
	}
	for _, name := range u.gone {
		if err := u.forgetFile(ctx, name); err != nil {
			return err
		}
	}
	for name, f := range u.touched {
		if err := u.db.Exec(ctx, "UPDATE files SET mtime = ?, fresh = ? WHERE name = ?", f.mtime, f.fresh, name); err != nil {
			return err
		}
	}
	for name, f := range u.folders {
		query, args := "DELETE FROM folders WHERE name = ?", []any{name}
		if f != nil {
			query, args = "INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?, ?)", append(args, f.mtime, f.timeIsReliable, f.files, f.names)
		}
		if err := u.db.Exec(ctx, query, args...); err != nil {
			return err
		}
	}
	return nil
}

func (u *update) readFile(ctx context.Context, name ledger.Name) error {
	info, err := u.src.Ledger.Stat(string(name))
	if err != nil {
		return u.forgetFile(ctx, name)
	}
	var held []byte // the numbers of the file's events
	data, err := u.src.Ledger.Bytes(name)
	damage := ledger.Unreadable(name, err)
	if err == nil {
		damage, err = ledger.Decode(name, data, func(e event.Event) error {
			n, err := u.addEvent(ctx, e, 1, false)
			held = binary.AppendUvarint(held, n)
			return err
		})
		if err != nil {
			return err
		}
	}
	var report []byte
	if len(damage) > 0 {
		if report, err = json.Marshal(damage); err != nil {
			return err
		}
	}
	if err := u.forgetFile(ctx, name); err != nil {
		return err
	}
	f := describeFile(info, data)
	return u.db.Exec(ctx, "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", name, f.size, f.mtime, f.sum, f.fresh, string(report), held)
}

// addEvent notes more copies of an event in the ledger, or that the local
// store has it, and returns its number. A line with a body beats one without:
// only a purge may take a body away.
func (u *update) addEvent(ctx context.Context, e event.Event, copies int, inLocal bool) (uint64, error) {
	u.dirty[e.Item] = true
	var from any // NULL for an event that is no checkout's to save
	if e.Fetched {
		from = fromHub
	} else if !e.Private && !e.Derived {
		from = origin(e.Checkout, e.Branch)
	}
	return sqlite.Value[uint64](ctx, u.db, `INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET copies = copies + excluded.copies, local = local OR excluded.local, origin = iif(excluded.local, excluded.origin, origin),
			line = iif(length(excluded.line) > length(line), excluded.line, line)
		RETURNING n`, e.Item, e.ID, copies, inLocal, from, e.Line)
}

func (u *update) forgetFile(ctx context.Context, name ledger.Name) error {
	held, err := sqlite.Value[[]byte](ctx, u.db, "DELETE FROM files WHERE name = ? RETURNING events", name)
	for len(held) > 0 && err == nil {
		n, width := binary.Uvarint(held)
		if width <= 0 {
			return errDamaged
		}
		held = held[width:]
		var id event.ItemID
		var copies int
		err = u.db.Each(ctx, "UPDATE events SET copies = copies - 1 WHERE n = ? RETURNING item, copies", []any{n}, []any{&id, &copies}, nil)
		if copies == 0 {
			u.dirty[id], u.lostCopies = true, true
		}
	}
	return err
}

func (u *update) applyLocal(ctx context.Context) error {
	from := u.old.Local
	if from == u.now.Local {
		return nil
	}
	if from.Store != u.now.Local.Store || from.Seq > u.now.Local.Seq {
		// Not the store that the index reflected, or an older copy of it.
		from.Seq, u.lostCopies = 0, true
		if err := u.markDirty(ctx, "SELECT item FROM events WHERE copies = 0"); err != nil {
			return err
		}
		if err := u.db.Exec(ctx, "UPDATE events SET local = 0 WHERE local"); err != nil {
			return err
		}
	}
	return u.src.Local.Since(ctx, from.Seq, func(e event.Event) error {
		if e.Fetched && u.src.Catalog.Rederives(e) && !u.src.Replica {
			return nil // a checkout derives its own, and would not if it took these for known
		}
		_, err := u.addEvent(ctx, e, 0, true)
		return err
	})
}

// applyOrigin follows a change of branch, which turns unsaved events into unmerged ones and back.
func (u *update) applyOrigin(ctx context.Context) error {
	if u.old.Origin == u.now.Origin {
		return nil
	}
	return u.markDirty(ctx, "SELECT item FROM events WHERE copies = 0 AND origin IN (?, ?)", u.old.Origin, u.now.Origin)
}

func (u *update) markDirty(ctx context.Context, query string, args ...any) error {
	ids, err := sqlite.Column[event.ItemID](ctx, u.db, query, args...)
	for _, id := range ids {
		u.dirty[id] = true
	}
	return err
}
