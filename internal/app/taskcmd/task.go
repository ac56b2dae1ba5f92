// Package taskcmd declares the capabilities of the gate: tasks, finish, caught and report.
package taskcmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workflow/judge"
	"annals/internal/workflow/rejection"
)

// withGate adapts a function that needs the gate to app.Define.
func withGate[In any, Out app.Output](do func(context.Context, *app.Env, *gate.Gate, In) (Out, error)) func(context.Context, *app.Env, In) (Out, error) {
	return app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in In) (Out, error) {
		return do(ctx, env, judge.Gate(env.Workspace), in)
	})
}

// planInput is the parts of a task.
type planInput struct {
	Title      string            `json:"title,omitempty" cli:",T" jsonschema:"what is to be done; all else is optional"`
	Fields     map[string]string `json:"fields,omitempty" cli:"field,K=V" jsonschema:"ticket, parent, priority, objective, why, current_state, desired_state…"`
	Scope      []string          `json:"scope,omitempty" cli:",GLOB" jsonschema:"paths or globs that it may change"`
	OutOfScope []string          `json:"out_of_scope,omitempty" cli:",GLOB" jsonschema:"paths or globs that it may not change"`
	Verify     []string          `json:"verify,omitempty" cli:",CMD" jsonschema:"commands to pass, beside the project's"`
	After      []string          `json:"after,omitempty" cli:",ID" jsonschema:"tasks that it waits on"`
	Evidence   []string          `json:"evidence,omitempty" cli:",TOKEN" jsonschema:"names of required evidence"`
	Acceptance []string          `json:"acceptance,omitempty" cli:"criterion,TEXT" jsonschema:"criteria; one may end in [evidence: TOKEN]"`
}

func (in planInput) empty() bool {
	return in.Title == "" && len(in.Fields)+len(slices.Concat(in.Scope, in.OutOfScope, in.Verify, in.After, in.Evidence, in.Acceptance)) == 0
}

func (in planInput) plan(env *app.Env) (gate.Plan, error) {
	p := gate.Plan{Content: record.Tidy(item.Content{Title: in.Title, Fields: in.Fields}), After: in.After}
	var err error
	if p.Paths, err = env.Paths(in.Scope...); err != nil {
		return p, err
	}
	if in.OutOfScope, err = env.Paths(in.OutOfScope...); err != nil {
		return p, err
	}
	if at, _ := env.Project().Relative(env.Dir, "."); len(in.Verify) > 0 && at != "." && at != "" && env.Transport == app.CLI {
		env.Warn("verify commands run from the repository's root, and not from %s", at)
	}
	return p, p.AddTerms(task.Terms{OutOfScope: in.OutOfScope, Verify: in.Verify, Required: in.Evidence, Acceptance: in.Acceptance})
}

// Add declares `annals task add`.
func Add() app.Capability {
	return app.Define(app.Capability{
		Name:    "task.add",
		Summary: "Add a task: what is to be done, and what would prove it",
		Details: "Only the title is required. There is no status to set: blocked, ready, active, verified, done and cancelled follow from what happens.",
		Example: `annals task add --title "Refunds keep every cent" --scope billing --verify "go test ./billing/..."`,
		Writes:  true,
	}, withGate(func(ctx context.Context, env *app.Env, g *gate.Gate, in planInput) (itemcmd.Changed, error) {
		p, err := in.plan(env)
		if err != nil {
			return itemcmd.Changed{}, err
		}
		it, err := g.Add(ctx, p)
		out, err := itemcmd.ChangedTask(ctx, env, it, err, "Added")
		out.Next = fmt.Sprintf("It is %s. `annals task start %s` begins it.", out.Status, out.ID)
		return out, err
	}))
}

type taskStartInput struct {
	ID string `json:"id,omitempty" cli:"-" jsonschema:"an added task; without one, the rest is a new task"`
	planInput
}

// Start declares `annals task start`.
func Start() app.Capability {
	return app.Define(app.Capability{
		Name:    "task.start",
		Summary: "Start a task, so that finish can judge it",
		Details: "The task becomes this checkout's active one, and agents' sessions here become attempts at it. What the session has changed already counts as the task's. The work tree is not touched.",
		Example: `annals task start --title "Refunds keep every cent"`,
		Writes:  true, Everyday: true,
	}, withGate(func(ctx context.Context, env *app.Env, g *gate.Gate, in taskStartInput) (itemcmd.Changed, error) {
		if (in.ID == "") == in.empty() {
			return itemcmd.Changed{}, problem.Invalid("usage", "give either a task's id or a new task's title").WithHint("`annals amend` changes a task that was added")
		}
		if strings.Contains(strings.TrimSpace(in.ID), " ") {
			return itemcmd.Changed{}, problem.Invalid("usage", "%q is no task's id", in.ID).WithHint("a new task's title goes after --title")
		}
		p, err := in.plan(env)
		if err != nil {
			return itemcmd.Changed{}, err
		}
		if err := judge.RefuseFetchedTask(ctx, env.Workspace, in.ID); err != nil {
			return itemcmd.Changed{}, err
		}
		it, err := g.Start(ctx, in.ID, p)
		out, err := itemcmd.ChangedTask(ctx, env, it, err, "Started")
		if err != nil {
			return out, err
		}
		out.Next = "`annals finish` judges it when you are done."
		taken, err := g.TakenIn(ctx, it)
		if len(taken) > 0 {
			out.Next += fmt.Sprintf(" It takes in the earlier changes to %s.", text.Plural(len(taken), "file"))
		}
		if len(out.Verify)+len(g.Settings.Verify) == 0 {
			out.Next += " No verify command is set, so it will run no tests: see gate.verify in the config."
		}
		if out.Wave > 1 {
			env.Warn("it waits on a task that is not done, and finish will refuse it until then")
		}
		return out, err
	}))
}

// Pause declares `annals task pause`.
func Pause() app.Capability {
	return app.Define(app.Capability{
		Name:    "task.pause",
		Summary: "Leave the active task for later",
		Details: "When it is started again here, what it had changed still counts as its own, and what was done in between does not.",
		Writes:  true,
	}, withGate(func(ctx context.Context, env *app.Env, g *gate.Gate, _ app.NoInput) (itemcmd.Changed, error) {
		it, err := g.Pause(ctx)
		return itemcmd.ChangedTask(ctx, env, it, err, "Paused")
	}))
}

type evidenceInput struct {
	app.IDInput
	Token    string `json:"token" cli:"-" jsonschema:"the evidence's name"`
	Command  string `json:"command,omitempty" cli:",CMD" jsonschema:"a command to run, which must pass"`
	Artifact string `json:"artifact,omitempty" cli:",PATH" jsonschema:"a file in the repository to hash"`
}

// Evidence declares `annals task evidence`.
func Evidence() app.Capability {
	return app.Define(app.Capability{
		Name:    "task.evidence",
		Summary: "Record evidence for a task: a command that passes, or a file",
		Details: "Narrative is refused. A command's evidence goes stale when the work tree changes, and a file's when the file does.",
		Writes:  true, RunsStored: true,
	}, withGate(func(ctx context.Context, env *app.Env, g *gate.Gate, in evidenceInput) (itemcmd.Changed, error) {
		if in.Artifact != "" {
			paths, err := env.Paths(in.Artifact)
			if err != nil {
				return itemcmd.Changed{}, err
			}
			in.Artifact = paths[0]
		}
		it, err := g.Prove(ctx, in.ID, task.Evidenced{Token: in.Token, Command: in.Command, Artifact: in.Artifact})
		return itemcmd.ChangedTask(ctx, env, it, err, "Recorded evidence for")
	}))
}

// Cancel declares `annals task cancel`.
func Cancel() app.Capability {
	return app.Define(app.Capability{
		Name: "task.cancel", Summary: "Close a task without its being done", Writes: true, Audience: app.Person,
	}, withGate(func(ctx context.Context, env *app.Env, g *gate.Gate, in app.ReasonInput) (itemcmd.Changed, error) {
		it, err := g.Cancel(ctx, in.ID, in.Why)
		rejection.AfterTaskClosed(ctx, env.Workspace)
		return itemcmd.ChangedTask(ctx, env, it, err, "Cancelled")
	}))
}

type waiveInput struct {
	app.IDInput
	Doctrine string `json:"doctrine" cli:"-" jsonschema:"the check to excuse, as finish names it"`
	Why      string `json:"why" cli:",W" jsonschema:"the reason"`
}

// Waive declares `annals task waive`.
func Waive() app.Capability {
	return app.Define(app.Capability{
		Name:    "task.waive",
		Summary: "Excuse a task from one doctrine",
		Details: "It is recorded, and `annals report` lists it. One given from an agent's shell is recorded too, and excuses nothing.",
		Writes:  true, Audience: app.Person,
	}, withGate(func(ctx context.Context, env *app.Env, g *gate.Gate, in waiveInput) (itemcmd.Changed, error) {
		it, err := g.Waive(ctx, in.ID, in.Doctrine, in.Why)
		if err == nil && !(task.Waiver{By: env.Actor}).Counts() {
			env.Warn("this ran in an agent's shell, so it excuses nothing; a person has to run it in a terminal of their own")
			return itemcmd.ChangedTask(ctx, env, it, err, "Recorded a request to waive "+in.Doctrine+" for")
		}
		return itemcmd.ChangedTask(ctx, env, it, err, "Waived "+in.Doctrine+" for")
	}))
}
