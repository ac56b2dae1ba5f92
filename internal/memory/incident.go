package memory

import (
	"context"
	"slices"
	"strings"
	"time"

	"annals/internal/memory/failure"
	"annals/internal/memory/scan"
	"annals/internal/store/item"
)

// An entry is an occurrence as one source gave it, with the event that did.
type entry struct {
	failure.Occurrence
	step item.Step
}

// entryList is every entry of a failure's counted occurrences, oldest first.
type entryList []entry

func (m Memory) entriesOf(ctx context.Context, it item.Item) (all entryList, err error) {
	facts := failure.FactsOf(it)
	if facts == nil {
		return nil, nil
	}
	h, err := m.store.Index.History(ctx, it.ID)
	for _, step := range h.Steps {
		switch body := step.Body.(type) {
		case *failure.Added:
			for _, o := range body.Occurrences {
				all = append(all, entry{o, step})
			}
		case *failure.Occurrence:
			all = append(all, entry{*body, step})
		}
	}
	return slices.DeleteFunc(all, func(t entry) bool { return !facts.Counts(t.Key) }), err
}

// keyOf returns the key that the same entry was counted under, or else its own.
func (entries entryList) keyOf(o failure.Occurrence) string {
	for _, t := range entries {
		if t.Date == o.Date && t.Source == o.Source && t.Note == o.Note && t.Checkout == o.Checkout {
			return t.Key
		}
	}
	return o.Key
}

// incidentOf returns the key that o is to be counted under: that of the latest
// occurrence, if a tool counted it and o is the same incident told by another source.
func (m Memory) incidentOf(ctx context.Context, it item.Item, entries entryList, o failure.Occurrence) string {
	facts := failure.FactsOf(it)
	if len(entries) == 0 || facts.Counts(o.Key) {
		return o.Key
	}
	key := facts.Occurrences[len(facts.Occurrences)-1].Key
	first := entries[slices.IndexFunc(entries, func(t entry) bool { return t.Key == key })]
	retold := slices.ContainsFunc(entries, func(t entry) bool { return t.Key == key && t.Source == o.Source && t.Checkout != "" })
	if retold || m.store.Now().Sub(first.when()) >= streakLife {
		return o.Key
	}
	byHand := o.Source == failure.SourceSelfReport
	scanned := first.Checkout == ""
	byRun := o.Source == failure.SourceRun || o.Source == failure.SourceFinish
	byHandOrSameSource := byHand || o.Source == first.Source
	var same bool
	switch first.Source {
	case failure.SourceRun, failure.SourceFinish:
		same = byHand && first.Checkout == o.Checkout
	case scan.SourceCI: // a report may follow the fix, and a run is red only before it
		if byRun {
			same = scanned && m.unchangedSince(ctx, it, first.step.Commit)
		} else {
			same = scanned && byHandOrSameSource
		}
	case scan.SourceGit:
		fix, _, _ := strings.Cut(first.Note, " ")
		same = scanned && byHandOrSameSource && m.unchangedSince(ctx, it, fix)
	}
	if same {
		return key
	}
	return o.Key
}

func (t entry) when() time.Time {
	if t.At.IsZero() {
		return t.step.Time
	}
	return t.At
}

// unchangedSince reports whether a record's files, or with none all tracked files, are known to be as they were at a commit.
func (m Memory) unchangedSince(ctx context.Context, it item.Item, commit string) bool {
	// Unlike a list of names, the counts leave out a file that was only touched.
	changes, err := m.store.Project.Fields(ctx, "diff-index", "--numstat", "--no-renames", "-z", "--end-of-options", commit, "--", ":!.annals")
	return err == nil && !slices.ContainsFunc(changes, func(change string) bool {
		file := change[strings.LastIndexByte(change, '\t')+1:]
		return len(it.Paths) == 0 || slices.ContainsFunc(it.Paths, func(p string) bool { return item.Covers(p, file) })
	})
}

// runIncident returns the key under which a red run is counted, which is that of CI's log if that showed it first.
func (m Memory) runIncident(ctx context.Context, it item.Item, o failure.Occurrence) (string, error) {
	if !slices.Contains(failure.FactsOf(it).Sources, scan.SourceCI) {
		return o.Key, nil
	}
	entries, err := m.entriesOf(ctx, it)
	return m.incidentOf(ctx, it, entries, o), err
}
