package caught

import (
	"context"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/gate/task"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
)

// Ledger is one place that was read.
type Ledger struct {
	Path         string `json:"path"`
	TaskLines    int    `json:"task_lines"`
	CorruptLines int    `json:"corrupt_lines"`
}

// reader gathers each task's events from many ledgers, each event once.
type reader struct {
	tasks map[event.ItemID][]taskEvent
	seen  map[event.ID]bool
	// files holds what each file was found to hold. Worktrees share most of theirs, and it is enough to decode one copy.
	files map[file]Ledger
}

type file struct {
	name ledger.Name
	size int
	sum  uint32
}

// read reads the ledger of every checkout that git lists, and the local store.
func read(ctx context.Context, s *store.Store) (map[event.ItemID][]taskEvent, []Ledger, error) {
	r := reader{tasks: map[event.ItemID][]taskEvent{}, seen: map[event.ID]bool{}, files: map[file]Ledger{}}
	checkouts, err := s.Project.Checkouts(ctx)
	if err != nil {
		return nil, nil, err
	}
	var ledgers []Ledger
	for _, repo := range checkouts {
		counted, err := r.readLedger(ledger.Open(&project.Project{Repo: repo}))
		if err != nil {
			return nil, nil, err
		}
		counted.Path = filepath.Join(repo.Root, project.LedgerDir)
		ledgers = append(ledgers, counted)
	}
	private := Ledger{Path: s.Local.Path()}
	private.CorruptLines, err = s.Local.All(ctx, r.counting(&private))
	return r.tasks, append(ledgers, private), err
}

func (r *reader) readLedger(l *ledger.Ledger) (total Ledger, err error) {
	names, err := l.Files()
	for _, name := range names {
		data, unreadable := l.Bytes(name)
		f := file{name, len(data), crc32.ChecksumIEEE(data)}
		counted, known := r.files[f]
		if !known {
			damage := ledger.Unreadable(name, unreadable)
			if unreadable == nil {
				damage, _ = ledger.Decode(name, data, r.counting(&counted)) // counting never fails
			}
			counted.CorruptLines = len(damage)
			r.files[f] = counted
		}
		total.TaskLines += counted.TaskLines
		total.CorruptLines += counted.CorruptLines
	}
	return total, err
}

// counting returns a function that counts an event of the given ledger.
func (r *reader) counting(l *Ledger) func(event.Event) error {
	return func(e event.Event) error {
		if !strings.HasPrefix(string(e.Op), task.OpPrefix) {
			return nil
		}
		l.TaskLines++
		if r.seen[e.ID] {
			return nil
		}
		r.seen[e.ID] = true
		te := taskEvent{Event: &event.Event{ID: e.ID, Head: event.Head{Op: e.Op, Follows: e.Follows, Time: e.Time, Key: e.Key}}}
		if e.Op == task.OpRefused || e.Op == task.OpFinished || e.Op == task.OpStopped {
			var body task.Judged
			if _, purged := event.Decode(e.Body, &body); purged == nil {
				te.setJudged(body)
			}
		}
		r.tasks[e.Item] = append(r.tasks[e.Item], te)
		return nil
	}
}

// judgements returns the stops, refusals and finishes among a task's events, in order and each once.
func judgements(events []taskEvent) []taskEvent {
	// Two events with one key are one fact, as when two clones import the same line.
	// The second goes only once all are in order, since others may follow it.
	facts := map[string]bool{}
	history := slices.DeleteFunc(event.Order(events, func(te taskEvent) *event.Event { return te.Event }), func(te taskEvent) bool {
		fact := string(te.Op) + te.Key
		if te.at.IsZero() || facts[fact] {
			return true
		}
		facts[fact] = true
		return false
	})
	// An older ledger may have been imported after a newer one.
	if !slices.ContainsFunc(history, func(te taskEvent) bool { return !te.imported }) {
		slices.SortStableFunc(history, func(a, b taskEvent) int { return a.at.Compare(b.at) })
	}
	return history
}
