package local

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"annals/internal/store/sqlite"
)

// Table is one kind of private state: values of type T, by key. It lets a part
// keep state without holding SQL. Values must be redacted already.
type Table[T any] struct {
	store *Store
	kind  string
}

// NewTable returns the table of s with the given name.
func NewTable[T any](s *Store, kind string) Table[T] { return Table[T]{s, kind} }

// Get returns the value at key, and whether there is one.
func (t Table[T]) Get(ctx context.Context, key string) (T, bool, error) {
	var v T
	raw, err := sqlite.Value[[]byte](ctx, t.store.db, "SELECT value FROM state WHERE kind = ? AND key = ?", t.kind, key)
	if err != nil || raw == nil {
		return v, false, t.store.explain(err)
	}
	if err := json.Unmarshal(raw, &v); err != nil {
		return v, false, fmt.Errorf("read %s %s: %w", t.kind, key, err)
	}
	return v, true, nil
}

// Put sets the value at key.
func (t Table[T]) Put(ctx context.Context, key string, v T) error {
	raw, err := json.Marshal(v)
	if err != nil {
		return fmt.Errorf("encode %s %s: %w", t.kind, key, err)
	}
	return t.store.explain(t.store.db.Exec(ctx, "INSERT OR REPLACE INTO state VALUES (?, ?, ?, ?)", t.kind, key, string(raw), time.Now().UnixNano()))
}

// Change sets the values at some keys and removes those at others, all or none.
func (t Table[T]) Change(ctx context.Context, put map[string]T, remove []string) error {
	return t.store.db.Write(ctx, func() error {
		for key, v := range put {
			if err := t.Put(ctx, key, v); err != nil {
				return err
			}
		}
		for _, key := range remove {
			if err := t.store.db.Exec(ctx, "DELETE FROM state WHERE kind = ? AND key = ?", t.kind, key); err != nil {
				return t.store.explain(err)
			}
		}
		return nil
	})
}

// Under returns the values whose keys begin with a prefix, by the rest of the key.
func (t Table[T]) Under(ctx context.Context, prefix string) (map[string]T, error) {
	all := map[string]T{}
	var key string
	var raw []byte
	err := t.store.db.Each(ctx, "SELECT key, value FROM state WHERE kind = ? AND key BETWEEN ? AND ?", []any{t.kind, prefix, prefix + "\U0010FFFF"}, []any{&key, &raw}, func() error {
		var v T
		err := json.Unmarshal(raw, &v)
		all[key[len(prefix):]] = v
		return err
	})
	return all, t.store.explain(err)
}
