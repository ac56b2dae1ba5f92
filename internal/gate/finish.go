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

// Finish judges a claim by every doctrine. Unless it is a forecast, a refusal is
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
	var summaries []store.Draft
	if j.Accepted && g.Summarise != nil {
		summaries = g.Summarise(ctx, task.FactsOf(in.task).Attempts)
	}
	return j, g.Store.Locked(ctx, func() error {
		if active, err := g.Active(ctx); err != nil || active != in.task.ID {
			return cmp.Or[error](err, problem.Invalid("task_not_active", "task %s stopped being active while it was judged", in.task.ID).
				WithHint("`annals show %s` says what became of it", in.task.ID))
		}
		draft := store.Draft{Item: in.task.ID, Op: task.OpRefused, Body: in.record(j)}
		if !j.Accepted {
			return g.Store.Note(ctx, draft)
		}
		draft.Op = task.OpFinished
		if _, err := g.Store.Commit(ctx, append(summaries, draft)...); err != nil {
			return err
		}
		return g.deactivate(ctx, in, c.Outcome == task.Completed)
	})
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
	return j, nil
}

// record returns a judgement as an event holds it.
func (in *inspection) record(j Judgement) task.Judged {
	terms, _ := event.Marshal(in.now) // plain data always encodes
	in.inputs[task.InContent], in.inputs[task.InCommands] = []string{in.content.All}, []string{string(terms)}
	in.inputs[task.InNote] = []string{in.Store.Redactor().Text(strings.TrimSpace(in.Note))}
	body := task.Judged{Outcome: in.Outcome, Note: strings.TrimSpace(in.Note), Results: map[string]string{}, Digests: map[string]string{}, Retried: in.retried}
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
