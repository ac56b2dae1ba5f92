package index

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/sqlite"
)

// History folds one item. For an id that no event names, it has no events.
func (ix *Index) History(ctx context.Context, id event.ItemID) (h item.History, err error) {
	err = ix.Snapshot(ctx, func() error { h, err = ix.history(ctx, id); return err })
	return h, err
}

func (ix *Index) history(ctx context.Context, id event.ItemID) (item.History, error) {
	events, err := ix.events(ctx, "WHERE item = ?", id)
	return ix.src.Catalog.Fold(id, events), err
}

func (ix *Index) events(ctx context.Context, where string, args ...any) ([]item.Stored, error) {
	var all []item.Stored
	var line []byte
	var copies int
	var fetched bool
	err := ix.db.Each(ctx, "SELECT line, copies, origin IS '"+fromHub+"' FROM events "+where, args, []any{&line, &copies, &fetched}, func() error {
		e, err := event.Parse(line)
		if err != nil {
			return errDamaged
		}
		e.Fetched = fetched
		all = append(all, item.Stored{Event: e, Place: ix.placeOf(e, copies)})
		return nil
	})
	return all, err
}

// placeOf returns the place of an event that the ledger holds this many copies of.
func (ix *Index) placeOf(e event.Event, copies int) item.Place {
	writtenHere := e.Checkout == ix.src.Checkout && e.Branch == ix.src.Branch
	switch {
	case copies > 0 || ix.src.Replica:
		return item.Saved
	case e.Fetched:
		return item.Unmerged
	case e.Private || e.Derived || writtenHere:
		return item.Unsaved
	}
	return item.Unmerged
}

// Items folds several items, in the order given, passing over any that do not exist.
func (ix *Index) Items(ctx context.Context, ids []event.ItemID) (items []item.Item, err error) {
	err = ix.Snapshot(ctx, func() error {
		items = make([]item.Item, 0, len(ids))
		for _, id := range ids {
			h, err := ix.history(ctx, id)
			if err != nil {
				return err
			}
			if h.Found {
				items = append(items, h.Item)
			}
		}
		return nil
	})
	return items, err
}

// Every returns the id of everything that an event is about, whether or not it amounts to an item.
func (ix *Index) Every(ctx context.Context) ([]event.ItemID, error) {
	return ix.ids(ctx, "SELECT id FROM items ORDER BY id")
}

// ids runs a query for item ids against the current index.
func (ix *Index) ids(ctx context.Context, query string, args ...any) (ids []event.ItemID, err error) {
	err = ix.Snapshot(ctx, func() error { ids, err = sqlite.Column[event.ItemID](ctx, ix.db, query, args...); return err })
	return ids, err
}

// Named returns up to limit items that a name may mean: those whose id or alias
// it is, or failing that, those whose id or alias begins with it. Case is ignored.
func (ix *Index) Named(ctx context.Context, name string, limit int) ([]event.ItemID, error) {
	name = strings.ToLower(name)
	const query = `SELECT id FROM items WHERE id BETWEEN ?1 AND ?2 AND type != ''
		UNION SELECT id FROM keys WHERE kind = ?3 AND value BETWEEN ?1 AND ?2 LIMIT ?4`
	ids, err := ix.ids(ctx, query, name, name, keyAlias, limit)
	if slices.Contains(ids, event.ItemID(name)) {
		return []event.ItemID{event.ItemID(name)}, err
	}
	if err != nil || len(ids) > 0 {
		return ids, err
	}
	return ix.ids(ctx, query, name, name+"\U0010FFFF", keyAlias, limit)
}

// Top returns up to limit items that have a key, highest rank first.
func (ix *Index) Top(ctx context.Context, key item.Key, limit int) ([]event.ItemID, error) {
	return ix.ids(ctx, "SELECT id FROM keys WHERE kind = ? AND value = ? ORDER BY rank DESC, id DESC LIMIT ?", key.Kind, key.Value, limit)
}

// Values returns the values of the keys of a kind that begin with a prefix, in order. It folds no item.
func (ix *Index) Values(ctx context.Context, kind, prefix string) (values []string, err error) {
	const query = "SELECT DISTINCT value FROM keys WHERE kind = ? AND value BETWEEN ? AND ? ORDER BY value"
	err = ix.Snapshot(ctx, func() error {
		values, err = sqlite.Column[string](ctx, ix.db, query, kind, prefix, prefix+"\U0010FFFF")
		return err
	})
	return values, err
}

// Concerning returns up to limit items whose paths overlap a file, folder or glob, highest rank first.
func (ix *Index) Concerning(ctx context.Context, p string, limit int) (ids []event.ItemID, err error) {
	err = ix.Snapshot(ctx, func() error {
		condition, args, err := ix.overlapping(ctx, p)
		if err != nil {
			return err
		}
		ids, err = sqlite.Column[event.ItemID](ctx, ix.db,
			"SELECT DISTINCT id FROM keys WHERE "+condition+" ORDER BY rank DESC, id DESC LIMIT ?", append(args, limit)...)
		return err
	})
	return ids, err
}

// overlapping returns a condition on keys that selects the paths and globs that overlap p.
func (ix *Index) overlapping(ctx context.Context, p string) (string, []any, error) {
	stem := item.Stem(item.Composed(p))
	low, high := stem+"/", stem+"0" // "0" follows "/"
	if stem == "." {
		low, high = "", "\U0010FFFF"
	}
	values, err := sqlite.Column[string](ctx, ix.db, `SELECT DISTINCT value FROM keys WHERE kind = ?
		UNION ALL SELECT DISTINCT value FROM keys WHERE kind = ? AND value >= ? AND value < ?`, keyGlob, keyPath, low, high)
	values = slices.DeleteFunc(values, func(v string) bool { return !item.Overlap(v, p) })
	for ; stem != "." && stem != "/"; stem = path.Dir(stem) {
		values = append(values, stem)
	}
	return "kind IN (?, ?) AND value IN (SELECT value FROM json_each(?))", []any{keyPath, keyGlob, jsonList(append(values, "."))}, err
}

// Filter selects items. Its zero value selects all that are not retracted.
type Filter struct {
	Types  []string
	Status string
	Path   string
	Keys   []item.Key // all of them
}

// List returns the items in a window of those that f selects, newest first, and how many there are in all.
func (ix *Index) List(ctx context.Context, f Filter, w Window) (ids []event.ItemID, total int, err error) {
	err = ix.Snapshot(ctx, func() error {
		where, args := " WHERE type != '' AND status != ?", []any{item.StatusRetracted}
		if f.Status != "" {
			where, args = " WHERE status = ?", []any{f.Status}
		}
		if len(f.Types) > 0 {
			where, args = where+" AND type IN (SELECT value FROM json_each(?))", append(args, jsonList(f.Types))
		}
		count := "SELECT coalesce(sum(items), 0) FROM tallies"
		for _, key := range f.Keys {
			where, args = where+" AND id IN (SELECT id FROM keys WHERE kind = ? AND value = ?)", append(args, key.Kind, key.Value)
			count = "SELECT count(*) FROM items"
		}
		if f.Path != "" {
			condition, more, err := ix.overlapping(ctx, f.Path)
			if err != nil {
				return err
			}
			where, args = where+" AND id IN (SELECT id FROM keys WHERE "+condition+")", append(args, more...)
			count = "SELECT count(*) FROM items"
		}
		if total, err = sqlite.Value[int](ctx, ix.db, count+where, args...); err != nil {
			return err
		}
		// Walking back from the newest item finds common ones at once, but would pass over all the others to find a few.
		const few = 1000
		switch byState := len(f.Keys) == 0 && f.Path == ""; {
		case byState && total <= few:
			where = " INDEXED BY items_by_state WHERE (type, status) IN (SELECT type, status FROM tallies" + where + ")"
		case byState:
			where = " INDEXED BY items_by_age" + where
		}
		ids, err = sqlite.Column[event.ItemID](ctx, ix.db, "SELECT id FROM items"+where+" ORDER BY created DESC, id DESC LIMIT ? OFFSET ?",
			append(args, max(w.end(total)-w.Offset, 0), w.Offset)...)
		return err
	})
	return ids, total, err
}

// Tally is how many items have one type and status.
type Tally struct {
	Type, Status string
	Items        int
}

// Tallies counts the items that are not retracted.
func (ix *Index) Tallies(ctx context.Context) (all []Tally, err error) {
	err = ix.Snapshot(ctx, func() error {
		var t Tally
		all = nil
		return ix.db.Each(ctx, "SELECT type, status, items FROM tallies WHERE items > 0 AND status != ?",
			[]any{item.StatusRetracted}, []any{&t.Type, &t.Status, &t.Items}, func() error {
				all = append(all, t)
				return nil
			})
	})
	return all, err
}

// jsonList encodes strings or numbers for json_each, so that one statement serves lists of any length.
func jsonList[T string | int](values []T) string {
	raw, _ := json.Marshal(values) // these types always encode
	return string(raw)
}
