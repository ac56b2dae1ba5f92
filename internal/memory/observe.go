package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/local"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
	"annals/internal/testrun"
	"annals/internal/text"
)

const lastRunTable = "last failed run"

// Run is a command that has finished.
type Run struct {
	Command string
	Content worktree.Content // as it was when the command started
	Failed  bool             // by its exit code; output may show failures all the same
	// Uncounted asks only to recall, and to write nothing.
	Uncounted bool
	// Unproven says that it may have failed unseen, as behind a pipe.
	Unproven bool
	Report   testrun.Report
	// ByGate says that finish ran it.
	ByGate bool
}

// Observed is what a run showed.
type Observed struct {
	Failures []Sighted
	// Flaked holds the records of failures that have now passed on the content that they failed on.
	Flaked []item.Item
}

// Sighted is a failure in a run.
type Sighted struct {
	Recalled
	// Counted says that this run added an occurrence to the failure's record.
	Counted bool
	// Flaky says that it has been seen to come and go on the same content, recorded or not.
	Flaky bool

	incident string // the key that its occurrence has, or would have
	ongoing  bool   // an earlier run counted that incident
}

// Observe recalls a run's failures, counts those that are recorded and have
// come back, and notices flakes. It writes to the local store alone.
func (m Memory) Observe(ctx context.Context, run Run) (o Observed, err error) {
	run.Command = m.commandLine(run.Command)
	if run.Uncounted || m.store.Project.Mode == project.ReadOnly {
		recalled, err := m.recall(ctx, run.Report.Failures)
		for _, r := range recalled {
			o.Failures = append(o.Failures, Sighted{Recalled: r})
		}
		return o, err
	}
	t := m.newTracker()
	t.content = run.Content
	err = m.store.Locked(ctx, func() error {
		if err := t.load(ctx); err != nil {
			return err
		}
		o.Flaked, err = m.noteFlakes(ctx, t.passed(run))
		if err != nil {
			return err
		}
		o.Failures, err = m.noteFailures(ctx, t, run)
		if err != nil {
			return err
		}
		// A run that failed in silence replaces the last one too, or its fix would be tied to that one's failure.
		if failures := run.Report.Failures; len(failures) > 0 || run.Failed {
			if err := m.lastRuns().Put(ctx, m.store.Checkout, failures[:min(len(failures), maxSignatures)]); err != nil {
				return err
			}
		}
		return errors.Join(m.keepOutcome(ctx, run), t.save(ctx))
	})
	return o, err
}

func (m Memory) commandLine(command string) string {
	return text.Line(m.store.Redactor().Text(command), 200)
}

// runOccurrence is the occurrence of an incident that a command showed.
func (m Memory) runOccurrence(command, incident, excerpt string) failure.Occurrence {
	o := m.occurrence(failure.SourceRun, fmt.Sprintf("%s (%.6s)", command, incident))
	o.Key, o.Excerpt = incident, excerpt
	return o
}

func (m Memory) noteFlakes(ctx context.Context, fingerprints []string) ([]item.Item, error) {
	var items []item.Item
	for _, fingerprint := range fingerprints {
		ids, err := m.store.Index.Top(ctx, failure.WithFingerprint(fingerprint), 1)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			it, err := m.item(ctx, id)
			if err != nil {
				return nil, err
			}
			if !failure.FactsOf(it).Flaky {
				if err := m.store.Note(ctx, flaked(id)); err != nil {
					return nil, err
				}
				items = append(items, it)
			}
		}
	}
	return items, nil
}

func (m Memory) noteFailures(ctx context.Context, t *tracker, run Run) ([]Sighted, error) {
	recalled, err := m.recall(ctx, run.Report.Failures)
	if err != nil {
		return nil, err
	}
	sighted := make([]Sighted, len(recalled))
	for i, r := range recalled {
		s := t.failed(r.Failure, run.Command)
		sighted[i] = Sighted{Recalled: r, Flaky: s.Flaky, incident: s.Key, ongoing: s.Counted}
	}
	drafts, counted, err := m.countSightings(ctx, t, run, sighted)
	if err != nil {
		return nil, err
	}
	if len(drafts) > 0 {
		if err := m.store.Note(ctx, drafts...); err != nil {
			return nil, err
		}
	}
	for i, s := range sighted {
		it, recorded := s.Exact()
		if !recorded {
			continue
		}
		it, err = m.item(ctx, it.ID) // with its new occurrence
		if err != nil {
			return nil, err
		}
		sighted[i].Known[0].Item = it
		sighted[i].Counted = counted[it.ID]
		sighted[i].Flaky = failure.FactsOf(it).Flaky
	}
	return sighted, nil
}

// countSightings returns the events that count a run's failures, and the records that gain an
// occurrence by them. One record may answer to several of the failures. It gains one
// occurrence, and none if any of them is part of an incident that is counted already.
func (m Memory) countSightings(ctx context.Context, t *tracker, run Run, sighted []Sighted) (drafts []store.Draft, counted map[event.ItemID]bool, err error) {
	incidents := map[event.ItemID]string{}
	for _, s := range sighted {
		if it, recorded := s.Exact(); recorded && s.ongoing {
			incidents[it.ID] = s.incident
		}
	}
	counted = map[event.ItemID]bool{}
	for _, s := range sighted {
		o := m.runOccurrence(run.Command, s.incident, s.Excerpt)
		if run.ByGate {
			o.Source = failure.SourceFinish
		}
		if c := s.Candidate; c != nil && candidate.FactsOf(*c).IsNews(s.Fingerprint, o.Key) {
			drafts = append(drafts, store.Draft{Item: c.ID, Op: candidate.OpSeen, Key: o.Key, Body: o})
		}
		it, recorded := s.Exact()
		if !recorded {
			continue
		}
		if incidents[it.ID] == "" {
			incidents[it.ID] = t.ongoing(it.ID)
		}
		if incidents[it.ID] == "" {
			o.Key, err = m.runIncident(ctx, it, o)
			if err != nil {
				return nil, nil, err
			}
			drafts = append(drafts, store.Draft{Item: it.ID, Op: failure.OpSeen, Key: s.incident, Body: o})
			incidents[it.ID] = o.Key
			counted[it.ID] = o.Key == s.incident
		}
		t.count(s.Fingerprint, it.ID, incidents[it.ID])
		if s.Flaky && !failure.FactsOf(it).Flaky {
			drafts = append(drafts, flaked(it.ID))
		}
	}
	return drafts, counted, nil
}

// clears reports whether the run shows that a streak's failure is gone. That it
// is absent is not enough: the run may have left its test out, or never got to it.
func (run Run) clears(s streak) bool {
	r := run.Report
	if slices.ContainsFunc(r.Failures, func(f testrun.Failure) bool {
		return f.Operation == s.Test && testrun.MayBeSameModule(f.Module, s.Module)
	}) {
		return false
	}
	for _, test := range r.Tests {
		if s.isOf(test) {
			return test.Result == testrun.Passed
		}
	}
	clean := !run.Failed && !run.Unproven && len(r.Failures) == 0 && r.Failed == 0
	if testrun.IsTestName(s.Test) && r.LeavesOut(s.Tool, s.Module) {
		return false
	}
	switch {
	case run.Command == s.Command:
		return clean || slices.Contains(r.PassedModules, s.Module)
	case testrun.Selects(run.Command):
		return false
	case s.State == fixClaimed && clean:
		return s.Tool == "" || len(r.Tools) == 0 || slices.Contains(r.Tools, s.Tool)
	}
	return slices.Contains(r.PassedModules, s.Module)
}

// isOf reports whether the streak is that of a test. Where its module is not known, the tool must do.
func (s streak) isOf(test testrun.Test) bool {
	if test.Name != s.Test {
		return false
	}
	sameToolOnly := s.Module == "" && test.Tool == s.Tool
	return test.Module == s.Module || sameToolOnly
}

func (m Memory) lastRuns() local.Table[[]testrun.Failure] {
	return local.NewTable[[]testrun.Failure](m.store.Local, lastRunTable)
}

// LastFailures returns the failures of this checkout's latest failed run.
func (m Memory) LastFailures(ctx context.Context) ([]testrun.Failure, error) {
	failures, found, err := m.lastRuns().Get(ctx, m.store.Checkout)
	switch {
	case err != nil:
	case !found:
		err = problem.NotFound("no_failed_run", "no run has failed in this checkout").
			WithHint("run the command with `annals run -- COMMAND`, or give its output with --output FILE")
	case len(failures) == 0:
		err = problem.Invalid("no_failure_in_output", "the last failed run printed nothing to recognise it by").
			WithHint("leave out --last-run, and it is recognised by its symptom")
	}
	return failures, err
}
