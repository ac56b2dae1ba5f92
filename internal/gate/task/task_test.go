package task_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"annals/internal/gate/task"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

const id event.ItemID = "0123456789abcdef"

// step is an event about the task. Each comes a minute after the last.
type step struct {
	op   event.Op
	body any
}

func minute(n int) time.Time { return time.Unix(int64(n)*60, 0).UTC() }

// history folds a task that was added with some fields at minute 0.
func history(t *testing.T, fields map[string]string, steps ...step) item.History {
	t.Helper()
	catalog := item.NewCatalog(task.Part())
	added := step{task.OpAdded, task.Added{Content: item.Content{Type: task.Type, Title: "Refunds", Fields: fields}}}
	var events []item.Stored
	for i, s := range append([]step{added}, steps...) {
		body, err := event.Marshal(s.body)
		if err != nil {
			t.Fatal(err)
		}
		head := event.Head{Op: s.op, Item: id, Follows: catalog.Fold(id, events).Next, Time: minute(i), Key: strconv.Itoa(i)}
		sealed, err := event.Seal(head, body)
		if err != nil {
			t.Fatal(err)
		}
		events = append(events, item.Stored{Event: sealed, Place: item.Saved})
	}
	return catalog.Fold(id, events)
}

func finished(outcome, note string) step {
	return step{task.OpFinished, task.Judged{Outcome: outcome, Note: note}}
}

func TestStatusFollowsFromWhatHappened(t *testing.T) {
	attempt := step{task.OpAttempted, task.Attempted{Session: "s"}}
	cancelled := step{task.OpCancelled, task.Reason{Why: "not needed"}}
	done := finished(task.Completed, "")
	for _, c := range []struct {
		name                  string
		steps                 []step
		status                string
		handedOver, contested bool
	}{
		{name: "added", status: task.Ready},
		{name: "refused", steps: []step{{task.OpRefused, task.Judged{Outcome: task.Completed}}}, status: task.Ready},
		{name: "accepted", steps: []step{attempt, done}, status: task.Done},
		{name: "left with a note", steps: []step{attempt, finished(task.Partial, "CSV")}, status: task.Ready, handedOver: true},
		{name: "left and then done", steps: []step{finished(task.Partial, "CSV"), done}, status: task.Done},
		{name: "given up", steps: []step{attempt, finished(task.Failed, "no API")}, status: task.Ready, handedOver: true, contested: true},
		{name: "done at the second attempt", steps: []step{attempt, attempt, done}, status: task.Done, contested: true},
		{name: "cancelled", steps: []step{cancelled}, status: task.Cancelled},
		{name: "cancelled too late", steps: []step{done, cancelled}, status: task.Done},
	} {
		h := history(t, nil, c.steps...)
		keys := h.Listing().Keys
		handedOver, contested := slices.Contains(keys, task.HandedOver()), slices.Contains(keys, task.Contested())
		if h.Item.Status != c.status || handedOver != c.handedOver || contested != c.contested {
			t.Errorf("%s: %s, handed over %v, contested %v", c.name, h.Item.Status, handedOver, contested)
		}
	}
}

func TestTheFirstStartSetsTheTerms(t *testing.T) {
	start := func(verify string) step {
		return step{task.OpStarted, task.Started{Terms: task.Terms{Verify: []string{verify}}}}
	}
	facts := task.FactsOf(history(t, nil, start("make test"), step{task.OpPaused, task.Reason{}}, start("true")).Item)
	if facts.First.Terms.Verify[0] != "make test" || !facts.StartedAt.Equal(minute(1)) {
		t.Errorf("started at %v with %v", facts.StartedAt, facts.First.Terms)
	}
}

func TestItIsVerifiedOnceAllRequiredEvidenceIsIn(t *testing.T) {
	fields := map[string]string{task.FieldEvidence: "tests\n", task.FieldAcceptance: "quick [evidence: bench ]\ngreen [evidence: tests]\ntidy"}
	evidence := func(token, covers string) step {
		return step{task.OpEvidenced, task.Evidenced{Token: token, Covers: covers}}
	}
	half := history(t, fields, evidence("tests", "old")).Item
	required := task.TermsOf(half).Required
	if missing := task.FactsOf(half).Missing(required); !slices.Equal(missing, []string{"bench"}) || !task.FactsOf(half).VerifiedAt.IsZero() {
		t.Errorf("of %v, %v are missing", required, missing)
	}
	whole := task.FactsOf(history(t, fields, evidence("tests", "old"), evidence("tests", "new"), evidence("bench", "new")).Item)
	if len(whole.Evidence) != 2 || whole.Evidence[0].Covers != "new" || !whole.VerifiedAt.Equal(minute(3)) {
		t.Errorf("verified at %v by %+v", whole.VerifiedAt, whole.Evidence)
	}
}

func TestCheckNamesEveryFault(t *testing.T) {
	if err := task.Check(item.Content{Title: "Refunds"}); err != nil {
		t.Errorf("a title alone: %v", err)
	}
	err := task.Check(item.Content{Fields: map[string]string{"status": "done", "why": " ", task.FieldVerify: "curl [redacted:token]"}})
	for _, want := range []string{"title is missing", "no status to set", "why is blank", "holds a secret"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
}

func TestAssignmentAt(t *testing.T) {
	assignments := []task.Assignment{
		{Started: minute(10), Attached: minute(12), Closed: minute(20)},
		{Started: minute(30), Attached: minute(30)},
	}
	for at, want := range map[int]int{9: -1, 11: 0, 19: 0, 20: -1, 31: 1} {
		if got := task.AssignmentAt(assignments, minute(at)); got != want {
			t.Errorf("at minute %d: assignment %d, want %d", at, got, want)
		}
	}
}
