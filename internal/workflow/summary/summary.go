// Package summary summarises sessions' surviving lines for the ledger, with no conversation.
package summary

import (
	"context"
	"maps"
	"slices"

	"annals/internal/gate/task"
	"annals/internal/provenance/attempt"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/workspace"
)

// summaries returns the events that summarise what the work tree still holds of
// some sessions' work. What the ledger has already is left out, and so is a session that this clone lacks.
func summaries(ctx context.Context, ws *workspace.Workspace, ids []session.ID) (drafts []store.Draft, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	p, err := ws.Provenance(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		s, absent := p.Sessions.Session(id)
		if absent != nil {
			continue
		}
		files, err := p.Survivors(ctx, s)
		if err != nil {
			return nil, err
		}
		h, err := ws.Store().Index.History(ctx, attempt.IDOf(id))
		if err != nil {
			return nil, err
		}
		if have := attempt.Of(h.Item); have != nil && h.Item.Place != item.Unmerged {
			files = slices.DeleteFunc(files, have.Covers)
		}
		for _, body := range attempt.Summarize(s.Summary, files) {
			data, _ := event.Marshal(body) // plain data always encodes
			drafts = append(drafts, store.Draft{Item: attempt.IDOf(id), Op: attempt.OpSummarized, Key: event.Digest(string(data)), Body: body})
		}
	}
	return drafts, nil
}

// OfAttempts is summaries for the sessions that worked on a task. A task is no less done if they cannot be made.
func OfAttempts(ctx context.Context, ws *workspace.Workspace, attempts []task.Attempt) []store.Draft {
	ids := make([]session.ID, len(attempts))
	for i, a := range attempts {
		ids[i] = session.ID(a.Session)
	}
	drafts, err := summaries(ctx, ws, ids)
	if err != nil {
		ws.Warn("the attempts could not be summarised, and `annals save --sessions` tries again: %v", err)
	}
	return drafts
}

// OfAll is summaries for every session in the clone.
func OfAll(ctx context.Context, ws *workspace.Workspace) ([]store.Draft, error) {
	p, err := ws.Provenance(ctx)
	if err != nil {
		return nil, err
	}
	tips, err := p.SessionStore.Tips(ctx)
	if err != nil {
		return nil, err
	}
	return summaries(ctx, ws, slices.Sorted(maps.Keys(tips)))
}
