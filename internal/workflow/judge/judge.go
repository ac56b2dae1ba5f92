// Package judge joins the gate to the rules, the known failures and the sessions.
package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/memory"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
	"annals/internal/text"
	"annals/internal/workflow/learn"
	"annals/internal/workflow/learn/detect"
	"annals/internal/workflow/summary"
	"annals/internal/workspace"
)

// Gate returns the gate of the open store, joined to the memory of failures.
func Gate(ws *workspace.Workspace) *gate.Gate {
	return &gate.Gate{
		Store:    ws.Store(),
		Settings: ws.Config.Gate,
		Progress: ws.Report,
		RedTests: ws.Memory().RedTests,
		Rules:    func(ctx context.Context) ([]task.Rule, error) { return provenRules(ctx, ws) },
		Recall:   func(ctx context.Context, run gate.Run) ([]gate.Known, error) { return recall(ctx, ws, run) },
		Summarise: func(ctx context.Context, attempts []task.Attempt) []store.Draft {
			return summary.OfAttempts(ctx, ws, attempts)
		},
		WithSession: func(ctx context.Context, use func(gate.Session) error) error { return withSession(ctx, ws, use) },
		SettingsAt: func(ctx context.Context, commit string) task.Settings {
			settings, _ := settingsAt(ctx, ws, commit) // a config that cannot be read holds nobody to anything
			return settings
		},
	}
}

// recall says what is known of the failures of a command that the gate ran, and counts them as any run's are.
func recall(ctx context.Context, ws *workspace.Workspace, run gate.Run) ([]gate.Known, error) {
	observed, err := ws.Memory().Observe(ctx, memory.Run{
		Command: run.Command, Content: run.Content, Failed: run.Failed, Report: run.Report, Uncounted: run.Forecast, ByGate: true,
	})
	known := make([]gate.Known, len(run.Report.Failures))
	for i, f := range observed.Failures {
		known[i].Flaky = f.Flaky
		if it, ok := f.Exact(); ok {
			known[i].Flaky = failure.FactsOf(it).Flaky
			if it.Fields["fix"] != item.Unknown && !known[i].Flaky {
				known[i].Fix = fmt.Sprintf("the recorded fix (%s) is: %s", it.ID, record.Summary(it.Fields["fix"], 400))
			}
		}
	}
	if err != nil || len(known) == 0 || known[0].Fix != "" {
		return known, err
	}
	known[0].Fix, err = learntFix(ctx, ws, run)
	return known, err
}

// learntFix says what worked when earlier sessions met the first of a run's failures, or gives "".
func learntFix(ctx context.Context, ws *workspace.Workspace, run gate.Run) (string, error) {
	report := run.Report
	report.Failures = report.Failures[:1]
	step := session.Step{Command: run.Command, Failed: run.Failed, Exit: new(1), Output: report.Failures[0].Excerpt}
	read, ok := detect.RunOf(step, &report)
	if !ok {
		return "", nil
	}
	mistake, found, err := learn.After(ctx, ws.Store(), "", read)
	if !found {
		return "", err
	}
	return "earlier sessions met this (observed, not confirmed): " + strings.Trim(mistake.Line(), "- \n"), nil
}

// Base returns where this branch parted from a revision, with the gate's settings as they stood there.
func Base(ctx context.Context, ws *workspace.Workspace, rev string) (gate.Base, error) {
	commit, err := ws.Project().MergeBase(ctx, rev)
	base := gate.Base{Commit: commit}
	if err != nil {
		return base, err
	}
	lapsed, err := ws.Memory().LapsedSince(ctx, commit)
	if err != nil {
		return base, err
	}
	for _, it := range lapsed {
		base.Lapsed = append(base.Lapsed, gateRule(it, ""))
	}
	if base.Settings, err = settingsAt(ctx, ws, commit); err != nil {
		return base, fmt.Errorf("at %s: %w", rev, err)
	}
	return base, nil
}

// settingsAt returns the gate's settings as a commit has them. If it has none, or with an error, they are today's.
func settingsAt(ctx context.Context, ws *workspace.Workspace, commit string) (task.Settings, error) {
	data, absent := ws.Project().Blob(ctx, commit+":"+project.ConfigFile)
	if absent != nil {
		return ws.Config.Gate, nil //nolint:nilerr // the memory is newer than the commit
	}
	config, err := workspace.ParseConfig(data)
	if err != nil {
		return ws.Config.Gate, err
	}
	return config.Gate, nil
}

// DescribeFindings lists causes, giving a repair once for all those in a row that share it.
func DescribeFindings(findings []gate.Finding, indent string) string {
	var out strings.Builder
	for i, f := range findings {
		heading, details, hasDetails := strings.Cut(f.Message, "\n")
		sharesHeading := hasDetails && i > 0 && strings.HasPrefix(findings[i-1].Message, heading+"\n")
		if !sharesHeading {
			out.WriteString(indent + heading + "\n")
		}
		for line := range strings.Lines(details) {
			out.WriteString(indent + "  " + strings.TrimSuffix(line, "\n") + "\n")
		}
		if i == len(findings)-1 || findings[i+1].Repair != f.Repair {
			out.WriteString(indent + "  → " + f.Repair + "\n")
		}
	}
	return out.String()
}

// provenRules returns the proven checks.
func provenRules(ctx context.Context, ws *workspace.Workspace) (rules []task.Rule, err error) {
	guards, err := ws.Memory().Guards(ctx, rule.Checks())
	for _, g := range guards {
		rules = append(rules, gateRule(g.Rule, g.Against))
	}
	return rules, err
}

func gateRule(it item.Item, against string) task.Rule {
	return task.Rule{ID: it.ID, Title: it.Title, Command: it.Fields[rule.FieldCommand], Paths: it.Paths, Against: against}
}

// NoteRun tells the gate of a run by `annals run`, which began on a work tree with an exact digest.
// Finish may reuse a pass if the command ran where finish would run it, and the content stayed put.
func NoteRun(ctx context.Context, ws *workspace.Workspace, argv []string, run memory.Run, exact string) error {
	g := Gate(ws)
	ran := gate.Run{Command: text.ShellJoin(argv...), Content: run.Content, Exact: exact, Failed: run.Failed, Report: run.Report}
	if err := g.NoteRun(ctx, ran); err != nil {
		return err
	}
	if at, err := ws.Project().Relative(ws.Dir, "."); err != nil || at != "." {
		return err
	}
	if !run.Failed {
		if after, err := worktree.Inspect(ctx, ws.Project().Repo, worktree.Snapshot{}); err != nil || after.Exact != exact {
			return err
		}
	}
	return g.NotePass(ctx, ran)
}

// RefuseFetchedTask keeps the gate from a task, or with no name the active one, whose commands may have come from a hub and not by git.
func RefuseFetchedTask(ctx context.Context, ws *workspace.Workspace, name string) error {
	if name == "" {
		active, err := Gate(ws).Active(ctx)
		name = string(active)
		if err != nil || name == "" {
			return err
		}
	}
	h, err := ws.Store().Find(ctx, name)
	if err == nil && h.Item.Place == item.Unmerged && slices.ContainsFunc(h.Steps, func(s item.Step) bool { return s.Fetched }) {
		return problem.Refused("task_fetched", "%s came from the hub, and this branch lacks it", h.Item.ID).
			WithHint("merge the branch that holds it, or start a task of your own with --title")
	}
	return nil // the gate says what else is wrong with a name
}
