package rule

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/agent/shell"
	"annals/internal/code"
	"annals/internal/problem"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/store/proc"
	"annals/internal/store/worktree"
	"annals/internal/testrun"
	"annals/internal/text"
)

// check is a rule's command on trial.
type check struct {
	Trial
	repo    git.Repo
	command string
	proof   Proof
	amend   string // how to change the command
}

// content is what a check runs on: a commit, or with none the present content, with a patch or some of today's tests.
type content struct {
	name, commit, patch string
	tests               []string
}

// mustFail returns what the check printed on the bad content, or why that proves nothing.
func (c check) mustFail(ctx context.Context) (output string, err error) {
	bad := content{name: "with the patch", patch: c.FailsWith}
	if at := c.proof.FailsAt; at != "" {
		bad = content{name: fmt.Sprintf("at %.7s", at), commit: at, tests: slices.DeleteFunc(c.named(), func(name string) bool { return !isOwnTest(name) })}
	}
	r, err := c.run(ctx, bad)
	showsNoBug := func() bool { return r.code == 0 || r.missing(c.Recorded) != "" }
	if err == nil && bad.commit != "" && showsNoBug() {
		// The test that shows a bug is mostly committed with its fix.
		if newer := c.newerTests(ctx); slices.ContainsFunc(newer, func(test string) bool { return !slices.Contains(bad.tests, test) }) {
			bad.name += " with today's tests"
			bad.tests = append(bad.tests, newer...)
			r, err = c.run(ctx, bad)
		}
	}
	if err != nil {
		return "", err
	}
	if why := r.missing(c.Recorded); why != "" {
		return "", notProven("%s the check is only missing something: %s", bad.name, why).
			WithHint("give a patch that brings the bug back, with --fails-with; %s", c.amend)
	}
	if r.code == 0 {
		return "", notProven("the check passes %s, so it would not have caught the failure", bad.name).WithHint("give content that has the bug; %s", c.amend)
	}
	again, err := c.run(ctx, bad.again())
	if err == nil && again.code == 0 {
		err = c.flaky(bad)
	}
	return r.output, err
}

// mustPass says why the check does not hold on the present content, if it does not.
func (c check) mustPass(ctx context.Context) error {
	good := content{name: "on the present content"}
	r, err := c.run(ctx, good)
	if err != nil {
		return err
	}
	if r.code != 0 || r.report.NoTests {
		return notProven("the check does not pass %s:\n%s", good.name, r.output).
			WithHint("mend the failure first; ignored files, other than installed packages, are absent where it runs")
	}
	r, err = c.run(ctx, good.again())
	if err == nil && r.code != 0 {
		err = c.flaky(good)
	}
	return err
}

func (on content) again() content {
	on.name += " again"
	return on
}

func (c check) flaky(on content) error {
	return notProven("the check is flaky: it both failed and passed %s", on.name).WithHint("make it give one answer for one content; %s", c.amend)
}

// named returns the work tree's files and folders that the command names.
func (c check) named() (names []string) {
	for _, word := range shell.Words(c.command) {
		name, _, _ := strings.Cut(path.Clean(strings.TrimSuffix(word, "/...")), "::")
		if _, err := os.Lstat(filepath.Join(c.repo.Root, name)); err == nil && filepath.IsLocal(name) && name != "." {
			names = append(names, name)
		}
	}
	return names
}

func isOwnTest(name string) bool { return code.IsTest(name) && !worktree.IsInstalled(name) }

// newerTests returns the test files that were added, changed or removed since the bad commit: those
// in the folders that the command names or, if there are none, all. It returns none if git cannot tell.
func (c check) newerTests(ctx context.Context) []string {
	changed, _ := c.repo.Fields(ctx, "diff-index", "--name-only", "--no-renames", "-z", c.proof.FailsAt, "--")
	untracked, _ := c.repo.Fields(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	tests := slices.DeleteFunc(append(changed, untracked...), func(name string) bool { return !isOwnTest(name) })
	named := c.named()
	inNamed := slices.DeleteFunc(slices.Clone(tests), func(test string) bool {
		return !slices.ContainsFunc(named, func(name string) bool { return item.Covers(name, test) })
	})
	if len(inNamed) > 0 {
		return inNamed
	}
	return tests
}

// prepare makes a scratch tree the content. The check that runs there is today's, so an older commit gets its scripts.
func (c check) prepare(ctx context.Context, s *worktree.Scratch, on content) error {
	if on.patch == "" {
		return s.Copy(slices.AppendSeq(slices.Clone(on.tests), maps.Keys(c.proof.Scripts))...)
	}
	if _, err := s.Output(ctx, strings.NewReader(on.patch), "apply", "--whitespace=nowarn", "--ignore-whitespace", "--recount"); err != nil {
		return problem.Invalid("bad_patch", "the patch does not apply to the present content: %w", err).
			WithHint("make it with `git diff`, from the mended code to the broken")
	}
	if !maps.Equal(scriptsOf(s.Repo, c.command), c.proof.Scripts) {
		return notProven("the patch changes the check itself").WithHint("give one that changes only the code")
	}
	return nil
}

// run runs the check in a scratch tree of its own, so that no run sees what another wrote.
func (c check) run(ctx context.Context, on content) (r result, err error) {
	s, err := worktree.NewScratch(ctx, c.repo, on.commit)
	if err != nil {
		return r, err
	}
	defer s.Remove()
	if err := c.prepare(ctx, s, on); err != nil {
		return r, err
	}
	r.old = on.commit != ""
	r.carried = len(on.tests) > 0
	r.absent = slices.DeleteFunc(c.named(), s.Holds)
	c.Progress("running " + text.Line(c.command, 120) + " " + on.name)
	limited, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	end := &tail{parser: testrun.NewParser(testrun.Options{Root: s.Root})}
	exit, err := proc.Shell(limited, s.Prelude()+c.command, s.Root, end)
	switch {
	case err != nil:
		return r, fmt.Errorf("start the check: %w", err)
	case exit.TimedOut:
		return r, notProven("the check did not end within %v %s", c.Limit, on.name).WithHint("find what hangs, or raise gate.timeout in the config")
	case exit.Interrupted:
		return r, interrupted()
	}
	r.code, r.report = exit.Code, end.parser.Report(exit.Code != 0)
	r.output = strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(string(end.bytes), ""), s.Root, "."))
	return r, nil
}
