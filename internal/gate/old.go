package gate

import (
	"slices"
	"strings"

	"annals/internal/gate/message"
)

// isOld reports whether a failure was seen on the baseline, and so is not this work's doing.
func (in *inspection) isOld(key string) bool {
	b := in.baseline
	// A hook's digest of the content misses changes of mode and in submodules. Then only its time shows that a run came before them.
	digestsTell := !slices.ContainsFunc(in.changes, func(c change) bool {
		return in.tree.Dirty[c.Path].Hidden || blobOf(c.From) == blobOf(c.To)
	})
	return slices.ContainsFunc(in.past.Runs, func(run pastRun) bool {
		beforeWork := run.At.Before(b.WorkBegan)
		digestCounts := beforeWork || digestsTell
		sameContent := run.Content == b.Content && b.Content != "" && digestCounts
		bySession := beforeWork && !b.SessionBegan.IsZero() && run.At.After(b.SessionBegan)
		onBaseline := sameContent || bySession
		return onBaseline && slices.Contains(run.Failures, key)
	})
}

// asksFor reports whether the task, or with none the prompt, names a test or asks for the tests to be mended.
func (in *inspection) asksFor(test string) bool {
	goal := strings.Join([]string{in.task.Title, in.task.Fields["objective"], in.prompt}, "\n")
	terms := slices.Concat([]string{goal}, in.now.Terms.Acceptance, in.now.Terms.Verify)
	return message.AsksForGreen(goal) || message.Names(strings.Join(terms, "\n"), test)
}

// acceptsOld reports whether the team lets work be accepted with old failures left. It must have been set at the start too.
func (in *inspection) acceptsOld() bool {
	return in.then.Settings.AcceptOldFailures && in.now.Settings.AcceptOldFailures && len(changedPaths(in.changes)) > 0
}

const oldRepair = "unless mending it is the task, do not change unrelated code to make it pass: tell the user, and finish with " +
	"--outcome partial --note TEXT. A team that sets gate.accept_old_failures has such work accepted"
