package memory

import (
	"context"
	"slices"

	"annals/internal/store/index"
	"annals/internal/store/item"
)

// InForce returns this branch's records of some types that nothing supersedes.
func (m Memory) InForce(ctx context.Context, types ...string) (items []item.Item, err error) {
	err = m.store.Index.Snapshot(ctx, func() error {
		ids, _, err := m.store.Index.List(ctx, index.Filter{Types: types}, index.Window{})
		if err == nil {
			items, err = m.inForce(ctx, ids)
		}
		return err
	})
	return slices.DeleteFunc(items, func(it item.Item) bool { return it.Place == item.Unmerged }), err
}
