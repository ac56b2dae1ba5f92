package index

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"annals/internal/store/event"
	"annals/internal/store/item"
)

// The kinds of key that the index derives for every item.
const (
	keyType   = "type"
	keyAlias  = "alias"
	keyLink   = "link"
	keyPath   = "path"
	keyGlob   = "glob"
	keyUnread = "unread"
)

// OfType is the key of every item of a type.
func OfType(name string) item.Key { return item.Key{Kind: keyType, Value: name} }

// LinkingTo is the key of every item that links to id.
func LinkingTo(id event.ItemID) item.Key { return item.Key{Kind: keyLink, Value: string(id)} }

// entry is what the index holds about an item, besides its events.
type entry struct {
	n           int64 // 0 if there is none
	typ, status string
	created     int64
	rank        int64
	keys        string // JSON
	terms       string // see encodeTerms
}

func (u *update) refold(ctx context.Context) error {
	var purged, tombstones []event.Event
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(u.dirty)), blockSize) {
		batch := newBatch()
		for _, id := range ids {
			if u.lostCopies { // item by item, since a hub may have given very many events that no ledger holds
				if err := u.db.Exec(ctx, "DELETE FROM events WHERE item = ? AND copies = 0 AND NOT local", id); err != nil {
					return err
				}
			}
			h, err := u.history(ctx, id)
			if err != nil {
				return err
			}
			if err := u.relist(ctx, batch, h); err != nil {
				return err
			}
			for _, e := range h.Leftovers {
				purged = append(purged, e.Event)
			}
			for _, e := range h.Tombstones {
				tombstones = append(tombstones, e.Event)
			}
		}
		if err := cmp.Or(batch.flush(ctx, u.db), u.notePaths(ctx, batch.paths)); err != nil {
			return err
		}
	}
	return u.honourPurges(ctx, tombstones, purged)
}

// honourPurges applies purges that arrived by git to this clone's private
// copies, and keeps their tombstones so that they also win on older branches.
func (u *update) honourPurges(ctx context.Context, tombstones, purged []event.Event) error {
	if len(tombstones) == 0 {
		return nil
	}
	for _, e := range purged {
		if err := u.db.Exec(ctx, "UPDATE events SET line = ? WHERE item = ? AND id = ?", e.WithoutBody().Line, e.Item, e.ID); err != nil {
			return err
		}
	}
	for i := range tombstones {
		tombstones[i].Fetched = true // one that the local store lacks is not this clone's own, to send to a hub
	}
	if err := u.src.Local.Add(ctx, tombstones); err != nil {
		return err
	}
	return u.src.Local.DropBodies(ctx, purged)
}

// relist replaces what the index holds about one item.
func (u *update) relist(ctx context.Context, batch *batch, h item.History) error {
	id := h.Item.ID
	var old entry
	err := u.db.Each(ctx, "SELECT n, type, status, created, rank, keys, terms FROM items JOIN listings USING (n) WHERE id = ?",
		[]any{id}, []any{&old.n, &old.typ, &old.status, &old.created, &old.rank, &old.keys, &old.terms}, nil)
	if err != nil {
		return err
	}
	now, keys, err := newEntry(h)
	now.n = old.n
	if err != nil || now == old {
		return err
	}
	if now.keys != old.keys {
		batch.paths = append(batch.paths, h.Item.Paths...)
	}
	if now.keys != old.keys || now.rank != old.rank {
		if err := u.replaceKeys(ctx, id, old, now.rank, keys); err != nil {
			return err
		}
	}
	if len(h.Events) == 0 {
		now = entry{}
		err = u.db.Exec(ctx, "DELETE FROM items WHERE n = ?", old.n)
		if err == nil {
			err = u.db.Exec(ctx, "DELETE FROM listings WHERE n = ?", old.n)
		}
	} else {
		err = u.db.Each(ctx, "INSERT OR REPLACE INTO items VALUES (nullif(?, 0), ?, ?, ?, ?) RETURNING n",
			[]any{old.n, id, now.typ, now.status, now.created}, []any{&now.n}, nil)
		if err == nil {
			err = u.db.Exec(ctx, "INSERT OR REPLACE INTO listings VALUES (?, ?, ?, ?)", now.n, now.rank, now.keys, now.terms)
		}
	}
	batch.replace(old, now)
	return err
}

// newEntry describes a history. One that amounts to no item has no type.
func newEntry(h item.History) (entry, []item.Key, error) {
	it, listing := h.Item, h.Listing()
	if len(h.Events) == 0 {
		return entry{}, nil, nil
	}
	e := entry{typ: it.Type, status: it.Status, created: it.CreatedAt.UnixMicro(), terms: encodeTerms(it.Type, listing.Terms)}
	// Among equal ranks the newer item comes first.
	const timeBits = 44
	e.rank = int64(min(max(listing.Rank, 0), item.MaxRank))<<timeBits | min(max(it.CreatedAt.UnixMilli(), 0), 1<<timeBits-1)

	keys := slices.Clone(listing.Keys)
	add := func(kind string, values ...string) {
		for _, v := range values {
			keys = append(keys, item.Key{Kind: kind, Value: v})
		}
	}
	add(keyUnread, h.Unread...)
	for _, alias := range it.Aliases {
		add(keyAlias, strings.ToLower(alias))
	}
	if h.Found && !it.Removed() {
		add(keyType, it.Type)
		for _, link := range it.Links {
			add(keyLink, string(link.To))
		}
		for _, p := range it.Paths {
			if item.IsGlob(p) {
				add(keyGlob, item.Composed(p))
			} else {
				add(keyPath, item.Composed(p))
			}
		}
	}
	raw, err := json.Marshal(keys)
	e.keys = string(raw)
	return e, keys, err
}

func (u *update) replaceKeys(ctx context.Context, id event.ItemID, old entry, rank int64, keys []item.Key) error {
	var oldKeys []item.Key
	if old.keys != "" && json.Unmarshal([]byte(old.keys), &oldKeys) != nil {
		return errDamaged
	}
	for _, k := range oldKeys {
		if err := u.db.Exec(ctx, "DELETE FROM keys WHERE kind = ? AND value = ? AND rank = ? AND id = ?", k.Kind, k.Value, old.rank, id); err != nil {
			return err
		}
	}
	for _, k := range keys {
		if err := u.db.Exec(ctx, "INSERT OR IGNORE INTO keys VALUES (?, ?, ?, ?)", k.Kind, k.Value, rank, id); err != nil {
			return err
		}
	}
	return nil
}
