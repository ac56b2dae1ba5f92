package memory

import (
	"context"
	"slices"
	"time"

	"annals/internal/memory/record"
	"annals/internal/memory/scan"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/local"
)

const (
	historyTable = "scanned history"
	// ciTable holds the failures that CI's logs showed, with their excerpts.
	ciTable = "scanned logs"
	// maxCISignals is how many of them are listed again.
	maxCISignals = 1000
	// wholeClone is the one key of these tables: worktrees differ by few commits, so they share a history.
	wholeClone = "clone"
)

// ScanOptions says what Scan looks at.
type ScanOptions struct {
	// Since leaves earlier signals out of the answer, and uncounted.
	Since time.Time
	// CI holds the failures in the logs that were given this time.
	CI []scan.Signal
	// Uncounted adds nothing to any record.
	Uncounted bool
}

// Scanned is the result of Scan.
type Scanned struct {
	Signals []*scan.Signal // newest first
	// Commits is how many the history has, and Read how many of them were new to this scan.
	Commits, Read int
	// Recurred holds the records that gained an occurrence.
	Recurred []event.ItemID
}

// Scan lists the signs of failures in HEAD's history and in CI's logs, adds
// the occurrences that records lack, and keeps the latest fixes that nobody
// reported as candidates. It writes to the local store alone, and a repeat
// changes nothing.
func (m Memory) Scan(ctx context.Context, o ScanOptions) (out Scanned, err error) {
	history, read, err := m.history(ctx) // it may take long, so it goes without the lock
	if err != nil {
		return out, err
	}
	out.Commits, out.Read = history.Len(), read
	err = m.store.Locked(ctx, func() error {
		logged, err := m.keepCI(ctx, o.CI)
		if err != nil {
			return err
		}
		out.Signals = newestFirst(logged, history.Signals())
		candidates, err := m.scanCandidates(ctx, out.Signals)
		if err != nil {
			return err
		}
		drafts, err := m.match(ctx, history, out.Signals, o)
		if err != nil {
			return err
		}
		out.Recurred = recurred(drafts, out.Signals)
		drafts = append(drafts, candidateUpdates(candidates, out.Signals)...)
		if len(drafts) == 0 {
			return nil
		}
		return m.store.Note(ctx, drafts...)
	})
	out.Signals = slices.DeleteFunc(out.Signals, func(s *scan.Signal) bool { return s.Date.Before(o.Since) })
	return out, err
}

func (m Memory) historyTable() local.Table[scan.History] {
	return local.NewTable[scan.History](m.store.Local, historyTable)
}

// history returns the history up to HEAD, and how many commits had to be read for it.
func (m Memory) history(ctx context.Context) (*scan.History, int, error) {
	table := m.historyTable()
	h, _, err := table.Get(ctx, wholeClone)
	if err != nil {
		h = scan.History{} // git can tell it all again, and a damaged store is reported at the write
	}
	read, changed, err := h.Update(ctx, m.store.Project.Repo, func(s string) string { return m.store.Redactor().Text(s) })
	if err == nil && changed {
		err = table.Put(ctx, wholeClone, h)
	}
	return &h, read, err
}

// keepCI adds failures to those that logs have shown, and returns them all. One that is known keeps its date and commit.
func (m Memory) keepCI(ctx context.Context, given []scan.Signal) ([]scan.Signal, error) {
	table := local.NewTable[[]scan.Signal](m.store.Local, ciTable)
	kept, _, err := table.Get(ctx, wholeClone)
	if err != nil || len(given) == 0 {
		return kept, err
	}
	known := idsOf(kept)
	head := m.store.Project.Commit(ctx)
	for _, s := range given {
		if !known[s.ID] {
			s.Commit = head
			s.Log = m.store.Redactor().Text(s.Log)
			s.Paths = m.existing(s.Paths)
			kept = append(kept, s)
			known[s.ID] = true
		}
	}
	return kept, table.Put(ctx, wholeClone, kept[max(len(kept)-maxCISignals, 0):])
}

func idsOf(signals []scan.Signal) map[event.ItemID]bool {
	ids := make(map[event.ItemID]bool, len(signals))
	for _, s := range signals {
		ids[s.ID] = true
	}
	return ids
}

func newestFirst(lists ...[]scan.Signal) (all []*scan.Signal) {
	for _, list := range lists {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	scan.SortNewestFirst(all)
	return all
}

// match marks the signals that records cover, and returns the events that those records lack.
func (m Memory) match(ctx context.Context, history *scan.History, signals []*scan.Signal, o ScanOptions) (drafts []store.Draft, err error) {
	if len(signals) == 0 {
		return nil, nil
	}
	records, err := m.scanRecords(ctx)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	wanted := func(s *scan.Signal) bool { return !o.Uncounted && !s.Dismissed && !s.Date.Before(o.Since) }
	matcher := scan.NewMatcher(history, signals)
	given := idsOf(o.CI)
	for _, s := range slices.Backward(signals) {
		if s.Kind != scan.CI {
			continue
		}
		found, err := m.lookUp(ctx, *s.Failure)
		if err != nil {
			return nil, err
		}
		if found.exact == nil {
			continue
		}
		if r := records[found.exact.ID]; r != nil {
			drafts = append(drafts, matcher.MatchCI(r, s, given[s.ID] && wanted(s))...)
		}
	}
	for _, r := range records {
		matcher.Match(r)
	}
	return append(drafts, matcher.Assign(wanted)...), nil
}

func (m Memory) scanRecords(ctx context.Context) (map[event.ItemID]*scan.Record, error) {
	records := map[event.ItemID]*scan.Record{}
	return records, m.store.Index.Snapshot(ctx, func() error {
		ids, _, err := m.store.Index.List(ctx, index.Filter{Types: []string{record.Failure}}, index.Window{})
		for _, id := range ids {
			h, err := m.store.Index.History(ctx, id)
			if err != nil {
				return err
			}
			if r := scan.RecordOf(h); r != nil {
				records[id] = r
			}
		}
		return err
	})
}

// recurred returns the records to which drafts add an occurrence, and not only a source.
func recurred(drafts []store.Draft, signals []*scan.Signal) (records []event.ItemID) {
	written := map[string]bool{}
	for _, d := range drafts {
		written[d.Key] = true
	}
	for _, s := range signals {
		if s.Recurred && written[string(s.ID)] && !slices.Contains(records, s.Record) {
			records = append(records, s.Record)
		}
	}
	return records
}
