package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/gate/activity"
	"annals/internal/gate/task"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

// maxFindings is how many causes of one kind a doctrine names.
const maxFindings = 50

// failEach adds a finding for each of many things, up to maxFindings.
func failEach[T any](v *Verdict, all []T, describe func(T) Finding) {
	for _, one := range all[:min(len(all), maxFindings)] {
		v.Findings = append(v.Findings, describe(one))
	}
	if len(all) > maxFindings {
		v.fail(v.Findings[len(v.Findings)-1].Repair, "and %d more like that", len(all)-maxFindings)
	}
}

// someTask stands for the id of a task that there is none of yet.
const someTask = "TASK"

// orWaive ends a repair with the other way out.
func (in *inspection) orWaive(repair, doctrine string) string {
	return fmt.Sprintf("%s; if it is meant, a person can run `annals task waive %s %s --why WHY`", repair, cmp.Or(string(in.task.ID), someTask), doctrine)
}

func within(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return item.Covers(pattern, path) })
}

// scope: what changed since the start lies in scope.
func (in *inspection) scope(_ context.Context, v *Verdict) error {
	scope := in.then.Terms.Scope
	out := in.outOfScope()
	if len(scope)+len(out) == 0 {
		v.skip("no scope is set")
		return nil
	}
	changed := changedPaths(ownChanges(in.changes))
	v.Detail = text.Plural(len(changed), "file") + " changed"
	failEach(v, slices.DeleteFunc(changed, in.mayChange), func(path string) Finding {
		message := fmt.Sprintf("%s changed, and is not in the scope (%s)", path, strings.Join(scope, ", "))
		repair := in.orWaive("undo the change, or have git ignore the file if it is build output", task.Scope)
		switch {
		case within(out, path):
			message = path + " changed, and is out of scope"
		case in.facts.AgentScope && in.facts.PersonScope == nil:
			repair = fmt.Sprintf("undo the change; or, if the work needs it, widen the scope, which an agent set: "+
				"`annals amend %s --path GLOB`, once for each of its paths, old and new. That is reported", in.task.ID)
		}
		return Finding{Message: message, Repair: repair, Path: path}
	})
	return in.changesErr
}

func (in *inspection) outOfScope() []string {
	return union(in.then.Terms.OutOfScope, in.now.Terms.OutOfScope)
}

func (in *inspection) mayChange(path string) bool {
	scope := in.then.Terms.Scope
	inScope := len(scope) == 0 || within(scope, path) || in.holdsPartOf(path, scope)
	return inScope && !within(in.outOfScope(), path)
}

// holdsPartOf reports whether a path is a submodule in which some of the scope lies, so that a commit there is in scope.
func (in *inspection) holdsPartOf(path string, scope []string) bool {
	isSubmodule := strings.HasSuffix(in.lastVersion(path), submoduleMark)
	return isSubmodule && slices.ContainsFunc(scope, func(pattern string) bool { return strings.HasPrefix(pattern, path+"/") })
}

// evidence: each required token has evidence, and what that covered has not changed.
func (in *inspection) evidence(_ context.Context, v *Verdict) error {
	required := union(in.then.Terms.Required, in.now.Terms.Required)
	in.markStale(in.facts.Evidence, in.tree)
	in.inputs[task.InEvidence] = []string{fmt.Sprint(in.facts.Evidence)}
	if len(required) == 0 {
		v.skip("none is required")
	}
	repair := func(token string) string {
		return fmt.Sprintf("annals task evidence %s %s --command CMD, or --artifact PATH", in.task.ID, token)
	}
	for _, token := range in.facts.Missing(required) {
		v.fail(repair(token), "there is no evidence for %s", token)
	}
	for _, e := range in.facts.Evidence {
		if e.Stale && slices.Contains(required, e.Token) {
			v.fail(repair(e.Token), "the evidence for %s is stale: %s has changed since it was recorded", e.Token, cmp.Or(e.Artifact, "the work tree"))
		}
	}
	return nil
}

// dependencies: every task that it waits on is done, on this branch.
func (in *inspection) dependencies(ctx context.Context, v *Verdict) error {
	waiting, err := in.waitingOn(ctx, in.task)
	in.inputs[task.InDependencies] = []string{}
	for _, other := range waiting {
		in.inputs[task.InDependencies] = append(in.inputs[task.InDependencies], string(other.ID))
		switch {
		case other.Type == "" || other.Place == item.Unmerged:
			v.fail("merge the branch that holds it", "it waits on task %s, which this branch lacks", other.ID)
		case other.Status == task.Ready:
			v.fail("finish that task first", "it waits on task %s, which is not done: %s", other.ID, text.Line(other.Title, 80))
		default:
			v.fail(in.orWaive("do that work in a new task", task.Dependencies), "it waits on task %s, which was %s", other.ID, other.Status)
		}
	}
	if len(task.After(in.task)) == 0 {
		v.skip("it waits on no task")
	}
	return err
}

// waitingOn returns those of a task's dependencies that are not done here.
func (g *Gate) waitingOn(ctx context.Context, it item.Item) (waiting []item.Item, err error) {
	for _, id := range task.After(it) {
		other, err := g.item(ctx, id)
		if err != nil {
			return nil, err
		}
		if other.Status != task.Done || other.Place == item.Unmerged {
			waiting = append(waiting, other)
		}
	}
	return waiting, nil
}

// blockers: no question on the task is open.
func (in *inspection) blockers(ctx context.Context, v *Verdict) error {
	in.inputs[task.InQuestions] = []string{}
	if in.task.ID == "" {
		v.skip("there is no task")
		return nil
	}
	open := index.Filter{Types: []string{"question"}, Status: "open", Keys: []item.Key{index.LinkingTo(in.task.ID)}}
	ids, _, err := in.Store.Index.List(ctx, open, index.Window{})
	if err != nil {
		return err
	}
	questions, err := in.Store.Index.Items(ctx, ids)
	for _, q := range questions {
		if q.Place != item.Unmerged {
			in.inputs[task.InQuestions] = append(in.inputs[task.InQuestions], string(q.ID))
			repair := fmt.Sprintf("get the answer, then `annals answer %s TEXT`; or finish with --outcome blocked", q.ID)
			v.fail(repair, "question %s is open: %s", q.ID, text.Line(q.Title, 120))
		}
	}
	return err
}

// state: the checkout is on the branch that the task began on, with nothing half merged.
func (in *inspection) state(_ context.Context, v *Verdict) error {
	name := func(branch string) string { return cmp.Or(branch, "a detached HEAD") }
	if in.Store.Branch != in.baseline.Branch {
		v.fail("switch back, or move the task here with `annals task pause` and `annals task start "+string(in.task.ID)+"`",
			"the task began on %s, and the checkout is on %s", name(in.baseline.Branch), name(in.Store.Branch))
	}
	if operation := in.Store.Project.UnderWay(); operation != "" {
		v.fail(fmt.Sprintf("`git %s --continue`, or `git %[1]s --abort`", operation), "a %s is under way", operation)
	}
	unmerged := slices.DeleteFunc(slices.Sorted(maps.Keys(in.tree.Dirty)), func(path string) bool { return !in.tree.Dirty[path].Unmerged })
	failEach(v, unmerged, func(path string) Finding {
		return Finding{Message: path + " has an unresolved conflict", Repair: "resolve it, and `git add` it", Path: path}
	})
	in.inputs[task.InBranch] = []string{fmt.Sprint(v.Findings)}
	return nil
}

// testsIntact: no test was deleted or newly skipped, other than with the code that it tested.
func (in *inspection) testsIntact(ctx context.Context, v *Verdict) error {
	revisions, err := revisionsOf(ctx, in.Store.Project.Repo, in.changes, in.baseline.Outlines)
	in.revisions = revisions
	failEach(v, code.Losses(revisions), func(l code.Loss) Finding {
		return Finding{Message: activity.DescribeLoss(l), Repair: in.orWaive("put the test back and make it pass", task.TestsIntact), Path: l.Path}
	})
	return cmp.Or(in.changesErr, err)
}

// note: an outcome other than completed says what is to happen next, or why not.
func (in *inspection) note(_ context.Context, v *Verdict) error {
	const repair = "give it with --note; the next session's brief will carry it"
	switch {
	case strings.TrimSpace(in.Note) != "":
	case in.Outcome == task.Completed:
		v.skip("a completed task needs none")
	case in.Outcome == task.Partial || in.Outcome == task.OutcomeBlocked:
		v.fail(repair, "the outcome %s needs the next action", in.Outcome)
	default:
		v.fail(repair, "the outcome %s needs a reason", in.Outcome)
	}
	return nil
}
