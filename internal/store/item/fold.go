package item

import (
	"fmt"
	"slices"

	"annals/internal/store/event"
)

// History is all that the events about one item amount to.
type History struct {
	Item Item
	// Found is false if no event that this version can read creates or purges the item.
	Found bool
	// Events holds every event, in order, those that do not count included.
	Events []Stored
	// Steps holds the events that the item was folded from.
	Steps []Step
	// Undone holds the events that were taken back.
	Undone map[event.ID]bool
	// Tombstones holds the item's purges.
	Tombstones []Stored
	// Leftovers holds events that a purge covers and that still have their bodies.
	Leftovers []Stored
	// Unread describes operations, versions and fields that this version does not know.
	Unread []string
	// Next is what a new event about the item must follow.
	Next []event.ID

	part *Part
}

// Listing returns how the item is to be found. A removed item is not.
func (h History) Listing() Listing {
	if h.part == nil || h.Item.Removed() {
		return Listing{}
	}
	return h.part.List(h.Item)
}

// Private reports whether the item is one that never goes into a ledger.
func (h History) Private() bool { return len(h.Events) > 0 && h.Events[0].Private }

// Purged reports whether a purge covers e, one of the item's events, so that its body must not be kept.
func (h History) Purged(e event.Event) bool {
	return e.Op != OpPurged && !followsAll(e, h.Tombstones)
}

// Fold folds the events about one item, given in any order, each once.
func (c *Catalog) Fold(id event.ItemID, events []Stored) History {
	h := History{
		Item:   Item{ID: id, Fields: map[string]string{}, Paths: []string{}},
		Events: event.Order(events, func(s Stored) *event.Event { return &s.Event }),
	}
	// Another branch may add sightings to an item that this checkout holds, and
	// may purge it, but may not alter it.
	held := slices.ContainsFunc(h.Events, func(e Stored) bool { return e.Place != Unmerged && c.creates(e) })
	alters := func(e Stored) bool { return !held || e.Place != Unmerged || e.Op == OpPurged }
	h.Undone = undone(h.Events, alters)
	var counted, removals []Stored
	for _, e := range h.Events {
		if h.Undone[e.ID] {
			continue
		}
		if alters(e) || c.ops[e.Op].Role != Changes {
			counted = append(counted, e)
		}
		if alters(e) && (e.Op == OpRetracted || e.Op == OpPurged) {
			removals = append(removals, e)
		}
		if e.Op == OpPurged {
			h.Tombstones = append(h.Tombstones, e)
		}
	}
	h.Next = next(h.Events, alters, removals)
	for i, e := range h.Events {
		if e.Body != nil && h.Purged(e.Event) {
			h.Leftovers = append(h.Leftovers, e)
			h.Events[i].Event = e.WithoutBody()
		}
	}

	// A removal ends everything that did not know of it. Creating the item after that begins it anew.
	alive := keep(counted, func(e Stored) bool { return followsAll(e.Event, removals) })
	removed := len(removals) > 0 && !slices.ContainsFunc(alive, func(e Stored) bool { return c.creates(e) && alters(e) })
	if removed {
		alive = keep(counted, func(e Stored) bool { return !h.Purged(e.Event) })
	}
	h.Steps = c.decode(&h, alive)
	c.apply(&h, alters)
	if removed {
		h.markRemoved()
	}
	return h
}

func (c *Catalog) creates(e Stored) bool { return c.ops[e.Op].Role == Creates }

// followsAll reports whether e was written with knowledge of each of others.
// Writers name every removal outright, so no chain of causes has to be whole.
func followsAll(e event.Event, others []Stored) bool {
	return !slices.ContainsFunc(others, func(o Stored) bool { return !slices.Contains(e.Follows, o.ID) })
}

// next returns the events that nothing follows yet, and every removal.
func next(events []Stored, counts func(Stored) bool, removals []Stored) []event.ID {
	events = keep(events, counts)
	followed := map[event.ID]bool{}
	for _, e := range events {
		for _, id := range e.Follows {
			followed[id] = true
		}
	}
	for _, e := range removals {
		followed[e.ID] = false
	}
	var ids []event.ID
	for _, e := range events {
		if !followed[e.ID] {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// fact is what an event reports. Two branches that notice one thing write two events and one fact.
type fact struct {
	op  event.Op
	key string
}

func factOf(e event.Event) fact { return fact{e.Op, e.Key} }

// decode returns the events that this version can read, counting each
// operation's key once. Of two with one key, one that this checkout holds wins.
func (c *Catalog) decode(h *History, events []Stored) []Step {
	note := func(format string, args ...any) { h.Unread = appendNew(h.Unread, fmt.Sprintf(format, args...)) }
	seen := map[fact]int{}
	var steps []Step
	for _, e := range events {
		op, known := c.ops[e.Op]
		switch {
		case e.Version != event.Version:
			note("format version %d", e.Version)
			continue
		case !known:
			note("operation %q", e.Op)
			continue
		case e.Body == nil:
			continue
		}
		step := Step{e, op.New()}
		newer, err := event.Decode(e.Body, step.Body)
		if newer || e.Newer {
			note("fields of %q", e.Op)
		}
		if err != nil {
			continue
		}
		if at, repeat := seen[factOf(e.Event)]; !repeat {
			seen[factOf(e.Event)] = len(steps)
			steps = append(steps, step)
		} else if steps[at].Place == Unmerged && e.Place != Unmerged {
			steps[at] = step
		}
	}
	return steps
}

// apply folds the steps into the item.
func (c *Catalog) apply(h *History, alters func(Stored) bool) {
	first := slices.IndexFunc(h.Steps, func(s Step) bool { return c.creates(s.Stored) && alters(s.Stored) })
	if first < 0 {
		return
	}
	h.Found, h.part = true, c.ops[h.Steps[first].Op].part
	state := newState(&h.Item, h.Events, h.part.FirstSeen)
	for _, step := range h.Steps {
		if alters(step.Stored) {
			state.apply(step)
		}
	}
	state.finish()
	h.part.Fold(&h.Item, h.Steps)
}

// markRemoved leaves what is left of the item: all of it after a retraction, only its type after a purge.
func (h *History) markRemoved() {
	if !h.Found {
		if len(h.Tombstones) == 0 {
			return
		}
		last := h.Tombstones[len(h.Tombstones)-1]
		var removal Removal
		if _, err := event.Decode(last.Body, &removal); err != nil {
			return
		}
		h.Found = true
		h.Item.Type, h.Item.Title, h.Item.Place = removal.Type, "(purged)", last.Place
		h.Item.CreatedAt, h.Item.UpdatedAt = h.Events[0].Time, last.Time
	}
	h.Item.Status = StatusRetracted
}

func keep[T any](all []T, ok func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !ok(v) })
}

// appendNew appends those of values that list lacks.
func appendNew[T comparable](list []T, values ...T) []T {
	for _, v := range values {
		if !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}
