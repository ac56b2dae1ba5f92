package recordcmd

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"annals/internal/agent/shell"
	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/proc"
	"annals/internal/store/worktree"
	"annals/internal/testrun"
	"annals/internal/text"
	"annals/internal/workflow/judge"
)

type runInput struct {
	Command []string `json:"command" cli:"-" jsonschema:"the program and its arguments; no shell reads them"`
}

// RunOutput is the answer of run.
type RunOutput struct {
	Exit     int            `json:"exit_code"`
	Tests    TestCounts     `json:"tests"`
	Failures []RunFailure   `json:"failures"`
	Flaked   []event.ItemID `json:"flaked" jsonschema:"records that this run showed to be flakes"`
}

// TestCounts is how many tests a run reported.
type TestCounts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// RunFailure is a failure in a run.
type RunFailure struct {
	Failure
	Counted bool `json:"counted" jsonschema:"this run added an occurrence"`
	Flaky   bool `json:"flaky"`
}

// Run declares `annals run`.
func Run() app.Capability {
	return app.Define(app.Capability{
		Name:    "run",
		Summary: "Run a command, and if it fails show what is known and count the sighting",
		Details: "Output and the exit code pass through, even when Annals itself cannot work; its own lines go to standard error and " +
			"begin with 'annals:'. Running a test that is still red is not a new occurrence, and red then green on the same content marks " +
			"a flake. The work tree is not touched: sightings stay unsaved until the next write or `annals save`. " +
			"With --json the command's own output goes to standard error.",
		Example: "annals run -- go test ./...",
		Writes:  true, Audience: app.Terminal,
	}, func(ctx context.Context, env *app.Env, in runInput) (RunOutput, error) {
		out := RunOutput{Failures: []RunFailure{}, Flaked: []event.ItemID{}}
		run := memory.Run{Command: strings.Join(in.Command, " ")}
		var parser *testrun.Parser
		var tree worktree.Whole
		command := proc.Command{Args: in.Command, Dir: env.Dir, Stdin: env.Stdin, Stdout: env.Stdout, Stderr: env.Stderr, Watch: io.Discard}
		s, trouble := env.OpenStore(ctx)
		if trouble == nil {
			parser = testrun.NewParser(memory.New(s).ParseOptions())
			command.Watch = parser
			tree, trouble = worktree.Inspect(ctx, s.Project.Repo, worktree.Snapshot{})
			run.Content = tree.Content
		}

		exit, err := proc.Run(command)
		out.Exit, run.Failed = exit.Code, exit.Code != 0
		if err != nil {
			env.Warn("%v", err)
		}
		if trouble == nil && err == nil && !exit.Interrupted {
			run.Report = parser.Report(run.Failed)
			// One that succeeds and shows failures is quoting them, unless it is a test runner told to let them pass.
			run.Uncounted = !run.Failed && len(run.Report.Failures) > 0 && !shell.RunsTests(run.Command)
			trouble = out.observe(ctx, env, in.Command, run, tree.Exact)
		}
		if trouble != nil {
			e := problem.From(trouble)
			env.Warn("nothing was recalled: %s; %s", e.Message, e.Hint)
		}
		return out, nil
	})
}

func (o *RunOutput) observe(ctx context.Context, env *app.Env, argv []string, run memory.Run, exact string) error {
	env.Close() // the command may have pulled or switched branch, so the store is opened afresh
	s, err := env.OpenStore(ctx)
	if err != nil {
		return err
	}
	observed, err := memory.New(s).Observe(ctx, run)
	o.Tests = TestCounts{run.Report.Passed, run.Report.Failed, run.Report.Skipped}
	for _, f := range observed.Failures {
		o.Failures = append(o.Failures, RunFailure{failureOf(f.Recalled), f.Counted, f.Flaky})
	}
	for _, it := range observed.Flaked {
		o.Flaked = append(o.Flaked, it.ID)
	}
	return cmp.Or(err, judge.NoteRun(ctx, env.Workspace, argv, run, exact))
}

// ExitCode is the command's own.
func (o RunOutput) ExitCode() int { return o.Exit }

// Render prints what is known, and nothing after a green run.
func (o RunOutput) Render(p *page.Page) {
	for _, id := range o.Flaked {
		p.Line("%v has now passed on the content that it failed on, and is marked as a flake.", id)
	}
	failures := make([]Failure, len(o.Failures))
	for i, f := range o.Failures {
		failures[i] = f.Failure
	}
	unknown := renderKnown(p, failures)
	unknown = slices.DeleteFunc(unknown, func(f Failure) bool {
		flaky := slices.ContainsFunc(o.Failures, func(r RunFailure) bool { return r.Flaky && r.Fingerprint == f.Fingerprint })
		if flaky {
			p.Line("%v %v", page.Notice("Known flake, which has passed on the same content:"), f.headline())
		}
		return flaky
	})
	if len(unknown) > 0 && o.Exit != 0 {
		p.Line("%v", page.Faint(text.Plural(len(unknown), "failure")+" with no record. Once mended: annals add failure --last-run"))
	}
}
