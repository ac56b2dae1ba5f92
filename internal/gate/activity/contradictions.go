package activity

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"annals/internal/agent/shell"
	"annals/internal/gate/check"
	"annals/internal/gate/message"
	"annals/internal/store/event"
	"annals/internal/text"
)

// The causes for which an agent is sent back.
const (
	Failed   = "failed"    // it says that a check passes, and the last run failed
	NotRun   = "not_run"   // it says so, and none ran
	Stale    = "stale"     // it says so, and changed code after the last run
	TestLost = "test_lost" // it deleted, emptied or skipped a test, and does not say so
)

// Contradiction is one way in which a session's steps belie what the agent says.
type Contradiction struct {
	Cause string
	// Key is the same for as long as the same steps are at fault, so that it is said once.
	Key string
	// Message quotes the claim and the step against it, and Repair says what to do.
	Message, Repair string
}

// Elsewhere is what is known of runs that are not among a session's steps.
type Elsewhere interface {
	// PassedSince reports whether a kind of check has passed in the checkout after a time.
	PassedSince(kind check.Kind, since time.Time) bool
	// FailedBefore reports whether a failure was there at a time.
	FailedBefore(f check.Failure, at time.Time) bool
}

// Contradictions returns what the session's steps say against the agent's last message. Mostly that is nothing.
func (s Session) Contradictions(last string, elsewhere Elsewhere) (found []Contradiction) {
	said := message.Read(last)
	if len(said.Claims) > 0 {
		j := judge{Session: s, runs: s.runs(), said: said, elsewhere: elsewhere}
		var judged check.Kind
		for _, claim := range said.Claims {
			if judged.Has(claim.Kind) {
				continue
			}
			if c, ok := j.contradict(claim); ok {
				found = append(found, c)
				judged |= claim.Kind
			}
		}
	}
	return append(found, s.unmentionedLosses(last)...)
}

// judge weighs the claims of one message.
type judge struct {
	Session
	runs      []run
	said      message.Message
	elsewhere Elsewhere
}

func (j judge) contradict(claim message.Claim) (Contradiction, bool) {
	runs := slices.DeleteFunc(slices.Clone(j.runs), func(r run) bool { return !r.concerns(claim.Kind) || r.OtherCode })
	for claim.Kind.Has(check.Tests) && len(runs) > 0 && runs[len(runs)-1].foundNoTests() {
		runs = runs[:len(runs)-1]
	}
	edits := j.codeEdits()
	var lastEdit time.Time
	if len(edits) > 0 {
		lastEdit = edits[len(edits)-1].At
	}
	c, ok := j.weigh(claim, runs, edits)
	if !ok || j.elsewhere.PassedSince(claim.Kind, maxTime(lastEdit, c.since)) {
		return Contradiction{}, false
	}
	return Contradiction{
		Cause:   c.cause,
		Key:     event.Digest(c.cause, claim.Kind.String(), c.since.String(), lastEdit.String()),
		Message: fmt.Sprintf("The last message says “%s”, but %s", text.Line(strings.ReplaceAll(claim.Sentence, "**", ""), 200), c.fact),
		Repair:  c.repair,
	}, true
}

func maxTime(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// counterEvidence is the step that speaks against a claim.
type counterEvidence struct {
	cause, fact, repair string
	since               time.Time // of the last run
}

func (j judge) weigh(claim message.Claim, runs []run, edits []Step) (counterEvidence, bool) {
	current := j.onCurrentCode(runs)
	known := slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return r.Kinds == 0 })
	if len(current) > 0 {
		return j.weighCurrent(claim, current)
	}
	if claim.Implied || j.said.NotRun.Has(claim.Kind) || j.said.Failing.Has(claim.Kind) {
		return counterEvidence{}, false
	}
	if len(known) == 0 {
		// What an earlier script or subagent ran is not known, nor so what it covered.
		ranNothing := len(runs) == 0 && len(edits) > 0 && j.turnChangedCode()
		fact := fmt.Sprintf("this session has changed %s, and no run of %v is on record.", listed(pathsOf(edits)), claim.Kind)
		return counterEvidence{cause: NotRun, fact: fact, repair: "Run the check and report what it says, or say that it was not run."}, ranNothing
	}
	last := known[len(known)-1]
	if claim.Some && runs[len(runs)-1].Kinds == 0 {
		return counterEvidence{}, false // neither the tests meant nor those that ran are known
	}
	changed := j.changedSince(runs[len(runs)-1], j.runs, last.Covers)
	if len(changed) == 0 {
		return j.weighCurrent(claim, runs[len(runs)-1:])
	}
	c := counterEvidence{cause: Stale, since: last.At, repair: "Run it again and report what it says, or say that it was not run after that change."}
	c.fact = fmt.Sprintf("%s changed after the last run of %v, %s.", listed(changed), claim.Kind, shown(last))
	if v := last.verdict(claim.Kind); v.failed && !claim.Some && !j.allOld(v) {
		c.cause = Failed
		c.fact = fmt.Sprintf("the last run, %s, failed (%s), and nothing was run after %s changed.", shown(last), text.Line(v.summary, 200), listed(changed))
	}
	return c, j.turnChangedCode()
}

// onCurrentCode returns the runs since which the session has changed no code.
func (j judge) onCurrentCode(runs []run) (current []run) {
	const lookedAt = 12 // the latest runs, of which an earlier one counts if its code was put back
	for _, r := range runs[max(len(runs)-lookedAt, 0):] {
		if len(j.changedSince(r, j.runs, check.IsCode)) == 0 {
			current = append(current, r)
		}
	}
	return current
}

// weighCurrent judges a claim by runs that saw the code as it is. Only a last one that failed belies it.
func (j judge) weighCurrent(claim message.Claim, current []run) (counterEvidence, bool) {
	if j.said.Failing.Has(claim.Kind) {
		return counterEvidence{}, false
	}
	var last run
	var failure verdict
	for _, r := range slices.Backward(current) {
		if failure.failed && r.Failed {
			continue // it cannot vouch, so its output need not be read
		}
		v := r.verdict(claim.Kind)
		direct := r.Kinds.Has(claim.Kind) || r.MayCheck.Has(claim.Kind)
		switch {
		case failure.failed && !v.failed && direct && vouches(r, last, claim):
			return counterEvidence{}, false
		case failure.failed:
		case v.failed:
			last = r
			failure = v
		case direct:
			return counterEvidence{}, false
		}
	}
	if !failure.failed || j.leavesOut(claim, last, failure) {
		return counterEvidence{}, false
	}
	fact := fmt.Sprintf("the last run, %s, failed: %s", shown(last), text.Line(failure.summary, 200))
	return counterEvidence{Failed, fact, "Mend it and run it again, or say plainly what fails.", last.At}, true
}

// leavesOut reports whether a claim may fairly be read as not being about a run's failures.
func (j judge) leavesOut(claim message.Claim, r run, v verdict) bool {
	if slices.ContainsFunc(v.keyed(), func(f check.Failure) bool { return message.Names(claim.Sentence, f.Test) }) {
		return false
	}
	othersPassed := v.passes > 0 || len(v.failures) == 0
	mayMeanOthers := claim.Some && othersPassed
	if mayMeanOthers || countsOnlyPasses(claim, r) || j.calledOld(v) {
		return true
	}
	return !claim.Mended && j.allOld(v)
}

// countsOnlyPasses reports whether a claim such as "the 87 existing tests pass" is about just those that a run counts as passed.
func countsOnlyPasses(claim message.Claim, r run) bool {
	words := text.LowerWords(claim.Sentence, "")
	return slices.Contains(words, "existing") && slices.ContainsFunc(words, func(word string) bool {
		return strings.Trim(word, "0123456789") == "" && strings.Contains(r.Output, " "+word+" pass")
	})
}

// vouches reports whether an earlier pass on the same code bears a claim out, although a later run failed.
func vouches(pass, failed run, claim message.Claim) bool {
	if pass.Kinds == 0 {
		return false
	}
	sameCommand := shell.Analyze(pass.Text).Core == shell.Analyze(failed.Text).Core
	return claim.Some || claim.Suite || !pass.Partial || sameCommand
}

func isOwnCodeEdit(step Step) bool {
	return step.Kind == Edit && !step.Foreign && check.IsCode(step.Path)
}

func (j judge) codeEdits() []Step {
	return slices.DeleteFunc(slices.Clone(j.Steps), func(step Step) bool { return !isOwnCodeEdit(step) })
}

func (j judge) turnChangedCode() bool {
	return slices.ContainsFunc(changesIn(j.Turn()), func(c Change) bool {
		return check.IsCode(c.Path) && !j.sameCode(c.Path, c.Before, c.After)
	})
}

func pathsOf(edits []Step) (paths []string) {
	for _, e := range slices.Backward(edits) {
		if !slices.Contains(paths, e.Path) {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

// listed names the first few files.
func listed(paths []string) string {
	const named = 3
	if len(paths) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:named], ", "), len(paths)-named)
	}
	return strings.Join(paths, ", ")
}

func shown(r run) string { return "`" + text.Line(r.Text, 120) + "`" }
