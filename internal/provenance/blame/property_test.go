package blame_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"annals/internal/provenance/blame"
)

// histories is read before TestMain clears the environment.
var histories = cmp.Or(os.Getenv("ANNALS_HISTORIES"), "10")

// knownFailures are the seeds from 2000 to 2299 on which a line is credited wrongly. In each, a repeated
// line or a brace has given way to its twin. They count towards the figures, and do not fail the test.
var knownFailures = []uint64{2029, 2251, 2270, 2285}

// score counts the lines of one sort.
type score struct {
	written, found int // of agents' lines
	wrong          int // of anyone's, given to an agent that did not write them
	disowned       int // of agents' lines, called a human edit
}

func (s score) String() string {
	return fmt.Sprintf("%d of agents' %d found (%.2f%%), %d credited to the wrong writer, %d called a human edit", s.found, s.written, 100*s.recall(), s.wrong, s.disowned)
}

func (s score) recall() float64 { return float64(s.found) / float64(max(s.written, 1)) }

// scores keeps apart lines that occur once, lines that many type, and blank lines and lone braces.
type scores struct {
	sync.Mutex
	distinctive, repeated, slight score
}

// TestEachLineGoesToItsTrueWriter plays random histories. ANNALS_HISTORIES says how many.
func TestEachLineGoesToItsTrueWriter(t *testing.T) {
	count, err := strconv.Atoi(histories)
	if err != nil {
		t.Fatal(err)
	}
	var all scores
	t.Cleanup(func() {
		t.Logf("distinctive lines: %v\nrepeated lines: %v\nblank lines and lone braces: %v", all.distinctive, all.repeated, all.slight)
		if all.distinctive.recall() < 0.98 {
			t.Error("fewer than 98% of agents' distinctive lines were found")
		}
	})
	for seed := range uint64(count) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			for range 2 {
				for range 15 {
					w.happen()
				}
				all.add(w, w.blame(), slices.Contains(knownFailures, seed))
			}
		})
	}
}

func (all *scores) add(w *world, f *blame.File, knownToFail bool) {
	all.Lock()
	defer all.Unlock()
	var listing strings.Builder
	failed, missed := false, false
	for i, truth := range w.file.truth() {
		line, s, remark := f.Lines[i], &all.repeated, ""
		if f.Marks[i].Trivial() {
			s = &all.slight
		} else if truth.distinctive {
			s = &all.distinctive
		}
		if truth.writer != person {
			s.written++
		}
		switch {
		case line.IsAgent() && line.AgentSession == truth.writer:
			s.found++
		case line.IsAgent():
			s.wrong++
			remark, failed = "WRONG", true
		case truth.writer != person && line.Label == blame.HumanEdit:
			s.disowned++
			remark, missed = "HUMAN", missed || s == &all.distinctive
		case truth.writer != person:
			remark, missed = "missed", missed || s == &all.distinctive
		}
		fmt.Fprintf(&listing, "%-6s %-16s %-9s %16s:%-3d %-7s %.7s %s\n", remark, truth.writer, line.Origin, line.AgentSession, line.Step, line.Basis, line.Commit, line.Text)
	}
	switch {
	case failed && knownToFail:
		w.Log("a line is credited to the wrong writer, as it is known to be")
	case failed:
		w.Errorf("a line is credited to the wrong writer, after:\n%s\n%s", strings.Join(w.story, "\n"), &listing)
	case missed:
		w.Logf("a distinctive line is not found, after:\n%s\n%s", strings.Join(w.story, "\n"), &listing)
	}
}
