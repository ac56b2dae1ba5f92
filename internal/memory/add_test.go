package memory_test

import (
	"strings"
	"testing"

	"annals/internal/memory"
	"annals/internal/store/index"
	"annals/internal/text"
)

func (l ledger) add(r memory.Report) memory.Added {
	l.t.Helper()
	added, err := l.Add(l.t.Context(), r)
	l.check(err)
	return added
}

// fixes returns what recall gives for an output's first failure, as "match: fix; match: fix".
func (l ledger) fixes(output string) string {
	l.t.Helper()
	recalled, err := l.Recall(l.t.Context(), output)
	l.check(err)
	var fixes []string
	for _, r := range recalled[:min(len(recalled), 1)] {
		for _, k := range r.Known {
			fixes = append(fixes, k.Match+": "+k.Item.Fields["fix"])
		}
	}
	return strings.Join(fixes, "; ")
}

func (l ledger) wantFixes(output, want string) {
	l.t.Helper()
	if got := l.fixes(output); got != want {
		l.t.Errorf("got %q, want %q, for\n%s", got, want, output)
	}
}

func TestACommonSymptomWithAnotherCauseIsAnotherRecord(t *testing.T) {
	l := newLedger(t)
	pool := failureReport("Checkout hangs", "Request timed out", "the database pool is exhausted", "raise the pool")
	proxy := failureReport("Upload hangs", "Request timed out", "the proxy buffers large bodies", "stream them")
	first, second := l.add(pool), l.add(proxy)
	if !second.Created || second.Item.ID == first.Item.ID || second.LookAlike == nil || second.LookAlike.ID != first.Item.ID {
		t.Fatalf("got %+v", second)
	}
	if retry := l.add(proxy); retry.Created || retry.Counted || retry.Item.ID != second.Item.ID {
		t.Errorf("a retry gave %+v", retry)
	}
	again := l.add(failureReport("Checkout hangs again", "Request timed out", "database pool exhausted under load", "raise it further"))
	if again.Item.ID != first.Item.ID || !again.Counted {
		t.Errorf("the same cause gave %+v", again)
	}
}

func TestOutputThatSaysNothingIsNoReasonToMerge(t *testing.T) {
	l := newLedger(t)
	const summary = "Failed examples:\n"
	if l.record(summary, "round up").ID == l.record(summary, "set a key").ID {
		t.Error("they were merged")
	}
	l.wantFixes(summary, "")
}

func TestALaterTitleAndFixCanBeFound(t *testing.T) {
	l := newLedger(t)
	id := l.record(redFee, "round up").ID
	later := failureReport("Zloty fees drift", "it fails", "a cause", "use bankers' rounding")
	later.Seen, _ = l.Parse(redFee)
	l.add(later)
	for _, query := range []string{"zloty", "bankers"} {
		hits, _, err := l.store.Index.Search(t.Context(), index.Query{Terms: text.Query(query), Window: index.Window{Limit: 5}})
		if err != nil || len(hits) != 1 || hits[0].ID != id {
			t.Errorf("%s: got %v, %v", query, hits, err)
		}
	}
}

func TestSplitGivesEachPartItsOwnFix(t *testing.T) {
	crash := func(function string) string {
		return "TypeError: Cannot read properties of undefined (reading 'id')\n    at " + function + " (src/cart.js:9:3)\n"
	}
	for name, c := range map[string]struct {
		second     string
		occurrence int
		want       [2]string
	}{
		"the second":             {crash("refund"), 2, [2]string{"exact: one", "exact: two"}},
		"the first":              {crash("refund"), 1, [2]string{"exact: one", "exact: two"}},
		"outputs that are equal": {crash("charge"), 2, [2]string{"similar: one", "similar: two"}},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLedger(t)
			id := l.record(crash("charge"), "one").ID
			if l.record(c.second, "two").ID != id {
				t.Fatal("they were not merged")
			}
			_, err := l.Split(t.Context(), string(id), c.occurrence, memory.Correction{})
			l.check(err)
			for i, output := range []string{crash("charge"), c.second} {
				got := l.fixes(output)
				if !strings.Contains(got, c.want[i]) || strings.HasPrefix(got, "exact") && got != c.want[i] {
					t.Errorf("part %d: got %q, want %q", i+1, got, c.want[i])
				}
			}
		})
	}
}

func TestOneCauseIsOneIncident(t *testing.T) {
	down := func(test, port string) string {
		return "--- FAIL: " + test + " (0.00s)\n    a_test.go:5: " + test + ": dial tcp 127.0.0.1:" + port + ": connect: connection refused\nFAIL\tshop\t0.1s\n"
	}
	l := newLedger(t)
	id := l.record(down("TestCharge", "5432"), "start postgres").ID
	l.wantFixes("psql: error: connection to server at \"localhost\", port 5432 failed: Connection refused\n", "exact: start postgres")
	l.wantFixes(down("TestCharge", "6379"), "")

	l.observe(runOn("up", greenRun))
	l.observe(runOn("down", down("TestRefund", "5432")))
	l.observe(runOn("down", down("TestVoid", "5432")))
	if got := len(l.facts(id).Occurrences); got != 2 {
		t.Errorf("got %d occurrences, want 2", got)
	}

	// Another account of that cause is not lost in the first.
	l.record(down("TestExport", "5432"), "open the tunnel")
	l.wantFixes(down("TestExport", "5432"), "exact: open the tunnel")
	l.wantFixes(down("TestCharge", "5432"), "exact: start postgres")
}

func TestCutOutputFindsRecordsAndCandidates(t *testing.T) {
	const head, tail = "--- FAIL: TestFee (0.00s)\n    fee_test.go:9: got 3 want 4\n", "--- FAIL: TestFee (0.00s)\nFAIL\nFAIL\tshop\t0.1s\n"
	l := newLedger(t)
	l.record(redFee, "round up")
	l.wantFixes(head, "exact: round up")
	l.wantFixes(tail, "similar: round up")

	for _, views := range [][2]string{{redFee, head}, {head, redFee}, {tail, redFee}, {redFee, tail}} {
		l := newLedger(t)
		edit := memory.FileEdit{Path: "fee.go", Diff: "+round()\n", Own: true}
		origin := memory.RunOrigin{Session: "s1", EditsSince: func(int64) ([]memory.FileEdit, error) { return []memory.FileEdit{edit}, nil }}
		var list memory.Watchlist
		for _, run := range []memory.Run{runOn("before", views[0]), runOn("after", greenRun)} {
			l.check(l.Keep(t.Context(), &list, run, l.observe(run), origin))
		}
		if l.observe(runOn("later", views[1])).Failures[0].Candidate == nil {
			t.Errorf("no candidate from\n%s\nfor\n%s", views[0], views[1])
		}
	}
}

func TestAPackageThatWasCutOffHasNotPassed(t *testing.T) {
	l := newLedger(t)
	l.record(redFee, "round up")
	l.observe(runOn("same", redFee))
	cut := runOn("same", "ok  \tshop/tax\t0.1s\n")
	cut.Failed = false
	cut.Report.Failures = nil
	if flaked := l.observe(cut).Flaked; len(flaked) > 0 {
		t.Error("it was taken for a flake")
	}
}
