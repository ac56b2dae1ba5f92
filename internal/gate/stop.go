package gate

import (
	"context"
	"slices"
	"time"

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
}

// Stop forecasts, at the end of an agent's turn, what finish would refuse. It
// returns the failing verdicts, and whether they are to block or only to warn.
// It answers once for each distinct content, so an agent is never held in a loop
// and can still ask its user a question. A stop never finishes a task.
func (g *Gate) Stop(ctx context.Context, failed *LastTest) (failing []Verdict, mode string, err error) {
	if active, err := g.Active(ctx); err != nil || active == "" {
		return nil, StopOff, err
	}
	in, err := g.newInspection(ctx, Claim{Outcome: task.Completed, Forecast: true})
	if err != nil {
		return nil, StopOff, err
	}
	// The stronger of the start's setting and today's holds, so that an agent cannot turn it off.
	mode = stopModes()[max(slices.Index(stopModes(), in.then.Settings.Stop), slices.Index(stopModes(), in.now.Settings.Stop))]
	if mode == StopOff || slices.Contains(in.baseline.SentBack, in.content.All) {
		return nil, mode, nil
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
		b.SentBack = append(b.SentBack[max(len(b.SentBack)-kept, 0):], in.content.All)
		if err := g.baselines().Put(ctx, g.baselineKey(in.task.ID), b); err != nil {
			return err
		}
		record := in.record(j)
		record.Outcome = ""
		return g.Store.Note(ctx, store.Draft{Item: in.task.ID, Op: task.OpStopped, Body: record})
	})
}

// forecastTests stands in for verification, by the session's own last test run and the quick command.
func (in *inspection) forecastTests(ctx context.Context, failed *LastTest) (Verdict, error) {
	v := Verdict{Name: task.Verification, Result: task.Skipped}
	if in.waiver(task.Verification) != nil {
		return v, nil
	}
	switch {
	case failed == nil || in.verified(ctx):
	case failed.Content == in.content.All:
		v.fail("mend it, and run the tests again", "the last test run, `%s`, failed: %s", failed.Command, failed.Failure)
	default:
		v.fail("run the tests again", "the last test run, `%s`, failed, and files have changed since with no new run: %s", failed.Command, failed.Failure)
	}
	// Only what was set when the task was started here is run unasked.
	if quick := in.baseline.Quick; quick != "" {
		c, err := in.check(ctx, quick, min(in.timeLimit(), QuickLimit))
		if err != nil {
			return v, err
		}
		v.Findings = append(v.Findings, c.findings...)
	}
	if len(v.Findings) > 0 {
		v.Result = task.Fail
	}
	return v, nil
}

// verified reports whether every verify command has passed on this content. The hooks do not see such a run by `annals run`.
func (in *inspection) verified(ctx context.Context) bool {
	commands := in.verifyCommands()
	return len(commands) > 0 && !slices.ContainsFunc(commands, func(command string) bool {
		passed, _ := in.passedEarlier(ctx, command) // if it cannot be told, the session's run stands
		return !passed
	})
}
