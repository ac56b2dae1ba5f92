package memory

import (
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/memory/failure"
	"annals/internal/testrun"
)

const (
	maxReds = 50
	// maxFixFiles is how many files may change between red and green for the change still to point at a fix.
	maxFixFiles = 20
)

// A Watchlist holds one session's unrecorded failures until they pass, and keeps
// the edits in between as a candidate. The caller stores it between runs.
type Watchlist struct {
	Reds []Red `json:"reds,omitempty"`
}

// Red is a failure that a session has seen and not yet seen pass.
type Red struct {
	Failure  testrun.Failure `json:"failure"`
	Command  string          `json:"command"`
	Content  string          `json:"content"`
	Incident string          `json:"incident"`
	Moment   int64           `json:"moment"`
	// Silenced says that it passed with only tests changed. It may yet be mended, once they are put back.
	Silenced bool `json:"silenced,omitempty"`
}

func (red Red) sameSite(f testrun.Failure) bool {
	return red.Failure.Operation == f.Operation && testrun.MayBeSameModule(red.Failure.Module, f.Module)
}

// FileEdit is the net change to one file.
type FileEdit struct {
	Path, Diff string
	Own        bool // the session made it
}

// RunOrigin is the session in which a command ran.
type RunOrigin struct {
	Session string
	// Moment is where the session stood at the run, and EditsSince gives what has changed since such a moment.
	Moment     int64
	EditsSince func(moment int64) ([]FileEdit, error)
	// Touched holds the files that the session had changed before.
	Touched []string
	// Tests says that the command is one that runs tests.
	Tests bool
}

// Keep updates a session's watchlist after a run. It adds the failures that have no record, and
// drops those that passed. If the session's edits made them pass, those become a candidate.
func (m Memory) Keep(ctx context.Context, list *Watchlist, run Run, observed Observed, origin RunOrigin) error {
	run.Command = m.commandLine(run.Command)
	passed := list.dropPassed(run)
	list.add(run, observed, origin)
	for _, moment := range slices.Sorted(maps.Keys(passed)) {
		reds := passed[moment]
		edits, err := origin.EditsSince(moment)
		if err != nil {
			return err
		}
		edits = slices.DeleteFunc(edits, func(e FileEdit) bool { return code.IsProse(e.Path) })
		switch {
		case silences(edits, reds[0].Silenced):
			for _, red := range reds {
				red.Silenced = true
				list.Reds = append(list.Reds, red)
			}
		case isFix(edits):
			err := m.store.Locked(ctx, func() error { return m.propose(ctx, reds, edits, run, origin.Session) })
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// dropPassed removes the failures that a run shows to be gone. It returns those that passed
// on other content, by the moment at which they failed: what broke together is fixed together.
func (list *Watchlist) dropPassed(run Run) map[int64][]Red {
	passed := map[int64][]Red{}
	var kept []Red
	for _, red := range list.Reds {
		s := newStreak(red.Failure)
		s.State, s.Command = streakRed, red.Command
		failsAgain := red.Silenced && slices.ContainsFunc(run.Report.Failures, red.sameSite)
		gone := run.clears(s)
		if gone && red.Content != run.Content.All { // on the same content it is a flake
			passed[red.Moment] = append(passed[red.Moment], red)
		}
		if !gone && !failsAgain {
			kept = append(kept, red)
		}
	}
	list.Reds = kept
	return passed
}

// add starts to watch the failures of a run that have no record.
func (list *Watchlist) add(run Run, observed Observed, origin RunOrigin) {
	for _, s := range observed.Failures {
		_, recorded := s.Exact()
		if recorded || s.Flaky || s.Vague || len(list.Reds) >= maxReds {
			continue
		}
		list.complete(s.Failure, run)
		if origin.worthWatching(s.Failure) && !list.watches(s.Failure, origin) {
			list.Reds = append(list.Reds, Red{Failure: s.Failure, Command: run.Command, Content: run.Content.All, Incident: s.incident, Moment: origin.Moment})
		}
	}
}

// complete replaces a watched failure that was seen in cut output, once it is seen whole on the same content.
func (list *Watchlist) complete(f testrun.Failure, run Run) {
	for i, red := range list.Reds {
		cut := red.Failure
		lackedModule := cut.Module == "" && f.Module != ""
		showsMore := lackedModule || cut.Class == testrun.NoMessage || strings.HasSuffix(cut.Class, "...")
		if showsMore && f.Class != testrun.NoMessage && red.sameSite(f) && red.Content == run.Content.All {
			list.Reds[i].Failure = f
		}
	}
}

// watches reports whether f is being watched, or is only what an attempt made of a test that is.
func (list *Watchlist) watches(f testrun.Failure, origin RunOrigin) bool {
	return slices.ContainsFunc(list.Reds, func(red Red) bool {
		if !red.sameSite(f) {
			return false
		}
		return red.Moment != origin.Moment || failure.SignatureOf(red.Failure) == failure.SignatureOf(f)
	})
}

// worthWatching leaves out a compile or lint error in a session that has been
// editing code, which is its own slip, and the failure of a command that is no check of the project's.
func (origin RunOrigin) worthWatching(f testrun.Failure) bool {
	slip := f.Kind == testrun.KindBuild || f.Kind == testrun.KindLint ||
		strings.HasPrefix(f.Class, "SyntaxError") || strings.HasPrefix(f.Class, "IndentationError")
	if slip {
		return !slices.ContainsFunc(origin.Touched, func(path string) bool { return !code.IsProse(path) })
	}
	return f.Kind == testrun.KindTest || origin.Tests || f.Module != ""
}

// silences reports whether a pass may be owed to changed tests: only they changed, or they
// were the only change at an earlier pass and have not been put back.
func silences(edits []FileEdit, silencedBefore bool) bool {
	if !slices.ContainsFunc(edits, FileEdit.isTest) {
		return false
	}
	return silencedBefore || !changesCode(edits)
}

// isFix reports whether edits can be what fixed a failure: they are few, all the session's own, and not all to tests.
func isFix(edits []FileEdit) bool {
	byOthers := slices.ContainsFunc(edits, func(e FileEdit) bool { return !e.Own })
	return len(edits) <= maxFixFiles && !byOthers && changesCode(edits)
}

func (e FileEdit) isTest() bool { return code.IsTest(e.Path) }

func changesCode(edits []FileEdit) bool {
	return slices.ContainsFunc(edits, func(e FileEdit) bool { return !e.isTest() })
}
