package gate

import (
	"context"
	"slices"
	"sync"

	"annals/internal/gate/task"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/worktree"
)

// Standing is all that is derived about a task when it is read.
type Standing struct {
	task.Terms
	task.Facts
	WaitsOn []event.ItemID `json:"waits_on" jsonschema:"the tasks that it depends on, done or not"`
	Blocks  []event.ItemID `json:"blocks" jsonschema:"the open tasks that wait on it"`
	Wave    int            `json:"wave" jsonschema:"1 if it waits on nothing that is open, else one more than the latest of those; 0 once closed"`
	// ParallelSafe is false for a task without a scope, which might touch anything.
	ParallelSafe bool `json:"parallel_safe" jsonschema:"it is ready, and its scope overlaps that of no other ready or active task"`
}

// Board is the open tasks of a checkout, from which each one's standing follows.
type Board struct {
	gate    *Gate
	open    []item.Item // newest first
	byID    map[event.ItemID]item.Item
	waiting map[event.ItemID][]item.Item
	active  map[event.ItemID]string
	waves   map[event.ItemID]int
	content func() (worktree.Whole, error)
}

// Board reads the open tasks.
func (g *Gate) Board(ctx context.Context) (*Board, error) {
	b := &Board{gate: g, byID: map[event.ItemID]item.Item{}, waiting: map[event.ItemID][]item.Item{}, waves: map[event.ItemID]int{}}
	b.content = sync.OnceValues(func() (worktree.Whole, error) {
		return worktree.Inspect(ctx, g.Store.Project.Repo, worktree.Snapshot{})
	})
	ids, _, err := g.Store.Index.List(ctx, index.Filter{Types: []string{task.Type}, Status: task.Ready}, index.Window{})
	if err != nil {
		return nil, err
	}
	if b.open, err = g.Store.Index.Items(ctx, ids); err != nil {
		return nil, err
	}
	for _, it := range b.open {
		b.byID[it.ID] = it
		if b.waiting[it.ID], err = g.waitingOn(ctx, it); err != nil {
			return nil, err
		}
	}
	b.active, err = g.activeAnywhere(ctx)
	return b, err
}

// WithStatus returns the open tasks that have a derived status, newest first.
func (b *Board) WithStatus(status string) []item.Item {
	return slices.DeleteFunc(slices.Clone(b.open), func(it item.Item) bool { return b.Status(it) != status })
}

// Status returns a task's derived status.
func (b *Board) Status(it item.Item) string {
	switch {
	case it.Status != task.Ready:
		return it.Status
	case b.active[it.ID] == b.gate.Store.Checkout && b.proven(it):
		return task.Verified
	case b.active[it.ID] != "":
		return task.Active
	case len(b.waiting[it.ID]) > 0:
		return task.Blocked
	}
	return task.Ready
}

// proven reports whether a task requires evidence, and has all of it fresh.
func (b *Board) proven(it item.Item) bool {
	required := task.TermsOf(it).Required
	fresh := task.Facts{Evidence: slices.DeleteFunc(b.evidence(it), func(e task.Evidence) bool { return e.Stale })}
	return len(required) > 0 && len(fresh.Missing(required)) == 0
}

// evidence returns a task's evidence, marked stale where it is. That of a closed task stays as it was.
func (b *Board) evidence(it item.Item) []task.Evidence {
	evidence := slices.Clone(task.FactsOf(it).Evidence)
	if len(evidence) > 0 && it.Status == task.Ready {
		content, _ := b.content() // if it cannot be told, nothing is fresh
		b.gate.markStale(evidence, content)
	}
	return evidence
}

// Standing returns what is derived about a task, open or not.
func (b *Board) Standing(it item.Item) *Standing {
	s := &Standing{Terms: task.TermsOf(it), Facts: *task.FactsOf(it), WaitsOn: append([]event.ItemID{}, task.After(it)...), Blocks: []event.ItemID{}}
	s.Evidence = b.evidence(it)
	s.Wave = b.wave(it.ID)
	s.ParallelSafe = b.Status(it) == task.Ready && len(it.Paths) > 0
	for _, other := range b.open {
		if slices.Contains(task.After(other), it.ID) {
			s.Blocks = append(s.Blocks, other.ID)
		}
		mayRunNow := len(b.waiting[other.ID]) == 0 || b.active[other.ID] != ""
		if s.ParallelSafe && other.ID != it.ID && mayRunNow {
			s.ParallelSafe = !slices.ContainsFunc(other.Paths, func(theirs string) bool { return mayOverlap(it.Paths, theirs) })
		}
	}
	return s
}

// mayOverlap reports whether a file could lie both in a scope and under a pattern. For two globs it errs towards yes.
func mayOverlap(scope []string, pattern string) bool {
	return slices.ContainsFunc(scope, func(own string) bool {
		if item.Overlap(own, pattern) {
			return true
		}
		return item.IsGlob(own) && item.IsGlob(pattern) && item.Overlap(item.Stem(own), item.Stem(pattern))
	})
}

func (b *Board) wave(id event.ItemID) int {
	if _, open := b.byID[id]; open && b.waves[id] == 0 {
		b.waves[id] = 1 // also what ends a cycle that two branches made between them
		latest := 0
		for _, other := range b.waiting[id] {
			latest = max(latest, b.wave(other.ID), 1)
		}
		b.waves[id] = latest + 1
	}
	return b.waves[id]
}
