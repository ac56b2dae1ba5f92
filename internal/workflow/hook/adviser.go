package hook

import (
	"context"
	"errors"
	"slices"
	"time"

	"annals/internal/agent"
	"annals/internal/gate"
)

// advisers lists all that a hook may say, refuse or see to. The order is their
// rank: what comes first is asked first, is told first, and is cut last.
func advisers() []adviser {
	return []adviser{
		catchUp(),
		learning(),
		forbiddenCommands(),
		learntCommands(),
		whereabouts(),
		checkRuns(),
		knownFailures(),
		learntFixes(),
		patternQuestion(),
		hardWonFix(),
		taskAttempts(),
		openingBrief(),
		promptMatches(),
		rejectedEdits(),
		undoneFixes(),
		fileRecords(),
		learntRules(),
		revertedCommits(),
		reworkedFiles(),
		greenedTests(),
		newFixCommits(),
		stopCheck(),
	}
}

// An adviser is one thing that a hook may say or refuse. One that gives no advice keeps something up to date for the others.
type adviser struct {
	name string
	// events are those that it listens to. With none it hears all.
	events []agent.EventKind
	// due reports whether advise is worth calling. It runs at nearly every step
	// of an agent's, so it is cheap and opens no store. It may update its notes.
	due func(context.Context, *moment) bool
	// advise may open the stores. The advice counts even beside an error.
	advise func(context.Context, *moment) ([]advice, error)

	// hearsRepeats says that it also hears an event that is delivered a second time, which is not recorded.
	hearsRepeats bool
	// slow says that advise runs last, for up to slowPatience. The session is unlocked
	// by then: there is no recorder, and changes to the notes are not kept.
	slow bool
}

const (
	// patience is how long a hook waits for its advisers. Steps are recorded first, and do not depend on them.
	patience = 1500 * time.Millisecond
	// slowPatience has room for the gate's quick command, and for its other checks in a very large repository.
	slowPatience = gate.QuickLimit + 15*time.Second
)

// dueAdvisers runs the cheap tests. They all run before any store is opened, which would spoil the stamp.
func (m *moment) dueAdvisers(ctx context.Context, all []adviser) (quick, slow []adviser) {
	for _, a := range all {
		listens := len(a.events) == 0 || slices.Contains(a.events, m.Kind)
		hears := a.hearsRepeats || !m.repeated
		if !listens || !hears || !a.due(ctx, m) {
			continue
		}
		if a.slow {
			slow = append(slow, a)
		} else {
			quick = append(quick, a)
		}
	}
	return quick, slow
}

// consult gathers the advisers' advice. One that fails does not silence the others.
func (m *moment) consult(ctx context.Context, due []adviser, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var faults []error
	for _, a := range due {
		given, err := a.advise(ctx, m)
		for _, one := range given {
			one.adviser = a.name
			m.advice = append(m.advice, one)
		}
		if err != nil && !slices.Contains(faults, err) { // a store that does not open fails them all alike
			faults = append(faults, err)
		}
	}
	return errors.Join(append(faults, m.closeWorkspace(ctx))...)
}
