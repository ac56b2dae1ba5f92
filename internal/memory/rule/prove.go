package rule

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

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

// Trial is how a rule is to be proven: a check by FailsAt or FailsWith, and a pattern by Matches and Allows.
type Trial struct {
	FailsAt, FailsWith string
	Matches, Allows    string
	// Limit is how long each run of a check may take, and Progress is told of each.
	Limit    time.Duration
	Progress func(string)
}

func notProven(format string, args ...any) *problem.Error {
	return problem.Refused("not_proven", "the rule is not proven: "+format, args...)
}

// Prove tries a rule, and returns its proof or the reason that it has none. It changes nothing in the checkout.
func Prove(ctx context.Context, repo git.Repo, it item.Item, t Trial) (Proof, error) {
	isPattern := it.Fields[FieldForbid] != ""
	switch {
	case isPattern && (t.Matches == "" || t.Allows == "" || t.FailsAt+t.FailsWith != ""):
		return Proof{}, problem.Invalid("usage", "this rule is a pattern").WithHint("give a command that it must refuse with --matches, and one that it must not with --allows")
	case isPattern:
		return provePattern(it, t)
	case (t.FailsAt == "") == (t.FailsWith == "") || t.Matches+t.Allows != "":
		return Proof{}, problem.Invalid("usage", "this rule is a check").WithHint("give a commit that has the bug with --fails-at, or a patch that brings it back with --fails-with")
	}
	return proveCheck(ctx, repo, it, t)
}

// Forbids reports whether a pattern matches what a command line would run. Text that it only prints, searches for or commits does not count.
func Forbids(pattern, command string) bool {
	re, err := regexp.Compile(pattern)
	return err == nil && pattern != "" && re.MatchString(shell.WithoutProse(command))
}

func provePattern(it item.Item, t Trial) (Proof, error) {
	switch pattern := it.Fields[FieldForbid]; {
	case !Forbids(pattern, t.Matches):
		return Proof{}, notProven("its pattern does not match %q", t.Matches).WithHint("widen it with `annals amend %s --field forbid=PATTERN`", it.ID)
	case Forbids(pattern, t.Allows):
		return Proof{}, notProven("its pattern also matches %q", t.Allows).WithHint("narrow it with `annals amend %s --field forbid=PATTERN`", it.ID)
	}
	return Proof{Mechanism: mechanism(it.Fields), Matches: t.Matches, Allows: t.Allows}, nil
}

func proveCheck(ctx context.Context, repo git.Repo, it item.Item, t Trial) (proof Proof, err error) {
	command := it.Fields[FieldCommand]
	amend := fmt.Sprintf("`annals amend %s --field command=CMD` changes the check", it.ID)
	if shell.CannotFail(command) {
		return proof, notProven("`%s` cannot fail", command).WithHint("%s", amend)
	}
	proof = Proof{Mechanism: mechanism(it.Fields), Scripts: scriptsOf(repo, command), FailsWith: text.Cut(t.FailsWith, 4<<10)}
	if t.FailsAt != "" {
		if proof.FailsAt, err = repo.Resolve(ctx, t.FailsAt); err != nil {
			return proof, err
		}
	}
	c := check{repo: repo, command: command, Trial: t}
	where := "with the patch"
	if proof.FailsAt != "" {
		where = fmt.Sprintf("at %.7s", proof.FailsAt)
	}
	bad, err := c.run(ctx, where, proof.FailsAt, func(s *worktree.Scratch) error { return c.spoil(ctx, s, proof) })
	if err != nil {
		return proof, err
	}
	if why := bad.missing(); why != "" {
		return proof, notProven("%s the check is only missing something: %s", where, why).WithHint("give a patch that brings the bug back, with --fails-with")
	}
	if bad.code == 0 {
		return proof, notProven("the check passes %s, so it would not have caught the failure", where).WithHint("give content that has the bug; %s", amend)
	}
	good, err := c.run(ctx, "on the present content", "", func(*worktree.Scratch) error { return nil })
	if err == nil && (good.code != 0 || good.report.NoTests) {
		err = notProven("the check does not pass on the present content:\n%s", good.output).
			WithHint("mend the failure first; ignored files, other than installed packages, are absent where it runs")
	}
	proof.Output = bad.output
	return proof, err
}

// check is a rule's command on trial.
type check struct {
	Trial
	repo    git.Repo
	command string
	// carried says that today's tests were put into an older commit.
	carried bool
}

// named returns the work tree's files and folders that the command names.
func (c *check) named() (names []string) {
	for _, word := range shell.Words(c.command) {
		name, _, _ := strings.Cut(path.Clean(word), "::")
		if _, err := os.Lstat(filepath.Join(c.repo.Root, name)); err == nil && filepath.IsLocal(name) && name != "." {
			names = append(names, name)
		}
	}
	return names
}

// spoil makes a scratch tree the bad content. The check that runs there is today's, so an older commit gets its scripts and the tests that it names.
func (c *check) spoil(ctx context.Context, s *worktree.Scratch, proof Proof) error {
	if c.FailsWith != "" {
		if _, err := s.Output(ctx, strings.NewReader(c.FailsWith), "apply", "--whitespace=nowarn", "--ignore-whitespace", "--recount"); err != nil {
			return problem.Invalid("bad_patch", "the patch does not apply to the present content: %w", err).WithHint("make it with `git diff`, from the mended code to the broken")
		}
		if !maps.Equal(scriptsOf(s.Repo, c.command), proof.Scripts) {
			return notProven("the patch changes the check itself").WithHint("give one that changes only the code")
		}
		return nil
	}
	tests := slices.DeleteFunc(c.named(), func(name string) bool { return !code.IsTest(name) })
	c.carried = len(tests) > 0
	return s.Copy(slices.AppendSeq(tests, maps.Keys(proof.Scripts))...)
}

// result is how one run of a check ended.
type result struct {
	code    int
	output  string // its end
	report  testrun.Report
	absent  []string // files that the command names, and that were not there
	carried bool
}

// run runs the check in a scratch copy of a commit, or with none of the present content.
func (c *check) run(ctx context.Context, where, commit string, prepare func(*worktree.Scratch) error) (r result, err error) {
	s, err := worktree.NewScratch(ctx, c.repo, commit)
	if err != nil {
		return r, err
	}
	defer s.Remove()
	if err := prepare(s); err != nil {
		return r, err
	}
	r.carried, r.absent = c.carried, slices.DeleteFunc(c.named(), s.Holds)
	c.Progress("running " + text.Line(c.command, 120) + " " + where)
	limited, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	end := &tail{parser: testrun.NewParser(testrun.Options{Root: s.Root})}
	exit, err := proc.Shell(limited, c.command, s.Root, end)
	switch {
	case err != nil:
		return r, fmt.Errorf("start the check: %w", err)
	case exit.TimedOut:
		return r, notProven("the check did not end within %v %s", c.Limit, where).WithHint("find what hangs, or raise gate.timeout in the config")
	case exit.Interrupted:
		return r, problem.Unavailable("interrupted", "the check was interrupted").WithHint("run this again")
	}
	r.code, r.report = exit.Code, end.parser.Report(exit.Code != 0)
	r.output = strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(string(end.bytes), ""), s.Root, "."))
	return r, nil
}

// missing says what a check lacked, if its result shows that and not the bug.
func (r result) missing() string {
	const notExecutable, notFound = 126, 127
	has := func(kind testrun.Kind) bool {
		return slices.ContainsFunc(r.report.Failures, func(f testrun.Failure) bool { return f.Kind == kind })
	}
	switch {
	case r.report.NoTests:
		return "it finds no test to run"
	case r.code == 0 || has(testrun.KindTest):
		return ""
	case len(r.absent) > 0:
		return "there is no " + r.absent[0]
	case r.carried && has(testrun.KindBuild):
		return "today's test does not build there"
	}
	for line := range strings.Lines(r.output) {
		if lower := strings.ToLower(line); slices.ContainsFunc(absences(), func(phrase string) bool { return strings.Contains(lower, phrase) }) {
			return text.Line(line, 200)
		}
	}
	if r.code == notExecutable || r.code == notFound {
		return "a program was not found"
	}
	return ""
}

// absences are how tools say that what they were asked to run is not there.
func absences() []string {
	return []string{
		"no such file or directory", "command not found", "can't open file", "cannot open ", "cannot find module", "no module named", "missing script",
		"no rule to make target", "no makefile found", "file or directory not found", "directory not found", "matched no packages", "no go files in",
		"cannot find main module", "does not contain main module", "no test target named", "could not find `cargo.toml`", "not found in root project", "enoent",
	}
}

// tail parses all of a command's output, and keeps its end.
type tail struct {
	parser *testrun.Parser
	bytes  []byte
}

func (t *tail) Write(b []byte) (int, error) {
	const kept = 1500
	if t.bytes = append(t.bytes, b[max(len(b)-kept, 0):]...); len(t.bytes) > kept {
		t.bytes = t.bytes[len(t.bytes)-kept:]
	}
	return t.parser.Write(b)
}
