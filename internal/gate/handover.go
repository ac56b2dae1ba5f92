package gate

import (
	"context"
	"path"
	"slices"
	"strings"

	"annals/internal/gate/task"
	"annals/internal/store"
	"annals/internal/store/item"
)

// maxHandovers is how many of the notes that unfinished tasks were left with are looked at.
const maxHandovers = 50

func (g *Gate) handedOver(ctx context.Context) ([]item.Item, error) {
	ids, err := g.Store.Index.Top(ctx, task.HandedOver(), maxHandovers)
	if err != nil {
		return nil, err
	}
	tasks, err := g.Store.Index.Items(ctx, ids)
	return slices.DeleteFunc(tasks, func(it item.Item) bool { return it.Place == item.Unmerged }), err
}

// continuations links each unfinished task whose work the accepted task has gone on with to it, which takes its note out of the brief.
func (in *inspection) continuations(ctx context.Context) (drafts []store.Draft, err error) {
	left, err := in.handedOver(ctx)
	for _, other := range left {
		b, _, err := in.baselines().Get(ctx, in.baselineKey(other.ID))
		if err != nil {
			return nil, err
		}
		if other.ID != in.task.ID && in.continues(other, b) {
			drafts = append(drafts, store.Draft{Item: other.ID, Op: item.OpLinked, Body: item.Link{Type: task.LinkContinuedBy, To: in.task.ID}})
		}
	}
	return drafts, err
}

// continues reports whether the inspected work is that of an unfinished task: it has the same title, or it has
// since changed a file that the other had changed, has in its scope or names in its note, and passes its verify commands.
func (in *inspection) continues(other item.Item, left baseline) bool {
	handover := task.FactsOf(other).Handover
	if handover.Outcome != task.Partial && handover.Outcome != task.OutcomeBlocked {
		return false // why an attempt failed stays worth knowing
	}
	if strings.EqualFold(other.Title, in.task.Title) {
		return true
	}
	verified := !slices.ContainsFunc(task.TermsOf(other).Verify, func(command string) bool {
		last, _ := in.past.lastRun(in.commandName(command), in.Store.Now())
		return !last.Passed || last.At.Before(handover.At)
	})
	theirs := changedPaths(left.Earlier)
	return verified && slices.ContainsFunc(changedPaths(in.changes), func(file string) bool {
		if slices.Contains(theirs, file) {
			return in.lastVersion(file) != lastVersion(left.Earlier, file)
		}
		return within(other.Paths, file) || strings.Contains(handover.Note, path.Base(file))
	})
}

func (in *inspection) lastVersion(file string) string { return lastVersion(in.changes, file) }

func lastVersion(changes []change, file string) string {
	for _, c := range slices.Backward(changes) {
		if c.Path == file {
			return c.To
		}
	}
	return ""
}

// turnedGreen reports whether a task was left with verify commands failing, and all of those have passed since.
func (g *Gate) turnedGreen(it item.Item, h history) bool {
	left := task.FactsOf(it).Handover.At
	mended := false
	for _, command := range union(task.TermsOf(it).Verify, g.Settings.Verify) {
		name := g.commandName(command)
		if then, ran := h.lastRun(name, left); !ran || then.Passed {
			continue
		}
		now, _ := h.lastRun(name, g.Store.Now())
		if !now.Passed {
			return false
		}
		mended = true
	}
	return mended
}
