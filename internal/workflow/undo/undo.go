// Package undo takes back what a person did to the ledger. An action may have written
// events about several items, as resolving a contradiction does, and all of them are taken back together.
package undo

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/gate/task"
	"annals/internal/memory/candidate"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/provenance/rejected"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
)

// Undoer takes back actions in one checkout.
type Undoer struct {
	Store   *store.Store
	Catalog *item.Catalog
}

// Result is what an undoing changed.
type Result struct {
	// Items holds the one that was named, and then the others that the action had changed, as they now stand.
	Items []item.Item
}

// Undo takes back the action that wrote an event in an item's history, given by any prefix
// of its id. With none it takes back the latest that still stands.
func (u Undoer) Undo(ctx context.Context, name, eventID string) (Result, error) {
	return u.takeBack(ctx, name, func(h item.History) ([]item.Stored, error) {
		for _, e := range slices.Backward(h.Events) {
			isLatest := eventID == "" && !h.Undone[e.ID] && e.Op != item.OpUndone && !isFinding(e)
			isNamed := eventID != "" && strings.HasPrefix(string(e.ID), eventID)
			if isNamed && h.Undone[e.ID] {
				return nil, problem.Invalid("already_undone", "that has been undone already").WithHint("the item's history shows by whom")
			}
			if isLatest || isNamed {
				return []item.Stored{e}, nil
			}
		}
		return nil, problem.NotFound("no_such_event", "%s has no such event to undo", h.Item.ID).WithHint("`annals show %s` gives its history", h.Item.ID)
	})
}

// takeBack undoes the actions that wrote the events which choose picks from an item's history: all of them or none.
func (u Undoer) takeBack(ctx context.Context, name string, choose func(item.History) ([]item.Stored, error)) (result Result, err error) {
	if u.Store.Actor(ctx).Kind == event.Agent {
		return result, problem.Forbidden("not_offered", "only a person may undo or reopen").WithHint("ask the user to do it")
	}
	err = u.Store.Locked(ctx, func() error {
		h, err := u.Store.Find(ctx, name)
		if err != nil {
			return err
		}
		chosen, err := choose(h)
		if err != nil {
			return err
		}
		actions, err := u.writtenWith(ctx, h, chosen)
		if err != nil {
			return err
		}
		var drafts []store.Draft
		var ids []event.ItemID
		for _, a := range actions {
			draft, err := u.reverse(a)
			if err != nil {
				return err
			}
			drafts, ids = append(drafts, draft), append(ids, draft.Item)
		}
		if drafts[0].Derived {
			err = u.Store.Note(ctx, drafts...)
		} else {
			_, err = u.Store.Commit(ctx, drafts...)
		}
		if err != nil {
			return err
		}
		result.Items, err = u.Store.Index.Items(ctx, ids)
		return err
	})
	return result, err
}

// share is the events that some actions wrote about one item.
type share struct {
	item.History
	written []item.Stored
}

// writtenWith returns all that was written along with some events of an item, that item's share first.
// Events of one action have one time and checkout, and their items refer to each other.
func (u Undoer) writtenWith(ctx context.Context, first item.History, chosen []item.Stored) ([]share, error) {
	const mostBacklinks = 200
	var shares []share
	queue, met := []event.ItemID{first.Item.ID}, map[event.ItemID]bool{}
	for i := 0; i < len(queue); i++ {
		if met[queue[i]] {
			continue
		}
		met[queue[i]] = true
		h, err := u.Store.Index.History(ctx, queue[i])
		if err != nil {
			return nil, err
		}
		written := slices.DeleteFunc(slices.Clone(h.Events), func(e item.Stored) bool {
			return h.Undone[e.ID] || !slices.ContainsFunc(chosen, func(c item.Stored) bool { return u.sameAction(c, e) })
		})
		if len(written) == 0 {
			continue
		}
		shares = append(shares, share{h, written})
		backlinks, err := u.Store.Index.Top(ctx, index.LinkingTo(h.Item.ID), mostBacklinks)
		if err != nil {
			return nil, err
		}
		queue = slices.Concat(queue, mentionedIn(h), backlinks)
	}
	return shares, nil
}

func (u Undoer) sameAction(a, b item.Stored) bool {
	if a.Checkout != b.Checkout || a.Derived != b.Derived {
		return false
	}
	return a.Time.Equal(b.Time) || u.accepts(a, b) || u.accepts(b, a)
}

// accepts reports whether one event says that a candidate became the record which another has just made. They are two writes.
func (u Undoer) accepts(closing, creating item.Stored) bool {
	const longestGap = 10 * time.Second
	gap := closing.Time.Sub(creating.Time)
	closes := closing.Op == candidate.OpClosed || closing.Op == rejected.OpStatusChanged
	return closes && u.creates(creating) && bytes.Contains(closing.Body, []byte(creating.Item)) && 0 <= gap && gap < longestGap
}

func (u Undoer) creates(e item.Stored) bool {
	op, _ := u.Catalog.Op(e.Op)
	return op.Role == item.Creates
}

// mentionedIn returns whatever in an item's events has the form of an item's id.
func mentionedIn(h item.History) (ids []event.ItemID) {
	for _, e := range h.Events {
		for word := range strings.SplitSeq(string(e.Body), `"`) {
			if event.IsItemID(word) {
				ids = append(ids, event.ItemID(word))
			}
		}
	}
	return ids
}

// reverse returns the event that takes back an item's share of an action. Where an
// older operation says the same, it uses that, which earlier versions can read too.
func (u Undoer) reverse(s share) (store.Draft, error) {
	var ids []event.ID
	for _, e := range s.written {
		if err := u.checkUndoable(s.Item, e); err != nil {
			return store.Draft{}, err
		}
		ids = append(ids, e.ID)
	}
	rest := slices.DeleteFunc(slices.Clone(s.Events), func(e item.Stored) bool { return slices.Contains(ids, e.ID) })
	without := u.Catalog.Fold(s.Item.ID, rest)
	madeIt := slices.ContainsFunc(s.written, u.creates) && (!without.Found || without.Item.Removed())
	switch {
	case madeIt && s.Item.Type == rule.Type && s.Item.Status == rule.Proven:
		return store.Draft{}, problem.Invalid("proven_rule", "that made the rule %s, which has been proven since", s.Item.ID).WithHint("retire the rule first")
	case madeIt && s.Item.Removed():
		return store.Draft{}, problem.Invalid("already_undone", "%s is retracted already", s.Item.ID).WithHint("reopen it to bring it back")
	case madeIt:
		return store.Draft{Item: s.Item.ID, Op: item.OpRetracted, Body: item.Removal{Type: s.Item.Type, Why: "it was undone"}}, nil
	case len(s.written) == 1 && s.written[0].Op == item.OpAmended:
		back, changes := amendment(s.Item, without.Item)
		if !changes {
			return store.Draft{}, problem.Invalid("already_undone", "what that changed has been changed again since").WithHint("amend it to what it should say")
		}
		return store.Draft{Item: s.Item.ID, Op: item.OpAmended, Body: back}, nil
	}
	staysHere := s.written[0].Derived && s.Item.Place != item.Saved
	return store.Draft{Item: s.Item.ID, Op: item.OpUndone, Body: item.Undoing{Events: ids}, Derived: staysHere}, nil
}

// isFinding reports whether Annals wrote an event by itself. What a person does to dismiss
// a mistake that is not shared, or to take that back, is marked as derived only to keep it in this clone.
func isFinding(e item.Stored) bool {
	return e.Derived && e.Op != item.OpRetracted && e.Op != item.OpUndone
}

// Allows reports whether an event is of a kind that can be undone.
func (u Undoer) Allows(it item.Item, e item.Stored) bool { return u.checkUndoable(it, e) == nil }

func (u Undoer) checkUndoable(it item.Item, e item.Stored) error {
	refuse := func(why, hint string) error {
		return problem.Invalid("not_undoable", "%s cannot be undone: %s", e.Op, why).WithHint("%s", hint)
	}
	isGateRecord := it.Type == task.Type && !u.creates(e) && !strings.HasPrefix(string(e.Op), "item.")
	switch {
	case e.Op == item.OpPurged || e.Body == nil:
		return refuse("the text is erased", "add it again")
	case isFinding(e):
		return refuse("it was read from a document or a session", "dismiss it, or change the document")
	case e.Op == rule.OpProven:
		return refuse("a proof is a fact", "retire the rule")
	case isGateRecord:
		return refuse("the gate's record of a task stands", "start the task again, or cancel it")
	case e.Place == item.Unmerged && it.Place != item.Unmerged:
		return refuse("it was done on the branch "+e.Branch+", which is not merged here", "undo it there")
	}
	return nil
}

// amendment returns what makes one state of an item into another, and whether that is anything.
func amendment(from, to item.Item) (a item.Amendment, changes bool) {
	a.Fields = maps.Clone(to.Fields)
	for name, value := range from.Fields {
		if to.Fields[name] == value {
			delete(a.Fields, name)
		} else {
			a.Fields[name] = to.Fields[name] // "" removes it
		}
	}
	if from.Title != to.Title {
		a.Title = to.Title
	}
	if !slices.Equal(from.Paths, to.Paths) {
		a.Paths = append([]string{}, to.Paths...)
	}
	return a, len(a.Fields) > 0 || a.Title != "" || a.Paths != nil
}
