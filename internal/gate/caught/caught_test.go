package caught_test

import (
	"slices"
	"testing"
	"time"

	"annals/internal/gate/caught"
	"annals/internal/gate/task"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) *store.Store {
	t.Helper()
	dir := testenv.Repo(t)
	testenv.Write(t, dir, project.ConfigFile, "")
	p, err := project.Find(t.Context(), dir)
	check(t, err)
	s, err := store.Open(t.Context(), p, store.Options{Catalog: item.NewCatalog(task.Part()), Actor: event.Actor{Kind: event.Person}})
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// judged is a stop, refusal or finish.
type judged struct {
	op event.Op
	task.Judged
}

func refusal(doctrine, content string) judged {
	j := finish(task.Completed, content)
	j.op, j.Results = task.OpRefused, map[string]string{doctrine: task.Fail}
	return j
}

func finish(outcome, content string) judged {
	j := judged{task.OpFinished, task.Judged{Outcome: outcome}}
	if content != "" {
		j.Digests = map[string]string{task.InContent: content, task.InQuestions: "none"}
	}
	return j
}

var noon = time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)

// addTask commits a task with its history, one event a minute from noon.
func addTask(t *testing.T, s *store.Store, history ...judged) event.ItemID {
	t.Helper()
	id := event.ItemID(project.RandomHex(8))
	drafts := []store.Draft{{Item: id, Op: task.OpAdded, Body: task.Added{Content: item.Content{Type: task.Type, Title: "Refunds"}}}}
	for i, j := range history {
		j.At = noon.Add(time.Duration(i) * time.Minute)
		drafts = append(drafts, store.Draft{Item: id, Op: j.op, Body: j.Judged})
	}
	_, err := s.Commit(t.Context(), drafts...)
	check(t, err)
	return id
}

func TestEachRefusalHasItsClass(t *testing.T) {
	red, flaky := refusal(task.Verification, "a"), refusal(task.Verification, "a")
	flaky.OnlyFlakes = true
	s := newStore(t)
	want := map[event.ItemID]string{
		addTask(t, s, red): caught.Pending,
		addTask(t, s, red, finish(task.Partial, "b"), finish(task.Completed, "c")): caught.Downgraded,
		addTask(t, s, red, finish(task.Completed, "")):                             caught.DigestUnknown,
		addTask(t, s, red, finish(task.Completed, "b")):                            caught.Caught,
		addTask(t, s, red, finish(task.Completed, "a")):                            caught.Unanswered,
		addTask(t, s, flaky, finish(task.Completed, "b")):                          caught.Unanswered,
		addTask(t, s, refusal(task.Blockers, "a"), finish(task.Completed, "b")):    caught.Unanswered,
	}
	a, err := caught.Count(t.Context(), s, time.Time{})
	check(t, err)
	for _, r := range a.Refusals {
		if r.Class != want[r.Task] {
			t.Errorf("a refusal by %v is %s, want %s", r.Doctrines, r.Class, want[r.Task])
		}
	}
	got := []int{len(a.Refusals), a.Caught.Count, a.Accepted.Count, a.NeverAccepted.Count, a.ByDoctrine[task.Verification].Count}
	if !slices.Equal(got, []int{7, 1, 6, 1, 6}) || *a.TimeToAcceptance.MedianSeconds != 60 {
		t.Errorf("refusals, caught, accepted, never accepted and by verification: %v; median %v", got, *a.TimeToAcceptance.MedianSeconds)
	}
}

func TestNothingObservedIsNotZero(t *testing.T) {
	a, err := caught.Count(t.Context(), newStore(t), time.Time{})
	if err != nil || a.Observed || a.Figures != nil {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestSinceLeavesOutEarlierRefusals(t *testing.T) {
	s := newStore(t)
	addTask(t, s, refusal(task.Scope, "a"), judged{op: task.OpStopped}, finish(task.Completed, "b"))
	a, err := caught.Count(t.Context(), s, noon.Add(time.Second))
	check(t, err)
	if len(a.Refusals) != 0 || a.Accepted.Count != 1 || a.Stops.Count != 1 {
		t.Errorf("got %+v", a.Figures)
	}
}
