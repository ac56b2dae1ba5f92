package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/agent/shell"
	"annals/internal/gate/check"
	"annals/internal/gate/task"
	"annals/internal/problem"
	"annals/internal/store/proc"
	"annals/internal/store/worktree"
	"annals/internal/testrun"
	"annals/internal/text"
)

const (
	// flakeRetries is how many more times a command is run when only known flakes failed.
	flakeRetries = 2

	// maxFailuresShown is how many failures of one command are named.
	maxFailuresShown = 10

	codeInterrupted = "interrupted"
)

// verification: the task's and the project's verify commands pass.
func (in *inspection) verification(ctx context.Context, v *Verdict) error {
	commands := in.verifyCommands()
	if len(commands) == 0 {
		return in.unverified(ctx, v)
	}
	var details []string
	in.onlyFlakes = true
	for _, command := range commands {
		c, err := in.runCheck(ctx, command, in.timeLimit())
		if err != nil {
			return err
		}
		if len(c.excusable) > 0 && in.acceptsOld() {
			in.old = union(in.old, c.excusable)
			c = checkResult{detail: fmt.Sprintf("`%s` has only old failures left", text.Line(command, 120))}
		}
		v.Findings = append(v.Findings, c.findings...)
		if len(c.findings) == 0 {
			details = append(details, c.detail)
			v.Detail = strings.Join(details, "; ")
		}
		if len(c.findings) > 0 && !c.onlyFlakes {
			in.onlyFlakes = false
		}
	}
	return nil
}

// unverified stands in for verification where there is nothing to run, by the runs that were seen.
func (in *inspection) unverified(ctx context.Context, v *Verdict) error {
	v.skip("no verify command is set, so nothing was run; gate.verify in the config or a task's --verify sets one")
	if in.RedTests == nil {
		return nil
	}
	red, err := in.RedTests(ctx, in.tree.Content)
	for _, test := range red[:min(len(red), maxFailuresShown)] {
		v.fail("mend it; or name the tests that count, with gate.verify in the config or `annals amend ID --field verify=CMD`",
			"%s failed on this very content, and no verify command is set", test)
	}
	return err
}

func (in *inspection) verifyCommands() []string {
	return union(union(in.then.Terms.Verify, in.then.Settings.Verify), union(in.now.Terms.Verify, in.now.Settings.Verify))
}

// rules: each proven rule whose paths were touched passes.
func (in *inspection) rules(ctx context.Context, v *Verdict) error {
	changed := changedPaths(in.changes)
	v.skip("no proven rule concerns the changed files")
	rules := slices.Clone(in.then.Rules)
	for _, rule := range in.now.Rules { // one proven since the start holds too
		if !slices.ContainsFunc(rules, func(r task.Rule) bool {
			return r.ID == rule.ID && r.Command == rule.Command && slices.Equal(r.Paths, rule.Paths)
		}) {
			rules = append(rules, rule)
		}
	}
	for _, rule := range rules {
		if !slices.ContainsFunc(changed, func(path string) bool { return within(rule.Paths, path) }) {
			continue
		}
		c, err := in.runCheck(ctx, rule.Command, in.timeLimit())
		if err != nil {
			return err
		}
		v.Result, v.Detail = task.Pass, ""
		for i, f := range c.findings {
			switch {
			case i > 0:
			case strings.Contains(f.Repair, "recorded fix"): // so the fix, on the second line, is left out
				failure, _, _ := strings.Cut(rule.Against, "\n")
				f.Message += "\n" + failure
			default:
				f.Message = strings.TrimSpace(f.Message + "\n" + rule.Against)
			}
			v.fail(f.Repair, "rule %s (%s): %s", rule.ID, text.Line(rule.Title, 120), f.Message)
		}
	}
	if len(rules) == 0 {
		return nil
	}
	return in.changesErr
}

// timeLimit is the longer of the start's and today's: more time weakens nothing.
func (in *inspection) timeLimit() time.Duration {
	then, _ := time.ParseDuration(in.then.Settings.Timeout)
	now, _ := time.ParseDuration(in.now.Settings.Timeout)
	return max(then, now)
}

// checkResult is what running a command proved. With no findings, it passed.
type checkResult struct {
	findings   []Finding
	detail     string
	onlyFlakes bool
	// excusable names its failures, if all of them are old and none hides another.
	excusable []string
}

func refused(repair, format string, args ...any) checkResult {
	return checkResult{findings: []Finding{{Message: fmt.Sprintf(format, args...), Repair: repair}}}
}

// runCheck finds out whether a stored command passes on the inspection's content, by an earlier pass or by running it.
func (in *inspection) runCheck(ctx context.Context, command string, limit time.Duration) (c checkResult, err error) {
	shown := "`" + text.Line(command, 120) + "`"
	if shell.CannotFail(command) {
		const repair = "replace it with a command whose exit code is the tests' own, with no `| tail` or `|| true` after it"
		return refused(repair, "%s cannot fail, so it proves nothing", shown), nil
	}
	if passed, err := in.passedEarlier(ctx, command); err != nil || passed {
		in.reused = append(in.reused, command)
		return checkResult{detail: shown + " passed earlier on this content"}, err
	}
	for try := 0; ; try++ {
		c, err = in.runOnce(ctx, command, shown, limit)
		if err != nil || !c.onlyFlakes || try == flakeRetries {
			return c, err
		}
		in.retried = append(in.retried, command)
	}
}

func (in *inspection) runOnce(ctx context.Context, command, shown string, limit time.Duration) (checkResult, error) {
	in.Progress("running " + text.Line(command, 120))
	repo := in.Store.Project.Repo
	parser := testrun.NewParser(testrun.Options{Root: repo.Root, HidePaths: in.Store.Redactor().Paths, Redact: in.Store.Redactor().Secrets})
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	exit, err := proc.Shell(limited, in.runnable(command), repo.Root, parser)
	switch {
	case err != nil:
		return refused("see that a shell is installed", "%s could not be started: %v", shown, err), nil
	case exit.TimedOut:
		return refused("find what hangs, or raise gate.timeout in the config", "%s did not end within %v, and was killed", shown, limit), nil
	case exit.Interrupted:
		return checkResult{}, problem.Unavailable(codeInterrupted, "%s was interrupted, and nothing was judged", shown).WithHint("run this again")
	}

	before := in.tree
	if in.tree, err = worktree.Inspect(ctx, repo, before.Snapshot); err != nil { // the next command is not to blame for a change
		return checkResult{}, err
	}
	if in.tree.Exact != before.Exact {
		moved := strings.Join(movedPaths(before.Snapshot, in.tree.Snapshot), ", ")
		return refused("run this again on content that stays put; have git ignore any file that the command itself writes",
			"the content changed while %s ran: %s", shown, text.Line(moved, 300)), nil
	}

	failed := exit.Code != 0
	run := Run{Command: command, Content: in.tree.Content, Exact: in.tree.Exact, Failed: failed, Report: parser.Report(failed), Forecast: in.Forecast}
	known, err := in.Recall(ctx, run)
	if err != nil {
		return checkResult{}, err
	}
	c := in.judgeRun(run, exit.Code, shown, known)
	if in.Forecast {
		return c, nil
	}
	return c, errors.Join(in.NotePass(ctx, run), in.NoteRun(ctx, run))
}

// movedPaths names the files that differ between two snapshots.
func movedPaths(before, after worktree.Snapshot) []string {
	paths := union(slices.Sorted(maps.Keys(before.Dirty)), slices.Sorted(maps.Keys(after.Dirty)))
	paths = slices.DeleteFunc(paths, func(path string) bool {
		was, wasDirty := before.Dirty[path]
		is, isDirty := after.Dirty[path]
		return wasDirty == isDirty && was.Blob == is.Blob && was.Mode == is.Mode
	})
	if len(paths) == 0 {
		return []string{"HEAD moved"}
	}
	return paths
}

// proves reports whether a run shows that its command passes. Its exit code alone does not.
func (r Run) proves() bool {
	return !r.Failed && len(r.failures()) == 0 && r.Report.Failed == 0 && !r.Report.NoTests
}

// failures returns those that count.
func (r Run) failures() []testrun.Failure { return check.Failures(r.Report, r.Failed) }

func (in *inspection) judgeRun(run Run, code int, shown string, known []Known) checkResult {
	const mend = "mend it, and finish again"
	failures := run.failures()
	switch {
	case run.proves() && slices.ContainsFunc(run.Report.Failures, func(f testrun.Failure) bool { return f.Kind == testrun.KindTest }):
		return checkResult{detail: shown + " passed, after the runner had tried a test again"}
	case run.proves():
		return checkResult{detail: shown + " passed"}
	case run.Report.NoTests && len(failures) == 0:
		return refused("make it select the tests that prove this work, or write one", "%s ran no test", shown)
	case len(failures) == 0:
		return refused(mend, "%s failed with exit code %d", shown, code)
	}
	c := checkResult{onlyFlakes: true}
	var fresh, old []Finding
	for i, f := range run.Report.Failures {
		c.onlyFlakes = c.onlyFlakes && known[i].Flaky
		finding := failureFinding(shown, f, known[i], mend)
		if !in.isOld(check.FailureOf(f).Key) || in.asksFor(check.FailureOf(f).Test) {
			fresh = append(fresh, finding)
			continue
		}
		finding.Old = true
		finding.Message = fmt.Sprintf("%s failed, and this failure is old: it was there before this work began.\n%s", shown, strings.TrimSpace(f.Excerpt))
		finding.Repair = oldRepair
		if known[i].Fix != "" {
			finding.Repair = known[i].Fix + "; " + oldRepair
		}
		old = append(old, finding)
		if f.Kind == testrun.KindTest || f.Kind == testrun.KindLint { // any other, such as a build error, hides what comes after it
			c.excusable = append(c.excusable, strings.TrimSpace(f.Module+" "+f.Operation))
		}
	}
	allAreNamed := !run.Report.Truncated && run.Report.Failed <= len(run.Report.Failures)
	if len(c.excusable) < len(run.Report.Failures) || !allAreNamed {
		c.excusable = nil
	}
	c.findings = slices.Concat(fresh, old)
	if len(c.findings) > maxFailuresShown {
		rest := c.findings[maxFailuresShown:]
		more := Finding{Message: fmt.Sprintf("and %d more", len(rest)), Repair: rest[0].Repair, Old: rest[0].Old}
		c.findings = append(c.findings[:maxFailuresShown], more)
	}
	return c
}

func failureFinding(shown string, f testrun.Failure, known Known, repair string) Finding {
	if known.Fix != "" {
		repair = known.Fix
	} else if known.Flaky {
		repair = "it is a known flake, which failed on every retry: finish again, or mend it"
	}
	return Finding{Message: fmt.Sprintf("%s failed:\n%s", shown, strings.TrimSpace(f.Excerpt)), Repair: repair, Path: append(f.Files, "")[0]}
}
