package sessioncmd

import (
	"context"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/wire"
	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/problem"
	"annals/internal/provenance/session"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/workflow/wiring"
)

type forkInput struct {
	SessionInput
	Step        int    `json:"step" cli:",N" jsonschema:"the moment to start from"`
	Dir         string `json:"dir" jsonschema:"a new folder for the worktree, outside this checkout or ignored by git"`
	Instruction string `json:"instruction,omitempty" cli:",TEXT" jsonschema:"what the agent is to do differently"`
	Onto        string `json:"onto,omitempty" cli:",REV" jsonschema:"carry the session's changes onto this commit, and not the one that it stood on"`
}

// ForkOutput is the answer of session fork.
type ForkOutput struct {
	Dir       string         `json:"dir"`
	Commit    string         `json:"commit" jsonschema:"what the worktree's detached HEAD is at"`
	Parent    session.Parent `json:"parent"`
	Handover  string         `json:"handover" jsonschema:"a file with the story so far and the new instruction"`
	Command   string         `json:"command" jsonschema:"starts the agent there"`
	Conflicts []string       `json:"conflicts" jsonschema:"files that hold conflict markers"`
	Missing   []string       `json:"missing" jsonschema:"files that the session changed, and whose content was not kept"`
}

// Fork declares `annals session fork`.
func Fork() app.Capability {
	return app.Define(app.Capability{
		Name:    "session.fork",
		Summary: "Make a new worktree at a step, to go on from there with another instruction",
		Details: "The worktree has the commit that the step stood on, with the session's files as they were then. " +
			"The first session that starts there is linked to this one. The current checkout is never touched.",
		Example: `annals session fork 3f9a --step 12 --dir ../retry --instruction "use largest remainder"`,
		Writes:  true,
	}, WithSessions(func(ctx context.Context, env *app.Env, s *session.Store, in forkInput) (ForkOutput, error) {
		if in.Dir == "" {
			return ForkOutput{}, problem.Invalid("usage", "a fork needs a folder").WithHint("name a new one with --dir")
		}
		dir, err := forkDir(ctx, env, in.Dir)
		if err != nil {
			return ForkOutput{}, err
		}
		loaded, err := s.Load(ctx, in.ID)
		if err != nil {
			return ForkOutput{}, err
		}
		f, err := s.Fork(ctx, loaded, session.ForkOptions{Step: in.Step, Dir: dir, Instruction: in.Instruction, Onto: in.Onto})
		if err != nil {
			return ForkOutput{}, err
		}
		// The commit may be from before the agents were wired, and its session must be recorded too.
		wired := wire.Wired(f.Repo.Root)
		unwired := slices.DeleteFunc(wire.Wired(env.Project().Root), func(name agent.Name) bool { return slices.Contains(wired, name) })
		if _, err := wiring.Install(ctx, env.Workspace, &project.Project{Repo: f.Repo}, unwired, wiring.Options{}); err != nil {
			env.Warn("the fork's hooks are not set up: %v", err)
		}
		start := wire.StartCommand(loaded.Agent, f.Handover)
		if start == "" {
			start = "cat " + text.ShellQuote(f.Handover)
		}
		return ForkOutput{
			Dir: f.Repo.Root, Commit: f.Commit, Parent: session.Parent{Session: loaded.ID, Step: in.Step}, Handover: f.Handover,
			Command: "cd " + text.ShellQuote(f.Repo.Root) + " && " + start, Conflicts: app.OrEmpty(f.Conflicts), Missing: app.OrEmpty(f.Missing),
		}, nil
	}))
}

// Render says where the fork is, and how to start the agent there.
func (o ForkOutput) Render(p *page.Page) {
	p.Line("%v session %v at step %v into %v.", page.Good("Forked"), o.Parent.Session, o.Parent.Step, o.Dir)
	if len(o.Conflicts) > 0 {
		p.Line("%v %v", page.Notice("With conflict markers:"), strings.Join(o.Conflicts, ", "))
	}
	if len(o.Missing) > 0 {
		p.Line("%v %v", page.Notice("Changed by the session, but not kept:"), strings.Join(o.Missing, ", "))
	}
	p.Next("%s", o.Command)
}
