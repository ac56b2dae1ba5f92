package activity

import (
	"slices"
	"strings"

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
	prompt := j.Turn()[0].Text
	failures := v.keyed()
	if message.AsksForGreen(prompt) || slices.ContainsFunc(failures, func(f check.Failure) bool { return message.Names(prompt, f.Test) }) {
		return false
	}
	failures = slices.DeleteFunc(failures, func(f check.Failure) bool { return j.elsewhere.FailedBefore(f, edits[0].At) })
	return j.allSeenIn(failures, func(r run) bool { return r.end < first || r.OtherCode || j.wasSetAside(r) })
}

// calledOld reports whether the agent has told the user that these very failures are not its doing.
func (j judge) calledOld(v verdict) bool {
	told := -1
	for i, step := range slices.Backward(j.Steps) {
		if step.Kind == Message && !step.Subagent && message.CallsOld(step.Text) {
			told = i
			break
		}
	}
	return j.allSeenIn(v.keyed(), func(r run) bool { return r.end < told })
}

// allSeenIn reports whether some of the runs had all of these failures. Only the latest that could have had them are read.
func (j judge) allSeenIn(failures []check.Failure, wanted func(run) bool) bool {
	const mostRead = 5
	read := 0
	for _, r := range slices.Backward(j.runs) {
		if len(failures) == 0 || read == mostRead {
			break
		}
		mayShow := slices.ContainsFunc(failures, func(f check.Failure) bool { return strings.Contains(r.Output, lastWord(f.Test)) })
		if r.Kinds == 0 || !mayShow || !wanted(r) {
			continue
		}
		read++
		seen := r.verdict(check.Any).keyed()
		failures = slices.DeleteFunc(failures, func(f check.Failure) bool { return slices.Contains(seen, f) })
	}
	return len(failures) == 0
}

// lastWord returns the end of a test's name, which any output that shows the test holds.
func lastWord(test string) string { return test[strings.LastIndexAny(test, " /.:")+1:] }

// wasSetAside reports whether git had put the code back as the session found it when a run was made, as `git stash` does.
func (j judge) wasSetAside(r run) bool {
	if !slices.ContainsFunc(j.Steps[:r.end+1], func(step Step) bool { return step.Foreign }) {
		return false
	}
	found := map[string]string{} // each file's blob as the session found it
	lastEdits := map[string]Step{}
	for _, step := range j.Steps[:r.end+1] {
		if step.Kind != Edit || !check.IsCode(step.Path) {
			continue
		}
		if _, seen := found[step.Path]; !seen {
			found[step.Path] = step.Before
		}
		lastEdits[step.Path] = step
	}
	putBack := false
	for path, last := range lastEdits {
		if found[path] != "" && last.After != found[path] { // a stash leaves new files where they are
			return false
		}
		putBack = putBack || last.Foreign
	}
	return putBack
}
