package gate

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"annals/internal/code"
	"annals/internal/gate/check"
	"annals/internal/gate/task"
	"annals/internal/store/item"
)

// Review is what the gate can tell a reviewer without running a command.
type Review struct {
	Doctrines []Verdict
	Changed   []string  // the files, sorted
	Task      item.Item // the one that is active here, if any
	// Ran and Mended are the checks that this checkout has run on the branch, and the tests that went from red to green.
	Ran    []task.Ran
	Mended []string
	// Expectations holds the tests whose expected values changed along with the code.
	Expectations []code.Expectation
}

// Review judges the work since a base by the doctrines that run no command, and writes nothing.
func (g *Gate) Review(ctx context.Context, base Base) (Review, error) {
	in, err := g.newInspection(ctx, Claim{Outcome: task.Completed, Forecast: true, Base: &base})
	if err != nil {
		return Review{}, err
	}
	// A reviewer is to see which tests went, above all when that was excused.
	in.waivers = slices.DeleteFunc(slices.Clone(in.waivers), func(w task.Waiver) bool { return w.Doctrine == task.TestsIntact })
	j, err := in.judge(ctx, cheapDoctrines())
	r := Review{Doctrines: j.Doctrines, Changed: j.Changed, Task: in.task, Expectations: in.changedExpectations()}
	r.Ran, r.Mended = in.past.checksSince(g.commitTime(ctx, base.Commit), g.Store.Branch)
	r.Mended = in.withoutLost(r.Mended)
	return r, err
}

// withoutLost drops the tests that the work skipped or deleted, since a run turns green without them too.
func (in *inspection) withoutLost(tests []string) []string {
	if len(tests) == 0 {
		return tests
	}
	for _, loss := range code.Losses(in.revisions) {
		tests = slices.DeleteFunc(tests, func(test string) bool { return strings.HasSuffix(test, path.Base(loss.Test)) })
	}
	return tests
}

// changedExpectations returns the tests, snapshots and golden files that expect other values now, if code changed too.
func (in *inspection) changedExpectations() []code.Expectation {
	changed := changedPaths(in.changes)
	if !slices.ContainsFunc(changed, func(path string) bool { return check.IsCode(path) && !code.IsTest(path) }) {
		return nil
	}
	expectations := code.ChangedExpectations(in.revisions)
	for _, c := range in.changes {
		edited := c.From != "" && c.To != ""
		if edited && slices.Contains([]string{".snap", ".golden"}, path.Ext(c.Path)) {
			expectations = append(expectations, code.Expectation{Path: c.Path})
		}
	}
	return expectations
}

// commitTime returns when a commit was made, or the zero time.
func (g *Gate) commitTime(ctx context.Context, commit string) time.Time {
	if commit == "" {
		return time.Time{}
	}
	at, _ := time.Parse(time.RFC3339, g.Store.Project.Value(ctx, "show", "--no-patch", "--no-show-signature", "--format=%cI", commit))
	return at
}
