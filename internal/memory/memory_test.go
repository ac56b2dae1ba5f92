package memory_test

import (
	"testing"

	"annals/internal/memory"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
	"annals/internal/testenv"
	"annals/internal/testrun"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func emptyLedger(t *testing.T) *store.Store {
	t.Helper()
	dir := testenv.Repo(t)
	testenv.Write(t, dir, project.ConfigFile, "")
	p, err := project.Find(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	s, err := store.Open(t.Context(), p, store.Options{Catalog: item.NewCatalog(memory.Parts()...), Actor: event.Actor{Kind: event.Person, Name: "Dev"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

const (
	redFee   = "--- FAIL: TestFee (0.00s)\n    fee_test.go:9: got 3 want 4\nFAIL\tshop\t0.1s\n"
	redTax   = "--- FAIL: TestTax (0.00s)\n    tax_test.go:9: no rate for Norway\nFAIL\tshop\t0.1s\n"
	greenRun = "ok  \tshop\t0.1s\n"
)

// ledger is an empty memory, with shorthand that fails the test on any error.
type ledger struct {
	memory.Memory
	t     *testing.T
	store *store.Store
}

func newLedger(t *testing.T) ledger {
	t.Helper()
	s := emptyLedger(t)
	return ledger{memory.New(s), t, s}
}

func (l ledger) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func failureReport(title, symptom, cause, fix string) memory.Report {
	fields := map[string]string{"symptom": symptom, "trigger": item.Unknown, "root_cause": cause, "fix": fix}
	return memory.Report{Content: item.Content{Type: record.Failure, Title: title, Fields: fields}}
}

// record adds the failure that output shows.
func (l ledger) record(output, fix string) item.Item {
	l.t.Helper()
	r := failureReport("It broke", "it fails", "a cause of "+fix, fix)
	r.Seen, _ = l.Parse(output)
	added, err := l.Add(l.t.Context(), r)
	l.check(err)
	return added.Item
}

// runOn is a run of the tests on some content.
func runOn(content, output string) memory.Run {
	failed := output != greenRun
	return memory.Run{
		Command: "go test ./...", Content: worktree.Content{All: content, Tracked: content},
		Failed: failed, Report: testrun.Parse(output, testrun.Options{}, failed),
	}
}

func (l ledger) observe(run memory.Run) memory.Observed {
	l.t.Helper()
	observed, err := l.Observe(l.t.Context(), run)
	l.check(err)
	return observed
}

func (l ledger) facts(id event.ItemID) *failure.Facts {
	l.t.Helper()
	h, err := l.store.Find(l.t.Context(), string(id))
	l.check(err)
	return failure.FactsOf(h.Item)
}
