// Package setupcmd declares init, uninstall, status and version.
package setupcmd

import (
	"context"
	"slices"
	"time"

	"annals/internal/agent"
	"annals/internal/app"
	"annals/internal/app/carecmd"
	"annals/internal/gate"
	"annals/internal/problem"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/workflow/catchup"
	"annals/internal/workflow/wiring"
	"annals/internal/workspace"
)

type initInput struct {
	Agents  []string `json:"agents,omitempty" cli:"agent,NAME" jsonschema:"claude, codex, gemini, cursor, copilot, vscode, opencode, qwen, pi, cline, or none (default: those that are found)"`
	NoLearn bool     `json:"no_learn,omitempty" jsonschema:"do not read the documents, the history, or the transcripts that agents have left, now or when a session starts"`
	Local   bool     `json:"local,omitempty" jsonschema:"change no tracked file and hide what is written from git, to try Annals alone"`
	Global  bool     `json:"global,omitempty" jsonschema:"wire your own settings, from any folder, and give every repository a private memory"`
	Exclude []string `json:"exclude,omitempty" cli:"exclude,DIR" jsonschema:"with global, a folder in and below which no private memory is kept"`
	DryRun  bool     `json:"dry_run,omitempty" jsonschema:"say what would change, and change nothing"`
}

// InitOutput is the answer of init.
type InitOutput struct {
	Root         string       `json:"root"`
	RepositoryID string       `json:"repository_id,omitempty"`
	Changed      []string     `json:"changed" jsonschema:"the files written, or that would be"`
	Agents       []agent.Name `json:"agents"`
	wiring.Wired
	Learned  Learned  `json:"learned"`
	Local    bool     `json:"local"`
	DryRun   bool     `json:"dry_run"`
	Global   bool     `json:"global,omitempty"`
	Excluded []string `json:"excluded,omitempty" jsonschema:"the folders that the global set-up leaves out"`

	own    []string // those of Changed that are Annals' own
	shared bool     // an earlier --local is undone, or a private memory is shared
	// wroteConfig says that the config is new, and is neither the user's nor a copy of it.
	wroteConfig bool
	hidden      bool // --local hides what git saw before
}

// Init declares `annals init`.
func Init() app.Capability {
	return app.Define(app.Capability{
		Name:    "init",
		Summary: "Give this repository a memory, and wire the agents that work in it",
		Details: "It merges its hooks and MCP server into the agents' settings, and reads the documents, the history and the transcripts that agents have left for this repository. " +
			"It may be run again at any time. After --local or --global, a plain init shares what was recorded.",
		Writes: true, Audience: app.Person,
	}, func(ctx context.Context, env *app.Env, in initInput) (InitOutput, error) {
		if in.Global || len(in.Exclude) > 0 {
			return initGlobal(env, in)
		}
		repo, err := git.Discover(ctx, env.Dir)
		if err != nil {
			return InitOutput{}, err
		}
		if err := project.CheckPresent(ctx, repo); err != nil {
			return InitOutput{}, err
		}
		unopened := &project.Project{Repo: repo} // opening would make its folders
		out := InitOutput{Root: repo.Root, Agents: wiring.ChooseAgents(repo.Root, in.Agents), Local: in.Local, DryRun: in.DryRun}
		out.Learned.Verify = []string{}
		excluded := unopened.Excluded(project.Dir)
		wasPrivate := excluded || unopened.HasPrivate()
		out.own = unopened.Missing()
		out.shared = wasPrivate && !in.Local
		out.hidden = in.Local && len(out.own) == 0 && !excluded && !isCommitted(ctx, unopened)
		if out.Wired, err = wiring.Install(ctx, env.Workspace, unopened, out.Agents, wiring.Options{Local: in.Local, DryRun: in.DryRun}); err != nil {
			return out, err
		}
		out.Changed = append([]string{}, out.own...)
		for _, s := range out.Settings {
			out.Changed = append(out.Changed, s.Path)
		}
		if in.DryRun {
			return out, nil
		}
		earlier, _ := project.Open(repo).ReadConfig() // setUp reports a fault
		out.wroteConfig = earlier == nil
		if err := setUp(ctx, project.Open(repo), in.Local); err != nil {
			return out, err
		}
		return out, readRepository(ctx, env, &out, in.NoLearn)
	})
}

func setUp(ctx context.Context, p *project.Project, local bool) error {
	if local && p.Mode != project.Normal {
		return problem.Unavailable("read_only", "--local has to write to the git directory, which is read-only").
			WithHint("run it outside the sandbox")
	}
	return p.WithLock(ctx, func() error {
		// A ledger that teammates share already must not be hidden.
		hide := local && !isCommitted(ctx, p)
		if err := p.Exclude(project.Dir, hide); err != nil {
			return err
		}
		if hide || !local {
			if err := p.SharePrivate(); err != nil {
				return err
			}
		}
		config, err := p.ReadConfig()
		if err != nil {
			return err
		}
		if config == nil {
			config = workspace.NewConfig(gate.Propose(ctx, p.Repo))
		}
		isNew := len(p.Missing()) > 0
		if err := p.Setup(config); err != nil || !isNew {
			return err
		}
		return p.Protect(ctx)
	})
}

func isCommitted(ctx context.Context, p *project.Project) bool {
	return p.Value(ctx, "ls-files", "--", project.ConfigFile) != ""
}

// readRepository indexes the ledger, so that no hook has to, and unless asked not to reads the documents, the history and past transcripts.
func readRepository(ctx context.Context, env *app.Env, out *InitOutput, skip bool) error {
	s, err := env.OpenStore(ctx)
	if err != nil {
		return err
	}
	out.RepositoryID, out.Learned.Verify = env.Config.RepositoryID, app.OrEmpty(env.Config.Gate.Verify)
	for _, f := range slices.Concat(s.CheckIgnored(ctx), carecmd.CheckProgram(out.Agents)) {
		env.Warn("%s; %s", f.Message, f.Repair)
	}
	if err := catchup.Allow(s.Project, !skip); err != nil {
		return err
	}
	if skip {
		_, err = s.Index.Tallies(ctx) // any read builds the index
		return err
	}
	const patience = 9 * time.Second // learning from what was read by then takes up to half as long again
	out.Learned, err = catchUp(ctx, env, catchup.Options{Patience: patience})
	if err != nil || !out.wroteConfig {
		return err
	}
	return proposeFromSessions(ctx, env, &out.Learned)
}
