package search

import (
	"cmp"
	"context"
	"strconv"

	"annals/internal/provenance/session"
	"annals/internal/provenance/turns"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workspace"
)

// SessionType is the type of a result that is a session. Its fields say which turn matched.
const SessionType = "session"

// sessionWorth marks sessions down: a long turn holds most words by chance, and nobody chose them.
const sessionWorth = 0.6

func findSessions(ctx context.Context, ws *workspace.Workspace, terms []string) ([]Found, error) {
	sessions := session.Open(ws.Project())
	if err := sessions.SealPending(ctx); err != nil {
		ws.Warn("some steps cannot be searched yet: %v", err)
	}
	if sessions.Revision() == "" {
		return nil, nil
	}
	ix, err := turns.Open(ctx, ws.Project())
	if err != nil {
		return nil, err
	}
	defer ix.Close()
	_, err = ix.Update(ctx, func(done, total int) bool {
		const many = 50
		if done == 0 && total > many {
			ws.Report("indexing " + text.Plural(total, "session"))
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	hits, err := ix.Search(ctx, terms)
	found := make([]Found, len(hits))
	for i, hit := range hits {
		found[i] = Found{itemOfTurn(hit.Data), sessionWorth * float64(hit.Matched) / float64(len(terms))}
	}
	return found, err
}

func itemOfTurn(t turns.Turn) item.Item {
	return item.Item{
		ID: event.ItemID(t.Session), Type: SessionType, Title: text.Line(cmp.Or(t.Prompt, t.Answer), 200), Status: "recorded", Place: item.Unsaved,
		Fields: map[string]string{"agent": string(t.Agent), "step": strconv.Itoa(t.Step), "answer": t.Answer},
		Paths:  append([]string{}, t.Edited...), CreatedAt: t.Time, UpdatedAt: t.Time,
	}
}
