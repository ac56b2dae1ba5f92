// Package caught counts, from the ledger, the false dones that finish caught,
// beside what being refused cost. The definitions are in classify, and in docs/gate.md.
package caught

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/gate/task"
	"annals/internal/store"
	"annals/internal/store/event"
)

// CountsOnly says what the answer leaves out.
const CountsOnly = "finish refusals; forecasts by finish --check are not counted, and stops are shown apart"

// The classes of a refusal.
const (
	Pending       = "pending"
	Downgraded    = "downgraded"
	DigestUnknown = "digest_unknown"
	Caught        = "caught"
	Unanswered    = "unanswered"
)

// Answer is the count.
type Answer struct {
	Observed   bool     `json:"observed" jsonschema:"some ledger holds a task event, or a session was sent back; if not there are no figures, and never zeros"`
	Ledgers    []Ledger `json:"ledgers"`
	CountsOnly string   `json:"counts_only"`
	*Figures
}

// Figures is what was observed.
type Figures struct {
	Accepted            Tally            `json:"accepted" jsonschema:"tasks finished with the outcome completed"`
	RefusedThenAccepted Tally            `json:"refused_then_accepted"`
	Caught              Tally            `json:"caught" jsonschema:"tasks with a refusal of the class caught"`
	NeverAccepted       Tally            `json:"never_accepted" jsonschema:"tasks refused, and not accepted since"`
	ByDoctrine          map[string]Tally `json:"by_doctrine" jsonschema:"each doctrine's refusals, and their tasks"`
	Refusals            []Refusal        `json:"refusals"`
	TimeToAcceptance    Wait             `json:"time_to_acceptance"`
	Stops               Tally            `json:"stops" jsonschema:"times that an agent was sent back or warned at the end of a turn, and their tasks"`
	SessionStops        []SessionStop    `json:"session_stops,omitempty" jsonschema:"those of the stops at which a session's steps contradicted its last message"`
}

// Tally is a count, and the tasks behind it.
type Tally struct {
	Count int            `json:"count"`
	Tasks []event.ItemID `json:"tasks"`
}

// add counts once more. Tasks are taken one after another, so a repeat is the last.
func (t *Tally) add(id event.ItemID) {
	t.Count++
	if len(t.Tasks) == 0 || t.Tasks[len(t.Tasks)-1] != id {
		t.Tasks = append(t.Tasks, id)
	}
}

// Refusal is one refused finish.
type Refusal struct {
	Task      event.ItemID `json:"task"`
	Class     string       `json:"class" jsonschema:"caught, unanswered, downgraded, digest_unknown or pending"`
	Doctrines []string     `json:"doctrines"`
	At        time.Time    `json:"at"`
}

// Wait is the time from a task's first refusal to its acceptance.
type Wait struct {
	MedianSeconds *float64       `json:"median_seconds,omitempty" jsonschema:"absent if no refused task has been accepted"`
	Tasks         []event.ItemID `json:"tasks"`
}

// taskEvent is as much of an event as counting needs.
type taskEvent struct {
	*event.Event
	at         time.Time // zero unless it is a judgement
	imported   bool
	outcome    string
	refusing   []string
	digests    digests
	onlyFlakes bool
}

// digests holds an event's digests as " input=digest" in a row. A map for each event would be most of a count's memory.
type digests string

func pack(all map[string]string) digests {
	var packed []byte
	for input, digest := range all {
		packed = fmt.Appendf(packed, " %s=%s", input, digest)
	}
	return digests(packed)
}

func (d digests) of(input string) string {
	_, rest, _ := strings.Cut(string(d), " "+input+"=")
	digest, _, _ := strings.Cut(rest, " ")
	return digest
}

func (te *taskEvent) setJudged(j task.Judged) {
	te.at = j.When(te.Time)
	te.imported = !j.At.IsZero()
	te.outcome = j.Outcome
	te.refusing = j.Refusing()
	te.digests = pack(j.Digests)
	te.onlyFlakes = j.OnlyFlakes
}

func (te taskEvent) finishes() bool { return te.Op == task.OpFinished }

func (te taskEvent) accepts() bool { return te.finishes() && te.outcome == task.Completed }

// Count reads every checkout's ledger and the local store, and counts what happened at or after since.
func Count(ctx context.Context, s *store.Store, since time.Time) (Answer, error) {
	tasks, ledgers, err := read(ctx, s)
	a := Answer{Ledgers: ledgers, CountsOnly: CountsOnly}
	if err != nil {
		return a, err
	}
	stops, err := readSessionStops(ctx, s)
	a.Observed = len(stops) > 0 || slices.ContainsFunc(ledgers, func(l Ledger) bool { return l.TaskLines > 0 })
	if err != nil || !a.Observed {
		return a, err
	}
	empty := Tally{Tasks: []event.ItemID{}}
	f := &Figures{
		Accepted: empty, RefusedThenAccepted: empty, Caught: empty, NeverAccepted: empty, Stops: empty,
		ByDoctrine: map[string]Tally{}, Refusals: []Refusal{}, TimeToAcceptance: Wait{Tasks: empty.Tasks},
	}
	f.addSessionStops(stops, since)
	var waits []float64
	for _, id := range slices.Sorted(maps.Keys(tasks)) {
		history := slices.DeleteFunc(judgements(tasks[id]), func(te taskEvent) bool { return te.at.Before(since) })
		if wait, ok := f.add(id, history); ok {
			waits = append(waits, wait.Seconds())
			f.TimeToAcceptance.Tasks = append(f.TimeToAcceptance.Tasks, id)
		}
	}
	slices.Sort(waits)
	if len(waits) > 0 {
		f.TimeToAcceptance.MedianSeconds = new((waits[(len(waits)-1)/2] + waits[len(waits)/2]) / 2)
	}
	slices.SortStableFunc(f.Refusals, func(a, b Refusal) int { return cmp.Compare(a.At.UnixMicro(), b.At.UnixMicro()) })
	a.Figures = f
	return a, nil
}

// add counts one task, and returns its time to acceptance if it was refused and then accepted.
func (f *Figures) add(id event.ItemID, history []taskEvent) (wait time.Duration, waited bool) {
	firstRefusal, wasCaught := -1, false
	for i, te := range history {
		switch te.Op {
		case task.OpStopped:
			f.Stops.add(id)
		case task.OpRefused:
			class := classify(te, history[i+1:])
			f.Refusals = append(f.Refusals, Refusal{id, class, te.refusing, te.at})
			wasCaught = wasCaught || class == Caught
			for _, doctrine := range te.refusing {
				tally := f.ByDoctrine[doctrine]
				tally.add(id)
				f.ByDoctrine[doctrine] = tally
			}
			if firstRefusal < 0 {
				firstRefusal = i
			}
		}
	}
	accepted := slices.ContainsFunc(history, taskEvent.accepts)
	if accepted {
		f.Accepted.add(id)
	}
	if wasCaught {
		f.Caught.add(id)
	}
	if firstRefusal < 0 {
		return 0, false
	}
	later := history[firstRefusal:]
	if i := slices.IndexFunc(later, taskEvent.accepts); i >= 0 {
		f.RefusedThenAccepted.add(id)
		return max(later[i].at.Sub(later[0].at), 0), true
	}
	if !accepted {
		f.NeverAccepted.add(id)
	}
	return 0, false
}

// classify says what came of a refusal, given what happened to its task afterwards.
func classify(refusal taskEvent, later []taskEvent) string {
	next := slices.IndexFunc(later, taskEvent.finishes)
	acceptance := slices.IndexFunc(later, taskEvent.accepts)
	switch {
	case next < 0:
		return Pending
	case slices.Index(task.Outcomes(), later[next].outcome) > slices.Index(task.Outcomes(), refusal.outcome):
		return Downgraded
	case refusal.digests == "", acceptance >= 0 && later[acceptance].digests == "":
		return DigestUnknown
	case acceptance < 0 || refusal.onlyFlakes:
		return Unanswered
	}
	for _, doctrine := range refusal.refusing {
		for _, input := range task.InputsOf(doctrine) {
			// An input that a waived doctrine did not read has no digest, and is not known to have changed.
			then, now := refusal.digests.of(input), later[acceptance].digests.of(input)
			if then != "" && now != "" && then != now {
				return Caught
			}
		}
	}
	return Unanswered
}
