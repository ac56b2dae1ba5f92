package index

import (
	"context"
	"encoding/json"

	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/sqlite"
)

// Unsaved returns the events that were written in this checkout, on this
// branch, and that its ledger lacks, oldest first.
func (ix *Index) Unsaved(ctx context.Context) (events []item.Stored, err error) {
	err = ix.Snapshot(ctx, func() error {
		events, err = ix.events(ctx, "WHERE copies = 0 AND origin = ? ORDER BY n", origin(ix.src.Checkout, ix.src.Branch))
		return err
	})
	return events, err
}

// Unmerged returns the other events that were written in this clone and that this checkout's ledger lacks, oldest first.
func (ix *Index) Unmerged(ctx context.Context) (events []item.Stored, err error) {
	err = ix.Snapshot(ctx, func() error {
		events, err = ix.events(ctx, "INDEXED BY events_not_saved WHERE copies = 0 AND origin NOT IN (?, ?) ORDER BY n", origin(ix.src.Checkout, ix.src.Branch), fromHub)
		return err
	})
	return events, err
}

// Troubles is what the index had to pass over.
type Troubles struct {
	Damage []ledger.Damage
	Unread []string // operations, versions and fields that a newer program wrote
}

// Troubles returns what the index had to pass over. It is empty, and costs
// nothing, if the index has not been asked anything.
func (ix *Index) Troubles(ctx context.Context) (t Troubles, err error) {
	if ix.db == nil {
		return t, nil
	}
	err = ix.Snapshot(ctx, func() error {
		t = Troubles{}
		var report []byte
		err := ix.db.Each(ctx, "SELECT damage FROM files WHERE (fresh OR damage != '') AND damage != '' ORDER BY name", nil, []any{&report}, func() error {
			var damage []ledger.Damage
			if json.Unmarshal(report, &damage) != nil {
				return errDamaged
			}
			t.Damage = append(t.Damage, damage...)
			return nil
		})
		if err == nil {
			t.Unread, err = sqlite.Column[string](ctx, ix.db, "SELECT DISTINCT value FROM keys WHERE kind = ?", keyUnread)
		}
		return err
	})
	return t, err
}

// Check reads the whole index, and rebuilds it if it is damaged.
func (ix *Index) Check(ctx context.Context) error {
	return ix.Snapshot(ctx, func() error {
		verdict, err := sqlite.Value[string](ctx, ix.db, "PRAGMA quick_check(1)")
		if err == nil && verdict != "ok" {
			return errDamaged
		}
		return err
	})
}
