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

// A Vigil watches one session's unrecorded failures until they pass, and keeps
// the edits in between as a candidate. The caller stores it between runs.
type Vigil struct {
	Reds []Red `json:"reds,omitempty"`
}

// Red is a failure that a session has seen and not yet seen pass.
type Red struct {
	Failure  testrun.Failure `json:"failure"`
	Command  string          `json:"command"`
	Content  string          `json:"content"`
	Incident string          `json:"incident"`
	Moment   int64           `json:"moment"`
}

// FileEdit is the net change to one file.
type FileEdit struct {
	Path, Diff string
	Own        bool // the session made it
}

// Witness is the session in which a command ran.
type Witness struct {
	Session string
	// Moment is where the session stood at the run, and EditsSince gives what has changed since such a moment.
	Moment     int64
	EditsSince func(moment int64) ([]FileEdit, error)
	// Touched holds the files that the session had changed before.
	Touched []string
	// Tests says that the command is one that runs tests.
	Tests bool
}

// Keep takes in a run that has been observed.
func (m Memory) Keep(ctx context.Context, v *Vigil, run Run, observed Observed, w Witness) error {
	run.Command = m.commandLine(run.Command)
	cleared := map[int64][]Red{} // those that went red together are mended together
	v.Reds = slices.DeleteFunc(v.Reds, func(red Red) bool {
		s := newStreak(red.Failure)
		s.State, s.Command = streakRed, red.Command
		gone := run.clears(s)
		if gone && red.Content != run.Content.All { // on the same content it is a flake
			cleared[red.Moment] = append(cleared[red.Moment], red)
		}
		return gone
	})
	for _, s := range observed.Failures {
		if _, recorded := s.Exact(); !recorded && !s.Flaky && len(v.Reds) < maxReds && w.worthWatching(s.Failure) && !v.watches(s.Failure, w) {
			v.Reds = append(v.Reds, Red{s.Failure, run.Command, run.Content.All, s.incident, w.Moment})
		}
	}
	for _, moment := range slices.Sorted(maps.Keys(cleared)) {
		edits, err := w.EditsSince(moment)
		if err != nil {
			return err
		}
		if edits = slices.DeleteFunc(edits, func(e FileEdit) bool { return code.IsProse(e.Path) }); !isFix(edits) {
			continue
		}
		if err := m.store.Locked(ctx, func() error { return m.propose(ctx, cleared[moment], edits, run, w.Session) }); err != nil {
			return err
		}
	}
	return nil
}

// watches reports whether f is being watched, or is only what an attempt made of a test that is.
func (v *Vigil) watches(f testrun.Failure, w Witness) bool {
	return slices.ContainsFunc(v.Reds, func(red Red) bool {
		sameSite := red.Failure.Module == f.Module && red.Failure.Operation == f.Operation
		return sameSite && (red.Moment != w.Moment || failure.SignatureOf(red.Failure) == failure.SignatureOf(f))
	})
}

// worthWatching leaves out a compile or lint error in a session that has been
// editing code, which is its own slip, and the failure of a command that is no check of the project's.
func (w Witness) worthWatching(f testrun.Failure) bool {
	slip := f.Kind == testrun.KindBuild || f.Kind == testrun.KindLint ||
		strings.HasPrefix(f.Class, "SyntaxError") || strings.HasPrefix(f.Class, "IndentationError")
	if slip {
		return !slices.ContainsFunc(w.Touched, func(path string) bool { return !code.IsProse(path) })
	}
	return f.Kind == testrun.KindTest || w.Tests || f.Module != ""
}

// isFix reports whether edits can be what mended a failure: they are all the session's own, and not all to tests.
func isFix(edits []FileEdit) bool {
	return len(edits) <= maxFixFiles && !slices.ContainsFunc(edits, func(e FileEdit) bool { return !e.Own }) &&
		slices.ContainsFunc(edits, func(e FileEdit) bool { return !code.IsTest(e.Path) })
}
