package taskcmd

import (
	"context"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/problem"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/workflow/fixguard"
	"annals/internal/workflow/judge"
	"annals/internal/workflow/rejection"
)

type finishInput struct {
	ID      string `json:"id,omitempty" cli:"-" jsonschema:"the task (default: the active one)"`
	Outcome string `json:"outcome,omitempty" jsonschema:"completed (default), partial, blocked, no_match or failed"`
	Note    string `json:"note,omitempty" cli:",TEXT" jsonschema:"the next action or reason, unless completed"`
	Check   bool   `json:"check,omitempty" jsonschema:"forecast; write nothing"`
	Base    string `json:"base,omitempty" cli:",REV" jsonschema:"with check: judge all since the merge base with REV"`
}

// FinishOutput is the answer of finish.
type FinishOutput struct {
	gate.Judgement
	UndoneFixes []fixguard.Undone `json:"undone_fixes,omitempty" jsonschema:"old fixes that the work undoes; they refuse nothing"`
}

// Finish declares `annals finish`.
func Finish() app.Capability {
	return app.Define(app.Capability{
		Name:    "finish",
		Summary: "Claim that the work is done; it is checked, tests and all, and may be refused",
		Details: "With no task active it judges what the agent's session has changed, or else what is not committed. " +
			"There is no override: only a person's `annals task waive` excuses a doctrine. An outcome other than completed needs only " +
			"its note, and returns the task to ready. Exit 1 means that it was refused.",
		Example: "annals finish\nannals finish --outcome partial --note \"the CSV export still rounds\"\nannals finish --check --base origin/main",
		Writes:  true, Everyday: true, RunsStored: true,
	}, withGate(func(ctx context.Context, env *app.Env, g *gate.Gate, in finishInput) (FinishOutput, error) {
		if err := judge.RefuseFetchedTask(ctx, env.Workspace, in.ID); err != nil {
			return FinishOutput{}, err
		}
		claim := gate.Claim{Task: in.ID, Outcome: in.Outcome, Note: in.Note, Forecast: in.Check}
		if in.Base != "" {
			if !in.Check {
				return FinishOutput{}, problem.Invalid("usage", "--base goes with --check").WithHint("a real finish is judged from the task's start")
			}
			base, err := judge.Base(ctx, env.Workspace, in.Base)
			if err != nil {
				return FinishOutput{}, err
			}
			claim.Base = &base
		}
		j, err := g.Finish(ctx, claim)
		if err == nil && j.Accepted && !j.Forecast {
			rejection.AfterTaskClosed(ctx, env.Workspace)
		}
		out := FinishOutput{Judgement: j}
		if err == nil && j.Outcome == task.Completed {
			out.UndoneFixes = fixguard.Since(ctx, env.Workspace, j.Base, j.Changed)
		}
		return out, err
	}))
}

// ExitCode is 1 if a doctrine refused.
func (o FinishOutput) ExitCode() int {
	if o.Accepted {
		return 0
	}
	return 1
}

// Render prints each doctrine's result, and each cause with its repair.
func (o FinishOutput) Render(p *page.Page) {
	var rows [][]any
	for _, v := range o.Doctrines {
		switch {
		case v.Result == task.Fail:
			rows = append(rows, []any{page.Bad(v.Result), v.Name, strings.TrimSpace(judge.DescribeFindings(v.Findings, ""))})
		case o.NoTask && v.Name != task.Verification: // most are about a task, so they matter only if they fail
		case v.Result == task.Pass:
			rows = append(rows, []any{page.Good(v.Result), v.Name, page.Faint(v.Detail)})
		case o.Outcome == task.Completed:
			rows = append(rows, []any{page.Faint(v.Result), page.Faint(v.Name), page.Faint(v.Detail)})
		}
	}
	p.Table("  ", rows)
	if len(o.Retried) > 0 {
		p.Line("%v", page.Notice("Run again after known flakes: "+strings.Join(o.Retried, "; ")))
	}
	o.renderLimits(p)
	switch {
	case o.Forecast && o.Accepted:
		p.Line("%v Nothing was written.", page.Good("It would be accepted."))
	case o.Forecast:
		p.Line("%v Nothing was written.", page.Bad("It would be refused."))
	case o.NoTask && !o.Accepted:
		p.Line("%v The work is not done. Mend these and finish again, or own up with --outcome partial --note TEXT.", page.Bad("Refused."))
	case o.Task == "":
		p.Line("%v There was no work to record.", page.Good("Accepted."))
	case o.NoTask && o.Outcome == task.Completed:
		p.Line("%v The work is recorded as task %v.", page.Good("Accepted."), o.Task)
		p.NextCommit(project.Dir + " with your change")
	case !o.Accepted:
		p.Line("%v Task %v is not done. Mend these and finish again, or own up with --outcome partial --note TEXT.", page.Bad("Refused."), o.Task)
	case o.Outcome == task.Completed:
		p.Line("%v Task %v is done.", page.Good("Accepted."), o.Task)
		p.NextCommit(project.Dir + " with your change")
	default:
		p.Line("%v Task %v is ready again, and the next session's brief carries the note.", page.Notice("Recorded as "+o.Outcome+"."), o.Task)
	}
}

// renderLimits says what was judged, and what the judgement does not vouch for.
func (o FinishOutput) renderLimits(p *page.Page) {
	if o.Outcome != task.Completed {
		return
	}
	switch {
	case o.Unchanged && o.NoTask:
		p.Line("%v No task is active, and no change was found to judge. `--check --base REV` judges what is committed.", page.Notice("Nothing changed."))
	case o.Unchanged:
		p.Line("%v No file differs from when the work began.", page.Notice("Nothing changed."))
	case o.NoTask:
		p.Line("No task is active, so it judged the changes to %v: %v", text.Plural(len(o.Changed), "file"), text.Line(strings.Join(o.Changed, ", "), 300))
	}
	if o.Widened != "" {
		p.Line("%v %v", page.Notice("An agent widened the scope that it had set,"), o.Widened)
	}
	for _, u := range o.UndoneFixes {
		p.Line("%v %v", page.Notice("Undoes a fix:"), u.String())
	}
	for _, failure := range o.Old {
		p.Line("%v %v", page.Notice("Still failing, as before the work:"), failure)
	}
	for _, criterion := range o.Uncovered {
		p.Line("%v %v", page.Notice("Not checked, as no evidence covers it:"), criterion)
	}
}
