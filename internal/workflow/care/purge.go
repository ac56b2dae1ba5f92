package care

import (
	"context"
	"slices"

	"annals/internal/gate"
	"annals/internal/knowledge"
	"annals/internal/memory"
	"annals/internal/store/item"
	"annals/internal/workflow/learn"
	"annals/internal/workflow/told"
	"annals/internal/workspace"
)

// quotingTables are the local tables that may quote any item. A purge cannot tell which rows do, so it empties them.
func quotingTables() []string {
	return slices.Concat(memory.Private(), knowledge.Private(), gate.Private(), learn.Private())
}

// Purge erases an item from the open store, with the prose that was written from it and
// what agents were told of it. It returns the checkouts whose ledgers it changed.
func Purge(ctx context.Context, ws *workspace.Workspace, name, why string) (it item.Item, changed []string, err error) {
	if it, changed, err = ws.Memory().Purge(ctx, name, why, quotingTables()...); err != nil {
		return it, nil, err
	}
	if err := told.Erase(ws.Project(), it.ID); err != nil {
		return it, nil, err
	}
	more, err := ws.Knowledge().PurgeProse(ctx, it.ID)
	return it, slices.Compact(slices.Sorted(slices.Values(append(changed, more...)))), err
}
