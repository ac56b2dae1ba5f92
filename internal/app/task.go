package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/item"
)

// withGate adapts a function that needs the gate to define.
func withGate[In any, Out Output](do func(context.Context, *Call, *gate.Gate, In) (Out, error)) func(context.Context, *Call, In) (Out, error) {
	return withStore(func(ctx context.Context, c *Call, _ *store.Store, in In) (Out, error) {
		return do(ctx, c, c.gate(), in)
	})
}

// changedTask is the answer of a capability that changes a task.
func (c *Call) changedTask(ctx context.Context, it item.Item, err error, said string) (Changed, error) {
	if err != nil {
		return Changed{}, err
	}
	views, err := c.views(ctx, it)
	return Changed{Item: views[0], said: said}, err
}

// planInput is the parts of a task.
type planInput struct {
	Title      string            `json:"title,omitempty" cli:",T" jsonschema:"all else is optional"`
	Fields     map[string]string `json:"fields,omitempty" cli:"field,K=V" jsonschema:"ticket, parent, priority, objective, why, current_state, desired_state…"`
	Scope      []string          `json:"scope,omitempty" cli:",GLOB" jsonschema:"paths or globs that it may change"`
	OutOfScope []string          `json:"out_of_scope,omitempty" cli:",GLOB" jsonschema:"those that it may not"`
	Verify     []string          `json:"verify,omitempty" cli:",CMD" jsonschema:"commands to pass, beside the project's"`
	After      []string          `json:"after,omitempty" cli:",ID" jsonschema:"tasks that it waits on"`
	Evidence   []string          `json:"evidence,omitempty" cli:",TOKEN" jsonschema:"names of required evidence"`
	Acceptance []string          `json:"acceptance,omitempty" cli:"criterion,TEXT" jsonschema:"criteria; one may end in [evidence: TOKEN]"`
}

func (in planInput) empty() bool {
	return in.Title == "" && len(in.Fields)+len(slices.Concat(in.Scope, in.OutOfScope, in.Verify, in.After, in.Evidence, in.Acceptance)) == 0
}

func (in planInput) plan(c *Call) (gate.Plan, error) {
	p := gate.Plan{Content: record.Tidy(item.Content{Title: in.Title, Fields: in.Fields}), After: in.After}
	var err error
	if p.Paths, err = c.paths(in.Scope...); err != nil {
		return p, err
	}
	if in.OutOfScope, err = c.paths(in.OutOfScope...); err != nil {
		return p, err
	}
	if at, _ := c.project.Relative(c.Dir, "."); len(in.Verify) > 0 && at != "." && at != "" && c.Transport == CLI {
		c.warn("verify commands run from the repository's root, and not from %s", at)
	}
	for field, values := range map[string][]string{
		task.FieldOutOfScope: in.OutOfScope, task.FieldVerify: in.Verify, task.FieldEvidence: in.Evidence, task.FieldAcceptance: in.Acceptance,
	} {
		if slices.ContainsFunc(values, func(v string) bool { return strings.TrimSpace(v) == "" || strings.Contains(strings.TrimSpace(v), "\n") }) {
			return p, problem.Invalid("invalid_task", "each entry of %s is one line, and not blank", field).WithHint("put a longer command in a script")
		}
		if len(values) > 0 {
			p.Fields[field] = strings.TrimSpace(p.Fields[field] + "\n" + strings.Join(values, "\n"))
		}
	}
	return p, nil
}

func taskAddCapability() Capability {
	return define(Capability{
		Name:    "task.add",
		Summary: "Add a task: what is to be done, and what would prove it",
		Details: "Only the title is required. There is no status to set: blocked, ready, active, verified, done and cancelled follow from what happens.",
		Example: `annals task add --title "Refunds keep every cent" --scope billing --verify "go test ./billing/..."`,
		Writes:  true,
	}, withGate(func(ctx context.Context, c *Call, g *gate.Gate, in planInput) (Changed, error) {
		p, err := in.plan(c)
		if err != nil {
			return Changed{}, err
		}
		it, err := g.Add(ctx, p)
		out, err := c.changedTask(ctx, it, err, "Added")
		out.next = fmt.Sprintf("It is %s. `annals task start %s` begins it.", out.Status, out.ID)
		return out, err
	}))
}

type taskStartInput struct {
	ID string `json:"id,omitempty" cli:"-" jsonschema:"an added task; without one, the rest is a new task"`
	planInput
}

func taskStartCapability() Capability {
	return define(Capability{
		Name:    "task.start",
		Summary: "Start a task, so that finish can judge it",
		Details: "The task becomes this checkout's active one, and agents' sessions here become attempts at it. The work tree is not touched.",
		Example: `annals task start --title "Refunds keep every cent"`,
		Writes:  true, Everyday: true,
	}, withGate(func(ctx context.Context, c *Call, g *gate.Gate, in taskStartInput) (Changed, error) {
		if (in.ID == "") == in.empty() {
			return Changed{}, problem.Invalid("usage", "give either a task's id or a new task's title").WithHint("`annals amend` changes a task that was added")
		}
		if strings.Contains(strings.TrimSpace(in.ID), " ") {
			return Changed{}, problem.Invalid("usage", "%q is no task's id", in.ID).WithHint("a new task's title goes after --title")
		}
		p, err := in.plan(c)
		if err != nil {
			return Changed{}, err
		}
		if err := c.refuseFetchedTask(ctx, in.ID); err != nil {
			return Changed{}, err
		}
		it, err := g.Start(ctx, in.ID, p)
		out, err := c.changedTask(ctx, it, err, "Started")
		if err != nil {
			return out, err
		}
		out.next = "`annals finish` judges it when you are done."
		if len(out.Verify)+len(g.Settings.Verify) == 0 {
			out.next += " No verify command is set, so it will run no tests: see gate.verify in the config."
		}
		if out.Wave > 1 {
			c.warn("it waits on a task that is not done, and finish will refuse it until then")
		}
		return out, nil
	}))
}

func taskPauseCapability() Capability {
	return define(Capability{
		Name:    "task.pause",
		Summary: "Leave the active task for later",
		Details: "When it is started again here, what it had changed still counts as its own, and what was done in between does not.",
		Writes:  true,
	}, withGate(func(ctx context.Context, c *Call, g *gate.Gate, _ noInput) (Changed, error) {
		it, err := g.Pause(ctx)
		return c.changedTask(ctx, it, err, "Paused")
	}))
}

type evidenceInput struct {
	idInput
	Token    string `json:"token" cli:"-" jsonschema:"the evidence's name"`
	Command  string `json:"command,omitempty" cli:",CMD" jsonschema:"a command to run, which must pass"`
	Artifact string `json:"artifact,omitempty" cli:",PATH" jsonschema:"a file in the repository to hash"`
}

func taskEvidenceCapability() Capability {
	return define(Capability{
		Name:    "task.evidence",
		Summary: "Record evidence for a task: a command that passes, or a file",
		Details: "Narrative is refused. A command's evidence goes stale when the work tree changes, and a file's when the file does.",
		Writes:  true, RunsStored: true,
	}, withGate(func(ctx context.Context, c *Call, g *gate.Gate, in evidenceInput) (Changed, error) {
		if in.Artifact != "" {
			paths, err := c.paths(in.Artifact)
			if err != nil {
				return Changed{}, err
			}
			in.Artifact = paths[0]
		}
		it, err := g.Prove(ctx, in.ID, task.Evidenced{Token: in.Token, Command: in.Command, Artifact: in.Artifact})
		return c.changedTask(ctx, it, err, "Recorded evidence for")
	}))
}

type reasonInput struct {
	idInput
	Why string `json:"why" cli:",W" jsonschema:"the reason"`
}

func taskCancelCapability() Capability {
	return define(Capability{
		Name: "task.cancel", Summary: "Close a task without its being done", Writes: true, Audience: Person,
	}, withGate(func(ctx context.Context, c *Call, g *gate.Gate, in reasonInput) (Changed, error) {
		it, err := g.Cancel(ctx, in.ID, in.Why)
		c.noteAbandoned(ctx)
		return c.changedTask(ctx, it, err, "Cancelled")
	}))
}

type waiveInput struct {
	idInput
	Doctrine string `json:"doctrine" cli:"-" jsonschema:"the check to excuse, as finish names it"`
	Why      string `json:"why" cli:",W" jsonschema:"the reason"`
}

func taskWaiveCapability() Capability {
	return define(Capability{
		Name:    "task.waive",
		Summary: "Excuse a task from one doctrine",
		Details: "It is recorded, and `annals report` lists it. One given from an agent's shell is recorded too, and excuses nothing.",
		Writes:  true, Audience: Person,
	}, withGate(func(ctx context.Context, c *Call, g *gate.Gate, in waiveInput) (Changed, error) {
		it, err := g.Waive(ctx, in.ID, in.Doctrine, in.Why)
		if err == nil && !(task.Waiver{By: c.Actor}).Counts() {
			c.warn("this ran in an agent's shell, so it excuses nothing; a person has to run it in a terminal of their own")
			return c.changedTask(ctx, it, err, "Recorded a request to waive "+in.Doctrine+" for")
		}
		return c.changedTask(ctx, it, err, "Waived "+in.Doctrine+" for")
	}))
}

// isTask reports whether a name is that of a task.
func isTask(ctx context.Context, s *store.Store, name string) bool {
	h, err := s.Find(ctx, name)
	return err == nil && h.Item.Type == task.Type
}

// amendTask is amend for a task, whose paths are its scope.
func (c *Call) amendTask(ctx context.Context, in amendInput, paths []string) (Changed, error) {
	given := record.Tidy(item.Content{Title: in.Title, Fields: in.Fields})
	a := item.Amendment{Title: given.Title, Fields: given.Fields, Paths: paths}
	for _, field := range in.Unset {
		if field = record.FieldName(field); field == item.PathsField {
			a.Paths = []string{}
		} else {
			a.Fields[field] = ""
		}
	}
	it, err := c.gate().Amend(ctx, in.ID, a)
	if weakened := gate.Weakened(it); err == nil && len(weakened) > 0 {
		c.warn("finish holds the task to the terms that it was started with, and %s; if those were a mistake, "+
			"a person can run `annals task cancel %.8s --why W` and start another", weakened[0], string(it.ID))
	}
	return c.changedTask(ctx, it, err, "Amended")
}

// standingRows describes what is derived about a task.
func standingRows(s *gate.Standing, add func(label string, value any)) {
	list := func(label string, values []string) {
		if len(values) > 0 {
			add(label, strings.Join(values, "\n"))
		}
	}
	var evidence, attempts, waivers []string
	for _, token := range s.Missing(s.Required) {
		evidence = append(evidence, token+": none recorded")
	}
	for _, e := range s.Evidence {
		line := e.Token + ": " + e.Command + e.Artifact
		if e.Stale {
			line += " (stale)"
		}
		evidence = append(evidence, line)
	}
	for _, a := range s.Attempts {
		attempts = append(attempts, fmt.Sprintf("#%d %s, session %s", a.Number, a.Agent, a.Session))
	}
	for _, w := range s.Waivers {
		waivers = append(waivers, fmt.Sprintf("%s, by %s (%s): %s", w.Doctrine, w.By, w.By.Kind, w.Why))
	}
	if s.Wave > 0 {
		add("Wave", fmt.Sprint(s.Wave, map[bool]string{true: ", safe in parallel"}[s.ParallelSafe]))
	}
	list("Proof", evidence)
	list("Attempts", attempts)
	list("Waived", waivers)
	if h := s.Handover; h != nil {
		add("Left as", h.Outcome+": "+h.Note)
	}
	when := func(label string, at time.Time) {
		if !at.IsZero() {
			add(label, at.Format(minuteLayout))
		}
	}
	when("Started", s.StartedAt)
	when("Verified", s.VerifiedAt)
	when("Completed", s.CompletedAt)
}
