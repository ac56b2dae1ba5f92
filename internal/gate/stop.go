package gate

import (
	"context"
	"slices"
	"time"

	"annals/internal/code"
	"annals/internal/gate/task"
	"annals/internal/store"
)

// QuickLimit is how long the quick command may take at a stop.
const QuickLimit = 60 * time.Second

// LastTest is a session's last test run, if it failed.
type LastTest struct {
	Command string `json:"command"`
	Content string `json:"content"`
	Failure string `json:"failure"` // the first, on one line
	// Keys holds those of all its failures, if all are known.
	Keys []string `json:"keys,omitempty"`
}

// Stop forecasts, at the end of an agent's turn, what finish would refuse. It
// returns the failing verdicts, and whether they are to block or only to warn.
// It answers once for each distinct content, so an agent is never held in a loop
// and can still ask its user a question. A stop never finishes a task.
// Changed holds the files that the turn changed, or is nil if they are too many to name.
func (g *Gate) Stop(ctx context.Context, changed []string, failed *LastTest) (failing []Verdict, mode string, err error) {
	if active, err := g.Active(ctx); err != nil || active == "" {
		return nil, StopOff, err
	}
	in, err := g.inspectTerms(ctx, Claim{Outcome: task.Completed, Forecast: true})
	if err != nil {
		return nil, StopOff, err
	}
	mode = strongerStop(in.then.Settings.Stop, in.now.Settings.Stop)
	if mode == StopOff {
		return nil, mode, nil
	}
	if failed == nil && in.isPlainlySound(ctx, changed) {
		return nil, mode, nil
	}
	if err := in.inspectWork(ctx); err != nil || slices.Contains(in.baseline.SentBack, in.tree.Exact) {
		return nil, mode, err
	}
	j, err := in.judge(ctx, cheapDoctrines())
	if err != nil {
		return nil, mode, err
	}
	tests, err := in.forecastTests(ctx, failed)
	if err != nil {
		return nil, mode, err
	}
	j.Doctrines = append([]Verdict{tests}, j.Doctrines...)
	failing = slices.DeleteFunc(slices.Clone(j.Doctrines), func(v Verdict) bool { return v.Result != task.Fail })
	if len(failing) == 0 {
		return nil, mode, nil
	}
	return failing, mode, g.Store.Locked(ctx, func() error {
		b, _, err := g.baselines().Get(ctx, g.baselineKey(in.task.ID))
		if err != nil {
			return err
		}
		const kept = 100
		b.SentBack = append(b.SentBack[max(len(b.SentBack)-kept, 0):], in.tree.Exact)
		if err := g.baselines().Put(ctx, g.baselineKey(in.task.ID), b); err != nil {
			return err
		}
		record := in.record(j)
		record.Outcome = ""
		return g.Store.Note(ctx, store.Draft{Item: in.task.ID, Op: task.OpStopped, Body: record})
	})
}

// isPlainlySound reports whether a turn that changed these files can have given finish no cause to refuse.
// Most turns are so, and then the stop is spared a look at the whole work tree.
func (in *inspection) isPlainlySound(ctx context.Context, changed []string) bool {
	doubtful := func(path string) bool { return !in.mayChange(path) || code.MayHoldTests(path) }
	if changed == nil || in.baseline.Quick != "" || slices.ContainsFunc(append(changedPaths(in.baseline.Earlier), changed...), doubtful) {
		return false
	}
	in.tree.Head = in.Store.Project.Commit(ctx)
	j, err := in.judge(ctx, []string{task.State, task.GateIntact})
	return err == nil && j.Accepted
}

// forecastTests stands in for verification, by the session's own last test run and the quick command.
func (in *inspection) forecastTests(ctx context.Context, failed *LastTest) (Verdict, error) {
	v := Verdict{Name: task.Verification, Result: task.Skipped}
	if in.waiver(task.Verification) != nil {
		return v, nil
	}
	switch {
	case failed == nil, in.onlyOld(*failed), in.verified():
	case failed.Content == in.tree.Content.All:
		v.fail("mend it, and run the tests again", "the last test run, `%s`, failed: %s", failed.Command, failed.Failure)
	default:
		v.fail("run the tests again", "the last test run, `%s`, failed, and files have changed since with no new run: %s", failed.Command, failed.Failure)
	}
	// Only what was set when the task was started here is run unasked.
	if quick := in.baseline.Quick; quick != "" {
		c, err := in.runCheck(ctx, quick, min(in.timeLimit(), QuickLimit))
		if err != nil {
			return v, err
		}
		v.Findings = append(v.Findings, slices.DeleteFunc(c.findings, func(f Finding) bool { return f.Old })...)
	}
	if len(v.Findings) > 0 {
		v.Result = task.Fail
	}
	return v, nil
}

// onlyOld reports whether all that failed in a run had failed on the baseline, and is not known to be what the task is about.
func (in *inspection) onlyOld(run LastTest) bool {
	isNew := func(key string) bool { return !in.isOld(key) }
	namedByTask := slices.ContainsFunc(in.past.Red, func(red redTest) bool { return slices.Contains(run.Keys, red.Key) && in.asksFor(red.Test) })
	return len(run.Keys) > 0 && !slices.ContainsFunc(run.Keys, isNew) && !namedByTask
}

// verified reports whether the last run of every verify command passed, and on this content.
func (in *inspection) verified() bool {
	commands := in.verifyCommands()
	return len(commands) > 0 && !slices.ContainsFunc(commands, func(command string) bool {
		last, _ := in.past.lastRun(in.commandName(command), in.Store.Now())
		return !last.Passed || last.Content != in.tree.Content.All
	})
}
