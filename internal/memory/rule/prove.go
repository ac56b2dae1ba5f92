package rule

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"annals/internal/agent/shell"
	"annals/internal/problem"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Trial is how a rule is to be proven: a check by FailsAt or FailsWith, and a pattern by Matches and Allows.
type Trial struct {
	FailsAt, FailsWith string
	Matches, Allows    string
	// Recorded is the text of the failure's record. What it says was missing is the bug, and no accident of an old commit.
	Recorded string
	// Limit is how long each run of a check may take, and Progress is told of each.
	Limit    time.Duration
	Progress func(string)
}

func notProven(format string, args ...any) *problem.Error {
	return problem.Refused("not_proven", "the rule is not proven: "+format, args...)
}

// Prove tries a rule, and returns its proof or the reason that it has none. It changes nothing in the checkout.
func Prove(ctx context.Context, repo git.Repo, it item.Item, t Trial) (Proof, error) {
	if it.Fields[FieldForbid] != "" {
		if t.Matches == "" || t.Allows == "" || t.FailsAt+t.FailsWith != "" {
			return Proof{}, problem.Invalid("usage", "this rule is a pattern").
				WithHint("give a command that it must refuse with --matches, and one that it must not with --allows")
		}
		return provePattern(it, t)
	}
	hasOneBadContent := (t.FailsAt == "") != (t.FailsWith == "")
	if !hasOneBadContent || t.Matches+t.Allows != "" {
		return Proof{}, problem.Invalid("usage", "this rule is a check").
			WithHint("give a commit that has the bug with --fails-at, or a patch that brings it back with --fails-with")
	}
	return proveCheck(ctx, repo, it, t)
}

// Forbids reports whether a pattern matches what a command line would run. Text that it only prints, searches for or commits does not count.
// Each pipeline is matched alone, so that one's flag is not taken for another's, unless the pattern itself speaks of what joins them.
func Forbids(pattern, command string) bool {
	re, err := regexp.Compile(pattern)
	if err != nil || pattern == "" {
		return false
	}
	line := shell.WithoutProse(command)
	spans := strings.ContainsAny(pattern, ";&") || strings.Contains(pattern, `\|\|`)
	if spans && re.MatchString(line) {
		return true
	}
	return slices.ContainsFunc(shell.Pipelines(line), re.MatchString)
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
	const keptOfPatch = 4 << 10 // bytes
	proof = Proof{Mechanism: mechanism(it.Fields), Scripts: scriptsOf(repo, command), FailsWith: text.Cut(t.FailsWith, keptOfPatch)}
	if t.FailsAt != "" {
		if proof.FailsAt, err = repo.Resolve(ctx, t.FailsAt); err != nil {
			return proof, err
		}
	}
	c := check{repo: repo, command: command, proof: proof, Trial: t, amend: amend}
	// An interrupt between two runs must not leave a scratch tree behind either.
	ctx, release := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer release()
	proof.Output, err = c.mustFail(ctx)
	if err == nil {
		err = c.mustPass(ctx)
	}
	if err != nil && ctx.Err() != nil {
		err = interrupted()
	}
	return proof, err
}

func interrupted() error {
	return problem.Unavailable("interrupted", "the check was interrupted").WithHint("run this again")
}
