package activity

import (
	"cmp"
	"slices"
	"strings"

	"annals/internal/agent/shell"
	"annals/internal/gate/check"
	"annals/internal/testrun"
	"annals/internal/text"
)

// run is a step that checked the project, or may have.
type run struct {
	check.Command
	Step
	// end is the place of the last step of its call. The edits up to there came before the check, or from it.
	end int
}

// runs returns the steps that may have checked the project, in order.
func (s Session) runs() (runs []run) {
	seesSubagents := slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Subagent && step.Kind != Message })
	commands := map[string]check.Command{} // most are run again and again
	for i, step := range s.Steps {
		r := run{Step: step, end: i}
		switch step.Kind {
		case Command:
			if _, known := commands[step.Text]; !known {
				commands[step.Text] = check.Read(step.Text)
			}
			r.Command = commands[step.Text].In(step.Dir)
			if step.Dir == Outside { // it may have been a copy of the project
				r.Kinds, r.MayCheck = 0, r.Kinds|r.MayCheck
			}
			r.MayCheck |= shownChecks(step, r.Kinds)
		case Tool:
			r.MayCheck = mayCheck(step.Text, seesSubagents)
		}
		for step.Call != "" && r.end+1 < len(s.Steps) && s.Steps[r.end+1].Call == step.Call {
			r.end++
		}
		if r.Kinds|r.MayCheck != 0 {
			runs = append(runs, r)
		}
	}
	return runs
}

// shownChecks returns what a command's output suggests that it ran, whatever its name: a commit's own hooks may run anything.
func shownChecks(step Step, known check.Kind) check.Kind {
	shows := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(step.Output, mark) })
	}
	if known != 0 {
		if shows("lint", "ruff", "biome", "clippy") {
			return check.Lint
		}
		return 0
	}
	hasSummary := shows("Passed", " passed", " pass\n", " passing", "PASS", "ok  \t", "\nOK", "SUCCE", " 0 fail", "\n0 fail", "tests run")
	if !hasSummary && !shows("husky", "lefthook", "lint-staged") {
		return 0
	}
	// A search or a diff shows such words too, and of what is only read, just a log tells of a run.
	readsLog := slices.ContainsFunc([]string{".log", ".out", "/tmp/"}, func(mark string) bool { return strings.Contains(step.Text, mark) })
	if !readsLog && shell.Analyze(step.Text).ReadOnly {
		return 0
	}
	return check.Any
}

// mayCheck says what a tool may have checked out of the hooks' sight, by its name.
func mayCheck(tool string, seesSubagents bool) check.Kind {
	name := strings.ToLower(tool)
	holds := func(words string) bool {
		return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(name, word) })
	}
	switch {
	case holds("exec run test shell bash terminal output stdin finish evidence build check"):
		return check.Any
	case holds("lint diagnostic problems lsp"):
		return check.Lint | check.Build
	case name == "task", holds("agent"):
		if !seesSubagents {
			return check.Any
		}
	}
	return 0
}

// concerns reports whether the run may speak for a kind of check. Tests and linters compile what they check, and a type checker is a linter to some.
func (r run) concerns(kind check.Kind) bool {
	if kind == check.Build {
		return true
	}
	return (r.Kinds | r.MayCheck).Has(kind)
}

// foundNoTests reports whether the run was of tests alone, and ended well only because it selected none.
func (r run) foundNoTests() bool {
	if r.Kinds != check.Tests || r.DoesMore || r.Failed {
		return false
	}
	report := testrun.Parse(r.Output, testrun.Options{}, false)
	return report.NoTests && len(report.Failures) == 0
}

// verdict is how a run ended for one kind of check.
type verdict struct {
	failed bool
	// failures holds those that its output shows, and summary says what failed in a line.
	failures []testrun.Failure
	summary  string
	passes   int
}

// keyed returns the failures, or one that stands for the summary where the output names none.
func (v verdict) keyed() (failures []check.Failure) {
	for _, f := range v.failures {
		failures = append(failures, check.FailureOf(f))
	}
	if v.failed && failures == nil {
		return []check.Failure{{Key: testrun.Normalize(v.summary)}}
	}
	return failures
}

// verdict reads the run's result. It has failed only if that kind of check surely did.
func (r run) verdict(kind check.Kind) verdict {
	if r.Kind != Command || r.Dir == Outside {
		return verdict{}
	}
	masked := shell.Analyze(r.Text).Masked
	exitFailed := r.Failed && r.Exit != nil && !wasKilled(*r.Exit)
	surelyFailed := exitFailed && !masked
	report := testrun.Parse(r.Output, testrun.Options{}, surelyFailed)
	v := verdict{passes: report.Passed + len(report.PassedModules)}
	// The exit code and the last lines speak for a check only if the line runs nothing else that could fail.
	onlyThatKind := r.Kinds == kind || kind == check.Any
	alone := onlyThatKind && r.Kinds != 0 && !r.DoesMore
	// Behind a pipe the exit code is lost, so a runner's count or a linter's findings stand for it.
	outputTells := report.Failed > 0 || r.Kinds == check.Lint
	failedBehindPipe := masked && outputTells
	for _, f := range check.Failures(report, r.Failed || failedBehindPipe) {
		if r.failureCounts(f, kind, alone && surelyFailed) {
			v.failures = append(v.failures, f)
		}
	}
	summary := ""
	if alone && masked {
		summary = check.FailingSummary(r.Output)
	}
	switch {
	case len(v.failures) > 0:
		f := v.failures[0]
		v.summary = strings.TrimPrefix(f.Operation+": "+f.Class, ": ")
	case kind.Has(check.Tests) && report.Failed > 0:
		v.summary = text.Plural(report.Failed, "test") + " failed"
	case summary != "":
		v.summary = summary
	case alone && surelyFailed:
		v.summary = cmp.Or(check.FailingSummary(r.Output), "it exited with an error")
	}
	v.failed = v.summary != ""
	return v
}

// failureCounts reports whether a failure in the run's output is one of a kind of check.
func (r run) failureCounts(f testrun.Failure, kind check.Kind, failedAlone bool) bool {
	switch f.Kind {
	case testrun.KindTest:
		return kind.Has(check.Tests)
	case testrun.KindLint:
		return kind.Has(check.Lint) && r.Kinds.Has(check.Lint)
	case testrun.KindBuild:
		stoppedThatKind := kind == check.Build || kind == check.Any || r.Kinds == kind
		return r.Kinds.Has(kind) && stoppedThatKind
	}
	return failedAlone
}

// wasKilled reports whether an exit code is that of a time limit or a signal, which says nothing of the project.
func wasKilled(code int) bool {
	const timedOut, signalBase = 124, 128 // as timeout and the shell give them
	return code == timedOut || code > signalBase
}

// changedSince returns the files that the session has changed since a run, of those that matter.
// An edit that was undone, one to comments alone and one by a formatter or a check are no change.
func (s Session) changedSince(r run, runs []run, matters func(path string) bool) (paths []string) {
	byTools := map[string]bool{}
	for _, other := range runs {
		formatsOrChecks := other.Formats || other.Kinds != 0
		byTools[other.Call] = other.Call != "" && formatsOrChecks
	}
	type span struct {
		before, after string
		edits         []Step
	}
	spans := map[string]*span{}
	var order []string
	for _, step := range s.Steps[r.end+1:] {
		if step.Kind != Edit || !matters(step.Path) {
			continue
		}
		if spans[step.Path] == nil {
			spans[step.Path] = &span{before: step.Before}
			order = append(order, step.Path)
		}
		spans[step.Path].after = step.After
		if !step.Foreign && !byTools[step.Call] {
			spans[step.Path].edits = append(spans[step.Path].edits, step)
		}
	}
	for _, path := range order {
		edits := spans[path].edits
		changesCode := func(e Step) bool { return !s.sameCode(path, e.Before, e.After) }
		if len(edits) > 0 && changesCode(Step{Before: spans[path].before, After: spans[path].after}) && slices.ContainsFunc(edits, changesCode) {
			paths = append(paths, path)
		}
	}
	return paths
}
