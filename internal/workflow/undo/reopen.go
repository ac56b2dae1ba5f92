package undo

import (
	"context"
	"slices"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/memory"
	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/provenance/rejected"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Reopen takes back whatever closed an item: its retraction, or else its answers, verdicts or retirement.
func (u Undoer) Reopen(ctx context.Context, name string) (Result, error) {
	h, err := u.Store.Find(ctx, name)
	if err != nil {
		return Result{}, err
	}
	if h.Item.Type == record.Question && h.Item.Status == record.StatusAnswered {
		unanswered := memory.Correction{Fields: map[string]string{"answer": item.Unknown, "answered_by": item.Unknown}}
		it, _, err := memory.New(u.Store).Amend(ctx, string(h.Item.ID), unanswered)
		return Result{Items: []item.Item{it}}, err
	}
	return u.takeBack(ctx, name, func(h item.History) ([]item.Stored, error) {
		closing := slices.DeleteFunc(slices.Clone(h.Events), func(e item.Stored) bool {
			elsewhere := e.Place == item.Unmerged && h.Item.Place != item.Unmerged
			return h.Undone[e.ID] || elsewhere || !closes(h.Item, e)
		})
		if len(closing) == 0 {
			return nil, problem.Invalid("not_closed", "the %s %s is %s, and nobody has closed it", h.Item.Type, h.Item.ID, h.Item.Status).
				WithHint("`annals show %s` gives its history", h.Item.ID)
		}
		return closing, nil
	})
}

func closes(it item.Item, e item.Stored) bool {
	if it.Removed() {
		return e.Op == item.OpRetracted || e.Op == item.OpPurged
	}
	switch e.Op {
	case contradiction.OpReviewed, candidate.OpClosed, rejected.OpStatusChanged, rule.OpRetired, failure.OpDistilled:
		return true
	case atom.OpReviewed:
		var review atom.Reviewed
		_, err := event.Decode(e.Body, &review)
		return err == nil && review.Action != atom.Edit && review.Action != atom.Confirm
	}
	return false
}
