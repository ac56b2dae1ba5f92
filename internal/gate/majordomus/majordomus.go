// Package majordomus imports the tasks of a Majordomus ledger. Its lines carry
// no digests, so whether a refusal among them was answered is never known.
package majordomus

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"annals/internal/gate/task"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// MaxBytes is the size of the largest ledger that is to be imported at once.
const MaxBytes = 16 << 20

const maxFaults = 1000

// Format is the format's name, and File where a checkout keeps its ledger.
const (
	Format = "majordomus"
	File   = ".ai/local/state/ledger.jsonl"
)

// entry is one line.
type entry struct {
	TS       time.Time         `json:"ts"`
	Event    string            `json:"event"`
	Task     string            `json:"task_id"`
	Profile  string            `json:"profile"`
	Owner    string            `json:"owner"`
	Scope    string            `json:"scope"`
	Outcome  string            `json:"outcome"`
	Contract map[string]string `json:"contract"`
	Refused  []string          `json:"refused"`

	text string
}

// Recognise reports whether text begins as a Majordomus ledger does.
func Recognise(text string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	var keys map[string]json.RawMessage
	return json.Unmarshal([]byte(first), &keys) == nil && keys["ts"] != nil && keys["event"] != nil && keys["type"] == nil
}

// Fault is a line that could not be read.
type Fault struct {
	Line    int
	Message string
}

// Result says what an import did. With any faults, it did nothing.
type Result struct {
	Imported int
	Skipped  int // lines that are there already, or are not about a task's start, refusal or finish
	Faults   []Fault
}

// Import writes a ledger's task events, all or none. Importing twice adds nothing.
func Import(ctx context.Context, s *store.Store, text string) (r Result, err error) {
	entries := r.read(text)
	if len(r.Faults) > 0 {
		return Result{Faults: r.Faults}, nil
	}
	err = s.Locked(ctx, func() error {
		var drafts []store.Draft
		known := map[event.ItemID]map[string]bool{} // the keys of each task's events
		for _, e := range entries {
			name := s.Redactor().Text(e.Task)
			id := event.ItemID(event.Digest(Format, name))
			key := event.Digest(s.Redactor().Text(e.text))
			if known[id] == nil {
				h, err := s.Index.History(ctx, id)
				if err != nil {
					return err
				}
				known[id] = map[string]bool{}
				for _, stored := range h.Events {
					known[id][stored.Key] = stored.Place != item.Unmerged
				}
				if !known[id][string(id)] {
					drafts = append(drafts, store.Draft{Item: id, Op: task.OpAdded, Key: string(id), Body: e.added(name)})
				}
			}
			if known[id][key] {
				r.Skipped++
				continue
			}
			known[id][key] = true
			r.Imported++
			drafts = append(drafts, store.Draft{Item: id, Op: event.Op(e.Event), Key: key, Body: e.body()})
		}
		_, err := s.Commit(ctx, drafts...)
		return err
	})
	return r, err
}

// read returns the entries that are about tasks, oldest first.
func (r *Result) read(text string) (entries []entry) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if len(r.Faults) == maxFaults {
			r.Faults = append(r.Faults, Fault{number, fmt.Sprintf("reading stopped here, after %d faults", maxFaults)})
			break
		}
		e := entry{text: strings.TrimSpace(line)}
		var kind struct{ Event string }
		switch err := json.Unmarshal([]byte(e.text), &kind); {
		case e.text == "":
		case err != nil || kind.Event == "":
			r.Faults = append(r.Faults, Fault{number, "not a whole line of a Majordomus ledger: remove it, or mend it"})
		case !slices.Contains([]event.Op{task.OpStarted, task.OpRefused, task.OpFinished}, event.Op(kind.Event)):
			r.Skipped++
		default:
			if fault := e.decode(); fault != "" {
				r.Faults = append(r.Faults, Fault{number, fmt.Sprintf("a %s line needs %s", kind.Event, fault)})
			}
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.TS.Compare(b.TS) })
	return entries
}

// decode fills e in from its text, and says what the line lacks, if anything.
func (e *entry) decode() string {
	err := json.Unmarshal([]byte(e.text), e)
	e.Outcome = cmp.Or(e.Outcome, task.Completed)
	switch year := e.TS.UTC().Year(); {
	case err != nil || strings.TrimSpace(e.Task) == "" || year < 1970 || year > 9999:
		return "a task_id and an RFC 3339 ts, and fields of the usual types"
	case !slices.Contains(task.Outcomes(), e.Outcome):
		return "one of these outcomes: " + strings.Join(task.Outcomes(), ", ")
	}
	return ""
}

func (e entry) added(name string) task.Added {
	c := item.Content{Type: task.Type, Title: "Majordomus task " + name, Aliases: []string{name}, Paths: strings.Fields(e.Scope), CreatedAt: e.TS.UTC()}
	c.Fields = map[string]string{}
	for field, value := range map[string]string{"profile": e.Profile, "owner": e.Owner} {
		if strings.TrimSpace(value) != "" {
			c.Fields[field] = value
		}
	}
	return task.Added{Content: c}
}

func (e entry) body() any {
	at := task.Dated{At: e.TS.UTC()}
	if event.Op(e.Event) == task.OpStarted {
		return task.Started{Dated: at, Terms: task.TermsOf(item.Item{Paths: strings.Fields(e.Scope)})}
	}
	j := task.Judged{Dated: at, Outcome: e.Outcome, Results: map[string]string{}}
	for name, result := range e.Contract {
		j.Results[doctrine(name)] = result
	}
	for _, name := range e.Refused {
		j.Results[doctrine(name)] = task.Fail
	}
	return j
}

// doctrine returns our name for one of Majordomus's, in either of its spellings. One that we lack keeps its own.
func doctrine(name string) string {
	name = strings.ReplaceAll(strings.TrimPrefix(name, "majordomus."), "_", "-")
	return cmp.Or(map[string]string{
		"verification-integrity": task.Verification,
		"scope-integrity":        task.Scope,
		"state-consistency":      task.State,
		"blocker-resolution":     task.Blockers,
		"note-integrity":         task.Note,
	}[name], name)
}
