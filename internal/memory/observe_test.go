package memory_test

import (
	"strings"
	"testing"

	"annals/internal/memory"
)

func TestAnIncidentCountsOnceUntilItPasses(t *testing.T) {
	l := newLedger(t)
	id := l.record(redFee, "round up").ID
	l.observe(runOn("fixed", greenRun))
	for _, step := range []struct {
		content, output string
		occurrences     int
	}{
		{"broken", redFee, 2}, {"broken", redFee, 2}, {"an attempt", redFee, 2}, {"fixed again", greenRun, 2}, {"broken again", redFee, 3},
	} {
		l.observe(runOn(step.content, step.output))
		if got := len(l.facts(id).Occurrences); got != step.occurrences {
			t.Fatalf("on %q: %d occurrences, want %d", step.content, got, step.occurrences)
		}
	}
	if facts := l.facts(id); !facts.Recurring || facts.Flaky {
		t.Errorf("recurring %t, flaky %t", facts.Recurring, facts.Flaky)
	}
}

func TestAPassOnTheSameContentIsAFlake(t *testing.T) {
	l := newLedger(t)
	id := l.record(redFee, "round up").ID
	l.observe(runOn("same", redFee))
	if flaked := l.observe(runOn("same", greenRun)).Flaked; len(flaked) != 1 || !l.facts(id).Flaky {
		t.Errorf("%d records flaked", len(flaked))
	}
}

func TestAnUncountedRunOnlyRecalls(t *testing.T) {
	l := newLedger(t)
	id := l.record(redFee, "round up").ID
	run := runOn("other", redFee)
	run.Uncounted = true
	if _, recalled := l.observe(run).Failures[0].Exact(); !recalled || len(l.facts(id).Occurrences) != 1 {
		t.Errorf("recalled %t, with %d occurrences", recalled, len(l.facts(id).Occurrences))
	}
}

func TestAFixIsToldOnce(t *testing.T) {
	l := newLedger(t)
	l.record(redFee, "round up")
	var told memory.Told
	tell := func(output string) string {
		return memory.AboutFailures(&told, l.observe(runOn("c", output)), "s1", output)
	}
	if note := tell(redTax); note != "" {
		t.Errorf("another failure was told %q", note)
	}
	if note := tell(redFee); !strings.Contains(note, "round up") {
		t.Errorf("first told %q", note)
	}
	if note := tell(redFee); note != "" {
		t.Errorf("told again %q", note)
	}
}

func TestEditsBetweenRedAndGreenBecomeACandidate(t *testing.T) {
	for name, c := range map[string]struct {
		edit      memory.FileEdit
		candidate bool
	}{
		"the session's own":  {memory.FileEdit{Path: "fee.go", Diff: "+round()\n", Own: true}, true},
		"someone else's":     {memory.FileEdit{Path: "fee.go", Diff: "+round()\n"}, false},
		"only to a test":     {memory.FileEdit{Path: "fee_test.go", Diff: "-want 4\n", Own: true}, false},
		"only to a document": {memory.FileEdit{Path: "README.md", Diff: "+fees\n", Own: true}, false},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLedger(t)
			origin := memory.RunOrigin{Session: "s1", EditsSince: func(int64) ([]memory.FileEdit, error) { return []memory.FileEdit{c.edit}, nil }}
			var list memory.Watchlist
			for _, run := range []memory.Run{runOn("before", redFee), runOn("after", greenRun)} {
				l.check(l.Keep(t.Context(), &list, run, l.observe(run), origin))
			}
			again := l.observe(runOn("later", redFee))
			if note := memory.AboutFailures(&memory.Told{}, again, "s2", redFee); strings.Contains(note, "+round()") != c.candidate {
				t.Errorf("another session was told %q", note)
			}
			if note := memory.AboutFailures(&memory.Told{}, again, "s1", redFee); note != "" {
				t.Errorf("its own session was told %q", note)
			}
		})
	}
}
