package detect

import (
	"slices"
	"strings"

	"annals/internal/provenance/session"
	"annals/internal/testrun"
)

// Run is a command line that ran to its end, and what its output shows.
type Run struct {
	Commands   []Command
	Output     string
	Failed     bool
	Complaints []Complaint
	// Report is read only where the line may have failed.
	Report testrun.Report
	parsed bool
}

// RunOf reads a step. It reports false for one that is no command, or that was declined, cancelled or cut short.
// A caller that has parsed the output already gives the report.
func RunOf(step session.Step, report *testrun.Report) (Run, bool) {
	if step.Command == "" || step.Unfinished || neverRan(step) {
		return Run{}, false
	}
	r := Run{Commands: Commands(step.Command, step.Dir), Output: step.Output, Failed: step.Failed}
	// Annals' own answers quote errors that happened elsewhere.
	if len(r.Commands) == 0 || slices.ContainsFunc(r.Commands, func(c Command) bool { return c.Words[0] == "annals" }) {
		return Run{}, false
	}
	mayHaveFailed := r.Failed || slices.ContainsFunc(r.Commands, func(c Command) bool { return c.hidden })
	// Some agents give no exit code at all.
	testsFailed := step.Passed != nil && !*step.Passed
	if !mayHaveFailed && !testsFailed {
		return r, true
	}
	if report == nil {
		report = new(r.FullReport())
	}
	r.Report, r.parsed = *report, true
	testsPassed := r.Report.Passed+len(r.Report.PassedModules) > 0 && r.Report.Failed == 0 && !slices.ContainsFunc(r.Report.Failures, failedToLoad)
	if r.Failed || !testsPassed { // passing tests print errors on purpose
		r.Complaints = complaintsIn(r)
	}
	return r, true
}

// failedToLoad reports whether a failure is of a file that was not built or loaded, whose tests a runner does not count as failed.
func failedToLoad(f testrun.Failure) bool { return f.Kind == testrun.KindBuild }

// FullReport returns the report, also for a line that passed.
func (r Run) FullReport() testrun.Report {
	if r.parsed {
		return r.Report
	}
	return testrun.Parse(r.Output, testrun.Options{}, false)
}

// PassedLint reports whether a linter or a type checker ran and had nothing to say.
func (r Run) PassedLint() bool {
	return slices.ContainsFunc(r.Commands, func(c Command) bool { return r.passed(c) && purposeOf(c) == Lints })
}

// neverRan reports whether a failure is the doing of the user, the agent or a hook, and not of the command.
func neverRan(step session.Step) bool {
	const declined = "the user doesn't|the user did not|user rejected|user declined|user denied|rejected by|requires approval|" +
		"permission to use|permission request|requested permissions|was blocked|blocked by|cancelled|canceled|interrupted|aborted|" +
		"tool call errored|tool_use_error|pretooluse|hook|annals"
	if step.Exit != nil {
		return slices.Contains([]int{-1, 124, 130, 137, 143}, *step.Exit) // a time-out or a signal
	}
	return step.Failed && mentions(strings.ToLower(step.Output[:min(len(step.Output), 300)]), declined)
}

func (r Run) isClean() bool {
	return !r.Failed && len(r.Complaints) == 0 && len(r.Report.Failures) == 0 && r.Report.Failed == 0
}

// passed reports whether the run shows that c, one of its commands, succeeded.
func (r Run) passed(c Command) bool {
	if !r.isClean() {
		return false
	}
	testsPassed := r.Report.Passed+len(r.Report.PassedModules) > 0
	return !c.hidden || !c.filtered || (testsPassed && purposeOf(c) == Tests)
}

// gotPast reports whether c succeeded, or at least got past a complaint to its real work: tests ran, or a linter reported.
func (r Run) gotPast(c Command, complaint string) bool {
	if r.passed(c) {
		return true
	}
	if c.ReadOnly || slices.ContainsFunc(r.Complaints, func(other Complaint) bool { return other.Text == complaint }) {
		return false
	}
	if c.filtered && len(r.Complaints) > 0 {
		return false
	}
	linted := slices.ContainsFunc(r.Report.Failures, func(f testrun.Failure) bool { return f.Rule != "" })
	isLast := slices.Equal(c.Words, mainOf(r.Commands).Words)
	return isLast && (r.Report.Passed > 0 || linted)
}

// mainOf returns a line's last command that does any work.
func mainOf(commands []Command) Command {
	for _, c := range slices.Backward(commands) {
		if !c.ReadOnly {
			return c
		}
	}
	return commands[0]
}
