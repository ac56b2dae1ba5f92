package session

import (
	"cmp"
	"context"
	"path"
	"slices"

	"annals/internal/agent"
	"annals/internal/agent/shell"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
	"annals/internal/testrun"
)

// maxTests is how many results a test step names. Failures come first.
const maxTests = 2000

// Outcome is what recording a tool call found out.
type Outcome struct {
	// Paths are the project's files that it read or edited.
	Paths []string
	// Changed holds the files that it changed, and Discarded says that git put back one that the session had changed.
	Changed   []string
	Discarded bool
	// Changes holds the steps that changed a file, whether the call or git did.
	Changes []Step
	// Planned holds the edits that a call is about to make.
	Planned []Planned
	// Run is set for a command that ran to its end and may have run the project's code.
	Run *Run
	// Quoted is set in its place for a command that only printed what another run did, such as an old log.
	Quoted *Run
	// Command is the step of a command that has ended, as it was recorded. Dir is where one that is about to run will.
	Command *Step
	Dir     string
}

// Planned is an edit to one of the project's files.
type Planned struct {
	Path string // relative to its checkout
	File string // absolute
	Edit agent.Edit
}

// Run is a command's result.
type Run struct {
	Root    string // the checkout that it ran in
	Command string // without what does not change its result, such as a pipe to tail
	Line    string // the whole command, which may be an earlier call's if its output arrived late
	Failed  bool
	quoted  bool // see Outcome.Quoted
	// Unproven says that it may have failed unseen, behind a pipe.
	Unproven bool
	Tests    bool // it is a command that runs tests
	Report   testrun.Report
	Content  worktree.Content
	// Moment is where the session's journal stood before it, for ChangesSince.
	Moment int64
}

// isCheck reports whether there is a run, and it ran tests or failed.
func (run *Run) isCheck() bool {
	if run == nil {
		return false
	}
	return run.Tests || run.Failed
}

// invocation is a call as a hook saw it.
type invocation struct {
	agent.Call
	effect   shell.Effect
	dir      string // where its relative paths start
	folder   string // dir, as a step gives it
	subagent string
}

func newInvocation(c agent.Call, dir, subagent string) invocation {
	in := invocation{Call: c, dir: absolute(dir, c.Dir), subagent: subagent}
	if c.Kind == agent.CallCommand {
		in.effect = shell.Analyze(c.Command)
		in.dir, in.Reads = absolute(in.dir, in.effect.Dir), in.effect.Reads
	}
	return in
}

// mayWrite reports whether the call has to be watched, since it may change files without saying which.
func (in invocation) mayWrite() bool {
	if in.Kind == agent.CallCommand {
		return !in.effect.ReadOnly
	}
	return in.Kind == agent.CallUnknown
}

// Before notes how things stand as a tool call begins.
func (r *Recorder) Before(ctx context.Context, e agent.Event) (Outcome, error) {
	in := newInvocation(*e.Call, cmp.Or(e.Dir, r.project.Root), e.Subagent)
	out := Outcome{Dir: r.folderOf(ctx, in)}
	var steps []Step
	for _, name := range editedPaths(in.Call) {
		if p, uncaptured := r.capturable(ctx, in.dir, name); uncaptured == "" {
			changedMeanwhile, err := r.beginEdit(ctx, p, in.subagent)
			if err != nil {
				return out, err
			}
			steps = append(steps, changedMeanwhile...)
			out.Paths = append(out.Paths, p.Path)
		}
	}
	for _, e := range in.Edits {
		if p, ok := r.locate(ctx, in.dir, e.Path); ok && !e.Delete && slices.Contains(out.Paths, p.Path) {
			out.Planned = append(out.Planned, Planned{p.Path, p.abs(), e})
		}
	}
	if in.mayWrite() {
		var err error
		if steps, err = r.watch(ctx, in); err != nil {
			return out, err
		}
	}
	return out, r.add(ctx, lineHead{after: fromHook}, steps...)
}

// After records a tool call that has ended, with all that it read and changed.
// If its changes cannot be worked out, the call is recorded all the same.
func (r *Recorder) After(ctx context.Context, e agent.Event) (Outcome, error) {
	in := newInvocation(*e.Call, cmp.Or(e.Dir, r.project.Root), e.Subagent)
	in.folder = r.folderOf(ctx, in)
	var out Outcome
	steps, err := r.reads(ctx, in)
	if in.Kind == agent.CallEdit && !in.failed() {
		steps, err = r.edits(ctx, in)
	} else if in.Kind == agent.CallEdit {
		for _, name := range editedPaths(in.Call) {
			p, _ := r.locate(ctx, in.dir, name)
			r.abandonEdits(func(t touched) bool { return t.place == p })
		}
	}
	for _, s := range steps {
		if s.Path != "" && s.Kind != Outside {
			out.Paths = append(out.Paths, s.Path)
		}
	}
	if in.mayWrite() {
		var watched []Step
		watched, out.Run, err = r.unwatch(ctx, in)
		steps = append(steps, watched...)
	} else if arrived, run := r.arrival(in); run != nil {
		steps, out.Run = append(steps, arrived...), run
	}
	if out.Run != nil && out.Run.quoted {
		out.Run, out.Quoted = nil, out.Run
	}
	for _, s := range steps {
		if s.Kind == Edit && s.Path != "" {
			out.Changed = append(out.Changed, s.Path)
		}
		if s.Origin != "" && s.Path != "" {
			out.Changes = append(out.Changes, s)
		}
		if s.Kind == Outside && in.mayWrite() {
			out.Discarded = true
		}
	}
	head := lineHead{key: callKey(in.Call), id: in.ID, after: fromHook}
	steps = in.label(steps)
	addErr := r.add(context.WithoutCancel(ctx), head, steps...)
	if i := slices.IndexFunc(steps, func(s Step) bool { return s.Kind == Command || s.Kind == Test }); i >= 0 {
		out.Command = &steps[i]
	}
	return out, cmp.Or(addErr, err)
}

func (in invocation) failed() bool { return in.Result != nil && in.Result.Failed }

// label makes steps those of this call. A call that gave no step of its own gets a plain one.
func (in invocation) label(steps []Step) []Step {
	if !slices.ContainsFunc(steps, func(s Step) bool { return s.Kind != Outside }) {
		steps = append(steps, in.plainStep())
	}
	id := cmp.Or(shortID(in.ID), project.RandomHex(6))
	for i := range steps {
		if steps[i].Kind != Outside {
			steps[i].Call, steps[i].Tool, steps[i].Subagent = id, in.Tool, in.subagent
		}
	}
	return steps
}

// plainStep describes the call itself. Output is kept only from a command that
// may have run something: that of a read or a search is just files' content, ignored ones' too.
func (in invocation) plainStep() Step {
	step := Step{Kind: Tool, Text: in.Input, Failed: in.failed()}
	if in.Kind == agent.CallCommand {
		step.Kind, step.Text, step.Command, step.Dir = Command, "", in.Command, in.folder
		step.Unfinished = in.Result == nil || in.Result.Unfinished
	}
	if in.Result == nil {
		return step
	}
	step.Exit = in.Result.Exit
	switch {
	case in.Kind != agent.CallCommand:
	case in.mayWrite():
		step.Output = in.Result.Output
	default:
		step.Output = rejectionOf(in.Command, in.Result.Output)
	}
	return step
}

// folderOf returns the folder of a command, as a step gives it.
func (r *Recorder) folderOf(ctx context.Context, in invocation) string {
	if in.Kind != agent.CallCommand || in.dir == r.project.Root {
		return ""
	}
	p, inside := r.locate(ctx, in.dir, "file")
	return folderOfFile(p.Path, inside)
}

// folderOfFile returns the folder of a file, as a step gives it.
func folderOfFile(file string, inside bool) string {
	switch dir := path.Dir(file); {
	case !inside:
		return Elsewhere
	case dir == ".":
		return ""
	default:
		return dir
	}
}

// commandStep describes a call that may have run the project's code, as a test step if it ran tests.
func (r *Recorder) commandStep(in invocation, root string) (Step, *Run) {
	step := in.plainStep()
	if in.Kind != agent.CallCommand || in.Result == nil || in.Result.Unfinished {
		return step, nil
	}
	run := &Run{Root: root, Command: in.effect.Core, Line: in.Command, Failed: step.Failed}
	run.Report = testrun.Parse(step.Output, testrun.Options{Root: root, Redact: r.redactor().Secrets, HidePaths: r.redactor().Paths}, run.Failed)
	run.quoted = r.onlyQuotes(in, run)
	if run.quoted {
		return step, run
	}
	report := run.Report
	ranTests := report.Passed+report.Failed+len(report.Tests)+len(report.PassedModules) > 0
	passed := !run.Failed && len(report.Failures)+report.Failed == 0
	run.Unproven = !ranTests && in.effect.Masked
	run.Tests = ranTests || shell.RunsTests(run.Command)
	if !run.Tests {
		return step, run
	}
	step.Kind = Test
	exitCodeTells := step.Exit != nil && !run.Unproven
	if !passed || ranTests || exitCodeTells {
		step.Passed = &passed
	}
	step.Tests = testResults(report)
	return step, run
}

// testResults lists how each test ended, and each passing module that names none.
func testResults(report testrun.Report) []TestResult {
	var results []TestResult
	for _, t := range report.Tests {
		results = append(results, TestResult{t.Module, t.Name, string(t.Result)})
	}
	for _, module := range report.PassedModules {
		if !slices.ContainsFunc(report.Tests, func(t testrun.Test) bool { return t.Module == module }) {
			results = append(results, TestResult{Module: module, Result: string(testrun.Passed)})
		}
	}
	if len(results) > maxTests {
		slices.SortStableFunc(results, func(a, b TestResult) int { return cmp.Compare(a.Result, b.Result) })
		results = results[:maxTests]
	}
	return results
}

// reads returns a step for each of the project's files that a call read.
func (r *Recorder) reads(ctx context.Context, in invocation) ([]Step, error) {
	var steps []Step
	for _, read := range in.Reads {
		p, ok := r.locate(ctx, in.dir, read.Path)
		if !ok || in.failed() {
			continue
		}
		if t, known := r.state.Files[p.abs()]; known && !t.Editing && !in.mayWrite() {
			changedMeanwhile, err := r.checkFile(ctx, t, ByOutside)
			if err != nil {
				return steps, err
			}
			steps = append(steps, changedMeanwhile...)
		}
		steps = append(steps, Step{Kind: Read, Path: p.Path, Base: r.base(ctx, p.Root), Start: read.Start, End: read.End, Command: in.Command})
	}
	return steps, nil
}

// edits returns a step for each file that a call wrote. A move is two: one file goes and another comes.
func (r *Recorder) edits(ctx context.Context, in invocation) ([]Step, error) {
	var steps []Step
	for _, e := range in.Edits {
		parts := []agent.Edit{e}
		if e.MoveTo != "" {
			parts = []agent.Edit{{Path: e.Path, Delete: true}, {Path: e.MoveTo}}
		}
		for _, e := range parts {
			p, uncaptured := r.capturable(ctx, in.dir, e.Path)
			if uncaptured != "" {
				steps = append(steps, Step{Kind: Edit, Path: p.Path, Change: Change{Origin: ByAgent, Uncaptured: uncaptured}})
				continue
			}
			more, err := r.edited(ctx, p, e)
			if err != nil {
				return steps, err
			}
			steps = append(steps, more...)
		}
	}
	return steps, nil
}
