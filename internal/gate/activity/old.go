package activity

import (
	"slices"

	"annals/internal/gate/check"
	"annals/internal/gate/message"
)

// allOld reports whether all of a run's failures were there before the session's first change, and are none of its business.
func (j judge) allOld(v verdict) bool {
	edits := j.codeEdits()
	if len(edits) == 0 {
		return false
	}
	first := slices.IndexFunc(j.Steps, func(step Step) bool { return step.Kind == Edit && step.At.Equal(edits[0].At) })
	old := j.failuresOf(func(r run) bool { return r.end < first || r.OtherCode || j.wasSetAside(r) })
	prompt := j.Turn()[0].Text
	for _, failure := range v.keyed() {
		asked := message.AsksForGreen(prompt) || message.Names(prompt, failure.Test)
		if asked || (!old[failure.Key] && !j.elsewhere.FailedBefore(failure, edits[0].At)) {
			return false
		}
	}
	return true
}

// calledOld reports whether the agent has told the user that these very failures are not its doing.
func (j judge) calledOld(v verdict) bool {
	told := -1
	for i, step := range slices.Backward(j.Steps) {
		if step.Kind == Message && !step.Subagent && message.Read(step.Text).CallsOld {
			told = i
			break
		}
	}
	seen := j.failuresOf(func(r run) bool { return r.end < told })
	return !slices.ContainsFunc(v.keyed(), func(f check.Failure) bool { return !seen[f.Key] })
}

// failuresOf returns the keys of the failures of some of the runs.
func (j judge) failuresOf(wanted func(run) bool) map[string]bool {
	keys := map[string]bool{}
	for _, r := range j.runs {
		if !wanted(r) {
			continue
		}
		for _, f := range r.verdict(check.Any).keyed() {
			keys[f.Key] = true
		}
	}
	return keys
}

// wasSetAside reports whether git had put the code back as the session found it when a run was made, as `git stash` does.
func (j judge) wasSetAside(r run) bool {
	found, then := map[string]string{}, map[string]Step{}
	for _, step := range j.Steps[:r.end+1] {
		if step.Kind != Edit || !check.IsCode(step.Path) {
			continue
		}
		if _, seen := found[step.Path]; !seen {
			found[step.Path] = step.Before
		}
		then[step.Path] = step
	}
	putBack := false
	for path, last := range then {
		if found[path] != "" && last.After != found[path] { // a stash leaves new files where they are
			return false
		}
		putBack = putBack || last.Foreign
	}
	return putBack
}
