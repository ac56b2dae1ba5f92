package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/gate/task"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/text"
)

// Finding is one cause of a refusal, and the way to mend it.
type Finding struct {
	Message string `json:"message"`
	Repair  string `json:"repair"`
	Path    string `json:"path,omitempty"`
	Old     bool   `json:"old,omitempty" jsonschema:"it is a failure that was there before the work began"`
}

// Verdict is what one doctrine found.
type Verdict struct {
	Name     string    `json:"name"`
	Result   string    `json:"result" jsonschema:"pass, fail or skipped"`
	Findings []Finding `json:"findings"`
	Detail   string    `json:"detail,omitempty" jsonschema:"what passed, or why it was skipped"`
}

func (v *Verdict) fail(repair, format string, args ...any) {
	v.Findings = append(v.Findings, Finding{Message: fmt.Sprintf(format, args...), Repair: repair})
}

func (v *Verdict) skip(format string, args ...any) {
	v.Result, v.Detail = task.Skipped, fmt.Sprintf(format, args...)
}

// Judgement is the answer to a claim.
type Judgement struct {
	Accepted  bool         `json:"accepted" jsonschema:"no doctrine refused"`
	Doctrines []Verdict    `json:"doctrines"`
	Task      event.ItemID `json:"task,omitempty"`
	Outcome   string       `json:"outcome"`
	Forecast  bool         `json:"forecast" jsonschema:"nothing was written"`
	Retried   []string     `json:"retried,omitempty" jsonschema:"commands that were run again because only known flakes failed"`

	NoTask    bool     `json:"no_task,omitempty" jsonschema:"no task was started, so it judged the session's changes, or else those not committed"`
	Unchanged bool     `json:"nothing_changed,omitempty" jsonschema:"no file has changed since the baseline"`
	Uncovered []string `json:"unchecked_criteria,omitempty" jsonschema:"the acceptance criteria that no evidence covers"`
	Old       []string `json:"old_failures,omitempty" jsonschema:"failures from before the work that gate.accept_old_failures lets stand"`
	Widened   string   `json:"scope_widened,omitempty" jsonschema:"how an agent widened the scope that it had set"`

	// Changed holds the files that the work changed, and Base the commit that it began on.
	Changed []string `json:"-"`
	Base    string   `json:"-"`
}

// A doctrine fills in its verdict. An error means that it could not run, which refuses.
type doctrine func(*inspection, context.Context, *Verdict) error

func doctrineNamed(name string) doctrine {
	return map[string]doctrine{
		task.Verification: (*inspection).verification,
		task.Scope:        (*inspection).scope,
		task.HasEvidence:  (*inspection).evidence,
		task.Dependencies: (*inspection).dependencies,
		task.Blockers:     (*inspection).blockers,
		task.State:        (*inspection).state,
		task.TestsIntact:  (*inspection).testsIntact,
		task.GateIntact:   (*inspection).gateIntact,
		task.Rules:        (*inspection).rules,
		task.Note:         (*inspection).note,
	}[name]
}

// Finish judges a claim by every doctrine, with or without a task. Unless it is a forecast, a refusal is
// noted in the local store, and anything else is written to the ledger and ends the task's being active.
func (g *Gate) Finish(ctx context.Context, c Claim) (Judgement, error) {
	c.Outcome = cmp.Or(c.Outcome, task.Completed)
	if !slices.Contains(task.Outcomes(), c.Outcome) {
		return Judgement{}, problem.Invalid("usage", "%q is no outcome", c.Outcome).WithHint("they are: %s", strings.Join(task.Outcomes(), ", "))
	}
	in, err := g.newInspection(ctx, c)
	if err != nil {
		return Judgement{}, err
	}
	j, err := in.judge(ctx, task.Doctrines())
	if err != nil || c.Forecast {
		return j, err
	}
	if in.task.ID == "" && j.Unchanged && c.Outcome == task.Completed {
		return j, nil // there is no work to record
	}
	var summaries []store.Draft
	if j.Accepted && g.Summarise != nil {
		summaries = g.Summarise(ctx, in.facts.Attempts)
	}
	err = g.Store.Locked(ctx, func() error { return in.conclude(ctx, &j, summaries) })
	return j, err
}

// conclude records a judgement, along with other events if it is an acceptance. The caller holds the lock.
func (in *inspection) conclude(ctx context.Context, j *Judgement, drafts []store.Draft) error {
	active, err := in.Active(ctx)
	switch {
	case err != nil:
		return err
	case in.unnamed && active != "":
		return problem.Invalid("task_active", "task %s was started while the work was judged", active).WithHint("finish again")
	case !in.unnamed && active != in.task.ID:
		return problem.Invalid("task_not_active", "task %s stopped being active while it was judged", in.task.ID).
			WithHint("`annals show %s` says what became of it", in.task.ID)
	case in.task.ID == "":
		if in.task, err = in.addUnnamed(ctx, j.Changed); err != nil {
			return err
		}
		j.nameTask(in.task.ID)
	}
	body := in.record(*j)
	if !j.Accepted {
		return in.Store.Note(ctx, store.Draft{Item: in.task.ID, Op: task.OpRefused, Body: body})
	}
	done := in.Outcome == task.Completed
	if done {
		if in.past, err = in.history(ctx); err != nil {
			return err
		}
		in.noteChecks(ctx, &body)
		continued, err := in.continuations(ctx)
		if err != nil {
			return err
		}
		drafts = append(drafts, continued...)
	}
	if _, err := in.Store.Commit(ctx, append(drafts, store.Draft{Item: in.task.ID, Op: task.OpFinished, Body: body})...); err != nil {
		return err
	}
	return in.deactivate(ctx, in, done)
}

// nameTask gives a judgement the task that was made for it.
func (j *Judgement) nameTask(id event.ItemID) {
	j.Task = id
	for _, v := range j.Doctrines {
		for i, f := range v.Findings {
			v.Findings[i].Repair = strings.Replace(f.Repair, "waive "+someTask, "waive "+string(id), 1)
		}
	}
}

// noteChecks adds to an acceptance what a reviewer cannot see from another clone: what was run, and what went from red to green.
func (in *inspection) noteChecks(ctx context.Context, body *task.Judged) {
	const mostCommands, mostTests = 20, 50
	since := in.baseline.WorkBegan
	if since.IsZero() {
		since = in.commitTime(ctx, in.tree.Head)
	}
	ran, mended := in.past.checksSince(since, in.Store.Branch)
	mended = in.withoutLost(mended)
	for _, command := range in.reused {
		ran = task.WithRun(ran, task.Ran{Command: in.commandName(command), Passed: true})
	}
	body.Ran = ran[max(len(ran)-mostCommands, 0):]
	body.Mended = mended[:min(len(mended), mostTests)]
}

// cheapDoctrines are those that run no command, and that can hold at any point of the work.
func cheapDoctrines() []string {
	return []string{task.Scope, task.State, task.TestsIntact, task.GateIntact}
}

// judge runs the named doctrines. The only error is that the user stopped a command.
func (in *inspection) judge(ctx context.Context, names []string) (Judgement, error) {
	j := Judgement{Accepted: true, Task: in.task.ID, Outcome: in.Outcome, Forecast: in.Forecast}
	for _, name := range names {
		v := Verdict{Name: name, Result: task.Pass, Findings: []Finding{}}
		var err error
		switch waiver := in.waiver(name); {
		case waiver != nil:
			v.skip("waived by %s: %s", waiver.By, waiver.Why)
		case in.Outcome != task.Completed && name != task.Note: // owning up must never be harder than claiming to be done
			v.skip("the outcome is %s", in.Outcome)
		default:
			err = doctrineNamed(name)(in, ctx, &v)
		}
		if err != nil {
			e := problem.From(err)
			if e.Code == codeInterrupted {
				return j, err
			}
			v.fail(e.Hint, "it could not be checked: %s", e.Message)
		}
		if len(v.Findings) > 0 {
			v.Result, j.Accepted = task.Fail, false
		}
		j.Doctrines = append(j.Doctrines, v)
	}
	j.Retried = in.retried
	j.Old = in.old
	j.NoTask = in.unnamed
	j.Changed = changedPaths(in.changes)
	j.Base = cmp.Or(in.baseline.Commit, in.baseline.Snapshot.Head)
	j.Unchanged = len(j.Changed) == 0 && in.changesErr == nil
	if in.Outcome == task.Completed {
		j.Uncovered = in.uncovered()
		j.Widened = Widened(in.task)
	}
	return j, nil
}

// uncovered returns the criteria that name no evidence, or whose evidence is missing or stale.
func (in *inspection) uncovered() []string {
	return slices.DeleteFunc(union(in.then.Terms.Acceptance, in.now.Terms.Acceptance), in.facts.Covers)
}

// record returns a judgement as an event holds it.
func (in *inspection) record(j Judgement) task.Judged {
	terms, _ := event.Marshal(in.now) // plain data always encodes
	in.inputs[task.InContent] = []string{in.tree.Exact}
	in.inputs[task.InCommands] = []string{string(terms)}
	in.inputs[task.InNote] = []string{in.Store.Redactor().Text(strings.TrimSpace(in.Note))}
	body := task.Judged{Outcome: in.Outcome, Note: strings.TrimSpace(in.Note), Results: map[string]string{}, Digests: map[string]string{}, Retried: in.retried}
	body.Old = j.Old
	body.Unchanged = j.Unchanged && j.Accepted && in.Outcome == task.Completed
	for input, parts := range in.inputs {
		body.Digests[input] = event.Digest(parts...)
	}
	for _, v := range j.Doctrines {
		body.Results[v.Name] = v.Result
		if v.Result == task.Fail {
			body.Causes = append(body.Causes, v.Name+": "+text.Line(v.Findings[0].Message, 200))
		}
	}
	body.OnlyFlakes = in.onlyFlakes && slices.Equal(body.Refusing(), []string{task.Verification})
	return body
}
