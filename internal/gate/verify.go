package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/agent/shell"
	"annals/internal/gate/task"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/local"
	"annals/internal/store/proc"
	"annals/internal/store/worktree"
	"annals/internal/testrun"
	"annals/internal/text"
)

const (
	// flakeRetries is how many more times a command is run when only known flakes failed.
	flakeRetries = 2
	// keptPasses is how many contents a command's passes are remembered for.
	keptPasses = 20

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
		c, err := in.check(ctx, command, in.timeLimit())
		if err != nil {
			return err
		}
		v.Findings = append(v.Findings, c.findings...)
		if len(c.findings) == 0 {
			details = append(details, c.detail)
			v.Detail = strings.Join(details, "; ")
		}
		in.onlyFlakes = in.onlyFlakes && (len(c.findings) == 0 || c.onlyFlakes)
	}
	return nil
}

// unverified stands in for verification where there is nothing to run, by the runs that were seen.
func (in *inspection) unverified(ctx context.Context, v *Verdict) error {
	v.skip("no verify command is set, so nothing was run; gate.verify in the config or a task's --verify sets one")
	if in.RedTests == nil {
		return nil
	}
	red, err := in.RedTests(ctx, in.content)
	for _, test := range red[:min(len(red), maxFindings/5)] {
		v.fail("mend it; or name the tests that count, with gate.verify in the config or `annals amend ID --field verify=CMD`",
			"%s failed on this very content, and no verify command is set", test)
	}
	return err
}

func (in *inspection) verifyCommands() []string {
	return union(union(in.then.Terms.Verify, in.then.Settings.Verify), union(in.now.Terms.Verify, in.now.Settings.Verify))
}

// passedEarlier reports whether a stored command has passed on the inspection's content.
func (in *inspection) passedEarlier(ctx context.Context, command string) (bool, error) {
	passed, _, err := in.passes().Get(ctx, in.passKey(command))
	return slices.Contains(passed, in.content.All), err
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
		c, err := in.check(ctx, rule.Command, in.timeLimit())
		if err != nil {
			return err
		}
		v.Result, v.Detail = task.Pass, ""
		for i, f := range c.findings {
			if against, _, _ := strings.Cut(rule.Against, "\n"); i == 0 && strings.Contains(f.Repair, "recorded fix") {
				f.Message += "\n" + against
			} else if i == 0 {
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
}

func refused(repair, format string, args ...any) checkResult {
	return checkResult{findings: []Finding{{Message: fmt.Sprintf(format, args...), Repair: repair}}}
}

// check finds out whether a stored command passes on the inspection's content, by an earlier pass or by running it.
func (in *inspection) check(ctx context.Context, command string, limit time.Duration) (c checkResult, err error) {
	shown := "`" + text.Line(command, 120) + "`"
	if shell.CannotFail(command) {
		return refused("replace it with a command whose exit code is the tests' own, with no `| tail` or `|| true` after it", "%s cannot fail, so it proves nothing", shown), nil
	}
	if passed, err := in.passedEarlier(ctx, command); err != nil || passed {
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
	parser := testrun.NewParser(testrun.Options{Root: repo.Root, Redact: in.Store.Redactor().Secrets})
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

	after, err := (&worktree.Reader{Format: repo.Format()}).Take(ctx, repo, in.snapshot)
	if err != nil {
		return checkResult{}, err
	}
	if content, err := after.Content(ctx, repo); err != nil {
		return checkResult{}, err
	} else if content.All != in.content.All {
		moved := movedPaths(in.snapshot, after)
		in.snapshot, in.content = after, content // the next command is not to blame for it
		return refused("run this again on content that stays put; have git ignore any file that the command itself writes",
			"the content changed while %s ran: %s", shown, text.Line(strings.Join(moved, ", "), 300)), nil
	}

	run := Run{Command: command, Content: in.content, Failed: exit.Code != 0, Report: parser.Report(exit.Code != 0), Forecast: in.Forecast}
	known, err := in.Recall(ctx, run)
	if err != nil {
		return checkResult{}, err
	}
	c := judgeRun(run, exit.Code, shown, known)
	if in.Forecast {
		return c, nil
	}
	return c, in.NoteRun(ctx, run)
}

// movedPaths names the files that differ between two snapshots.
func movedPaths(before, after worktree.Snapshot) []string {
	paths := union(slices.Sorted(maps.Keys(before.Dirty)), slices.Sorted(maps.Keys(after.Dirty)))
	paths = slices.DeleteFunc(paths, func(path string) bool {
		was, wasDirty := before.Dirty[path]
		is, isDirty := after.Dirty[path]
		return wasDirty == isDirty && was.Blob == is.Blob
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

// failures returns those that count. After a clean exit, only a known tool's do: a passing test may well print "error:".
func (r Run) failures() []testrun.Failure {
	return slices.DeleteFunc(slices.Clone(r.Report.Failures), func(f testrun.Failure) bool {
		return !r.Failed && f.Kind != testrun.KindTest && f.Kind != testrun.KindBuild
	})
}

func judgeRun(run Run, code int, shown string, known []Known) checkResult {
	const mend = "mend it, and finish again"
	switch failures := run.failures(); {
	case run.proves():
		return checkResult{detail: shown + " passed"}
	case run.Report.NoTests && len(failures) == 0:
		return refused("make it select the tests that prove this work, or write one", "%s ran no test", shown)
	case len(failures) == 0:
		return refused(mend, "%s failed with exit code %d", shown, code)
	}
	c := checkResult{onlyFlakes: true}
	for i, f := range run.Report.Failures {
		c.onlyFlakes = c.onlyFlakes && known[i].Flaky
		if i == maxFindings/5 {
			c.findings = append(c.findings, Finding{Message: fmt.Sprintf("and %d more", len(known)-i), Repair: mend})
		} else if i < maxFindings/5 {
			c.findings = append(c.findings, failureFinding(shown, f, known[i], mend))
		}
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

// passes holds, for each command, the contents that it has passed on in this clone. Suites can take many minutes.
func (g *Gate) passes() local.Table[[]string] {
	return local.NewTable[[]string](g.Store.Local, "passes")
}

func (g *Gate) passKey(command string) string {
	return event.Digest(shell.SameCommand(g.Store.Redactor().Text(command)))
}

// NoteRun remembers a pass, or forgets one that a failure on the same content
// has put in doubt. The command must have run from the root, on content that did not change meanwhile.
func (g *Gate) NoteRun(ctx context.Context, run Run) error {
	key := g.passKey(run.Command)
	passed, _, err := g.passes().Get(ctx, key)
	if err != nil || slices.Contains(passed, run.Content.All) == run.proves() {
		return err
	}
	passed = slices.DeleteFunc(passed, func(content string) bool { return content == run.Content.All })
	if run.proves() {
		passed = append(passed[max(len(passed)-keptPasses, 0):], run.Content.All)
	}
	return g.passes().Put(ctx, key, passed)
}
