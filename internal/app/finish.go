package app

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/app/page"
	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/memory"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/store/item"
	"annals/internal/store/project"
)

// gate returns the gate of the open store, joined to the memory of failures.
func (c *Call) gate() *gate.Gate {
	g := &gate.Gate{
		Store: c.store, Settings: c.Config.Gate, Progress: c.Progress,
		Rules: c.rulesForGate, Recall: c.recallForGate, RedTests: memory.New(c.store).RedTests, Summarise: c.summariseAttempts,
	}
	if g.Progress == nil {
		g.Progress = func(string) {}
	}
	return g
}

// recallForGate says what is known of the failures of a command that the gate ran, and counts them as any run's are.
func (c *Call) recallForGate(ctx context.Context, run gate.Run) ([]gate.Known, error) {
	observed, err := memory.New(c.store).Observe(ctx, memory.Run{
		Command: run.Command, Content: run.Content, Failed: run.Failed, Report: run.Report, Uncounted: run.Forecast, ByGate: true,
	})
	known := make([]gate.Known, len(run.Report.Failures))
	for i, f := range observed.Failures {
		known[i].Flaky = f.Flaky
		if it, ok := f.Exact(); ok {
			if known[i].Flaky = failure.FactsOf(it).Flaky; it.Fields["fix"] != item.Unknown && !known[i].Flaky {
				known[i].Fix = fmt.Sprintf("the recorded fix (%s) is: %s", it.ID, record.Summary(it.Fields["fix"], 400))
			}
		}
	}
	return known, err
}

// base returns where this branch parted from a revision, with the gate's settings as they stood there.
func (c *Call) base(ctx context.Context, rev string) (gate.Base, error) {
	commit, err := c.project.MergeBase(ctx, rev)
	base := gate.Base{Commit: commit, Settings: c.Config.Gate}
	if err != nil {
		return base, err
	}
	lapsed, err := memory.New(c.store).LapsedSince(ctx, commit)
	if err != nil {
		return base, err
	}
	for _, it := range lapsed {
		base.Lapsed = append(base.Lapsed, gateRule(it, ""))
	}
	if data, absent := c.project.Blob(ctx, commit+":"+project.ConfigFile); absent == nil {
		config, err := parseConfig(data)
		if err != nil {
			return base, fmt.Errorf("at %s: %w", rev, err)
		}
		base.Settings = config.Gate
	}
	return base, nil
}

type finishInput struct {
	ID      string `json:"id,omitempty" cli:"-" jsonschema:"the task (default: the active one)"`
	Outcome string `json:"outcome,omitempty" jsonschema:"completed (default), partial, blocked, no_match or failed"`
	Note    string `json:"note,omitempty" cli:",TEXT" jsonschema:"the next action or reason, unless completed"`
	Check   bool   `json:"check,omitempty" jsonschema:"forecast; write nothing"`
	Base    string `json:"base,omitempty" cli:",REV" jsonschema:"with check: judge all since the merge base with REV"`
}

// FinishOutput is the answer of finish.
type FinishOutput struct{ gate.Judgement }

func finishCapability() Capability {
	return define(Capability{
		Name:    "finish",
		Summary: "Claim that the task is done; it is checked, tests and all, and may be refused",
		Details: "There is no override: only a person's `annals task waive` excuses a doctrine. An outcome other than completed needs only " +
			"its note, and returns the task to ready. Exit 1 means that it was refused.",
		Example: "annals finish\nannals finish --outcome partial --note \"the CSV export still rounds\"\nannals finish --check --base origin/main",
		Writes:  true, Everyday: true, RunsStored: true,
	}, withGate(func(ctx context.Context, c *Call, g *gate.Gate, in finishInput) (FinishOutput, error) {
		if err := c.refuseFetchedTask(ctx, in.ID); err != nil {
			return FinishOutput{}, err
		}
		claim := gate.Claim{Task: in.ID, Outcome: in.Outcome, Note: in.Note, Forecast: in.Check}
		if in.Base != "" {
			if !in.Check {
				return FinishOutput{}, problem.Invalid("usage", "--base goes with --check").WithHint("a real finish is judged from the task's start")
			}
			base, err := c.base(ctx, in.Base)
			if err != nil {
				return FinishOutput{}, err
			}
			claim.Base = &base
		}
		j, err := g.Finish(ctx, claim)
		if err == nil && j.Accepted && !j.Forecast {
			c.noteAbandoned(ctx)
		}
		return FinishOutput{j}, err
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
			rows = append(rows, []any{page.Bad(v.Result), v.Name, strings.TrimSpace(describeFindings(v.Findings, ""))})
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
	switch {
	case o.Forecast && o.Accepted:
		p.Line("%v Nothing was written.", page.Good("It would be accepted."))
	case o.Forecast:
		p.Line("%v Nothing was written.", page.Bad("It would be refused."))
	case !o.Accepted:
		p.Line("%v Task %v is not done. Mend these and finish again, or own up with --outcome partial --note TEXT.", page.Bad("Refused."), o.Task)
	case o.Outcome == task.Completed:
		p.Line("%v Task %v is done.", page.Good("Accepted."), o.Task)
		p.NextCommit(project.Dir + " with your change")
	default:
		p.Line("%v Task %v is ready again, and the next session's brief carries the note.", page.Notice("Recorded as "+o.Outcome+"."), o.Task)
	}
}

// describeFindings lists causes, giving a repair once for all those in a row that share it.
func describeFindings(findings []gate.Finding, indent string) string {
	var out strings.Builder
	for i, f := range findings {
		out.WriteString(indent + strings.ReplaceAll(f.Message, "\n", "\n  "+indent) + "\n")
		if i == len(findings)-1 || findings[i+1].Repair != f.Repair {
			out.WriteString(indent + "  → " + f.Repair + "\n")
		}
	}
	return out.String()
}
