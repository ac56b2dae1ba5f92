package gate

import (
	"context"
	"slices"
	"time"

	"annals/internal/agent/shell"
	"annals/internal/gate/check"
	"annals/internal/gate/task"
	"annals/internal/store/local"
	"annals/internal/testrun"
	"annals/internal/text"
)

// How much a checkout's history keeps.
const (
	keptRuns     = 200
	keptFailures = 50 // of each run, and of the tests that are red
	maxCommand   = 200
)

// history is the latest runs of checks in a checkout, whoever made them: an agent under its hooks, `annals run` or the gate.
type history struct {
	Runs []pastRun `json:"runs"`
	// Red holds the tests that have failed, and have not been seen to pass since.
	Red []redTest `json:"red,omitempty"`
}

type pastRun struct {
	At      time.Time  `json:"at"`
	Command string     `json:"command"`
	Kinds   check.Kind `json:"kinds"`
	Branch  string     `json:"branch,omitempty"`
	Content string     `json:"content"`
	Passed  bool       `json:"passed,omitempty"`
	// Failures holds its failures' keys, and Mended the red tests that it showed to pass on other content.
	Failures []string `json:"failures,omitempty"`
	Mended   []string `json:"mended,omitempty"`
}

type redTest struct {
	check.Failure
	Command string `json:"command"`
	Content string `json:"content"`
}

func (g *Gate) histories() local.Table[history] {
	return local.NewTable[history](g.Store.Local, historyTable)
}

func (g *Gate) history(ctx context.Context) (history, error) {
	h, _, err := g.histories().Get(ctx, g.Store.Checkout)
	return h, err
}

// commandName is a command as the history holds it.
func (g *Gate) commandName(command string) string {
	return text.Line(g.Store.Redactor().Text(shell.Analyze(command).Core), maxCommand)
}

// NoteRun adds a run of a check to the checkout's history.
func (g *Gate) NoteRun(ctx context.Context, run Run) error {
	h, err := g.history(ctx)
	if err != nil {
		return err
	}
	command := check.Read(run.Command)
	past := pastRun{
		At: g.Store.Now(), Command: g.commandName(run.Command), Kinds: command.Kinds | command.MayCheck,
		Branch: g.Store.Branch, Content: run.Content.All, Passed: run.proves(),
	}
	if check.RanTests(run.Report) {
		past.Kinds |= check.Tests
	}
	failures := run.failures()
	h.markMended(&past, run)
	for _, f := range failures[:min(len(failures), keptFailures)] {
		failure := check.FailureOf(f)
		past.Failures = append(past.Failures, failure.Key)
		if failure.Test != "" {
			h.Red = slices.DeleteFunc(h.Red, func(red redTest) bool { return red.Module == f.Module && red.Test == failure.Test })
			h.Red = append(h.Red, redTest{failure, past.Command, past.Content})
		}
	}
	h.Runs = append(h.Runs[max(len(h.Runs)-keptRuns+1, 0):], past)
	h.Red = h.Red[max(len(h.Red)-keptFailures, 0):]
	return g.histories().Put(ctx, g.Store.Checkout, h)
}

// markMended moves the red tests that a run shows to pass into that run.
func (h *history) markMended(past *pastRun, run Run) {
	outcome, _ := run.Report.Outcome(past.Passed)
	outcome.Command = past.Command
	h.Red = slices.DeleteFunc(h.Red, func(red redTest) bool {
		coversIt := red.Command == past.Command
		if past.Passed && !coversIt {
			coversIt = check.RanTests(run.Report) && outcome.PassedAllOf(red.Module)
		}
		passed := past.Passed && coversIt
		for _, t := range run.Report.Tests {
			sameModule := t.Module == red.Module || t.Module == ""
			if t.Name == red.Test && sameModule {
				passed = t.Result == testrun.Passed
			}
		}
		if passed && red.Content != past.Content { // on the same content it is a flake
			past.Mended = append(past.Mended, red.Test)
		}
		return passed
	})
}

// checksSince sums up the runs on a branch since a time: each command with its last result, and the tests that went from red to green.
func (h history) checksSince(since time.Time, branch string) (commands []task.Ran, mended []string) {
	for _, run := range h.Runs {
		if run.At.Before(since) || run.Branch != branch {
			continue
		}
		commands = task.WithRun(commands, task.Ran{Command: run.Command, Passed: run.Passed})
		mended = union(mended, run.Mended)
	}
	return commands, mended
}

// lastRun returns the last run of a command before a time.
func (h history) lastRun(command string, before time.Time) (pastRun, bool) {
	for _, run := range slices.Backward(h.Runs) {
		if run.Command == command && !run.At.After(before) {
			return run, true
		}
	}
	return pastRun{}, false
}

// PassedSince reports whether the last check of a kind passed, and came after a time.
func (h history) PassedSince(kind check.Kind, since time.Time) bool {
	for _, run := range slices.Backward(h.Runs) {
		if run.Kinds.Has(kind) {
			return run.Passed && run.At.After(since)
		}
	}
	return false
}

// FailedBefore reports whether the last run of some command before a time had a failure.
func (h history) FailedBefore(f check.Failure, at time.Time) bool {
	return slices.ContainsFunc(h.Runs, func(run pastRun) bool {
		if !slices.Contains(run.Failures, f.Key) {
			return false
		}
		last, _ := h.lastRun(run.Command, at)
		return slices.Contains(last.Failures, f.Key)
	})
}
