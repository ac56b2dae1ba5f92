package app

import (
	"context"
	"slices"

	"annals/internal/app/page"
	"annals/internal/problem"
	"annals/internal/store/git"
	"annals/internal/store/project"
)

type initInput struct {
	Local  bool `json:"local,omitempty" jsonschema:"change no tracked file and hide what is written from git, to try Annals alone"`
	DryRun bool `json:"dry_run,omitempty" jsonschema:"say what would change, and change nothing"`
}

// InitOutput is the answer of init.
type InitOutput struct {
	Root         string   `json:"root"`
	RepositoryID string   `json:"repository_id,omitempty"`
	Changed      []string `json:"changed" jsonschema:"the files written, or that would be"`
	Local        bool     `json:"local"`
	DryRun       bool     `json:"dry_run"`

	shared bool // an earlier --local is undone
}

func initCapability() Capability {
	return define(Capability{
		Name:    "init",
		Summary: "Give this repository a memory",
		Details: "It may be run again at any time, and leaves alone what is there. After --local, a plain init shares what was recorded.",
		Writes:  true, Audience: Person,
	}, func(ctx context.Context, c *Call, in initInput) (InitOutput, error) {
		repo, err := git.Discover(ctx, c.Dir)
		if err != nil {
			return InitOutput{}, err
		}
		before := &project.Project{Repo: repo} // not opened, which would make its folders
		out := InitOutput{Root: repo.Root, Changed: orEmpty(before.Missing()), Local: in.Local, DryRun: in.DryRun}
		out.shared = !in.Local && before.Excluded(project.Dir)
		if in.DryRun {
			return out, nil
		}
		if err := setUp(ctx, project.Open(repo), in.Local); err != nil {
			return out, err
		}
		s, err := c.Store(ctx)
		if err != nil {
			return out, err
		}
		for _, f := range checkIgnored(ctx, s) {
			c.warn("%s; %s", f.Message, f.Repair)
		}
		out.RepositoryID = c.Config.RepositoryID
		return out, nil
	})
}

func setUp(ctx context.Context, p *project.Project, local bool) error {
	if local && p.Mode != project.Normal {
		return problem.Unavailable("read_only", "--local has to write to the git directory, which is read-only").
			WithHint("run it outside the sandbox")
	}
	return p.WithLock(ctx, func() error {
		// A ledger that teammates share already must not be hidden.
		if err := p.Exclude(project.Dir, local && p.Value(ctx, "ls-files", "--", project.ConfigFile) == ""); err != nil {
			return err
		}
		config, err := p.ReadConfig()
		if err != nil {
			return err
		}
		if config == nil {
			config = newConfig()
		}
		return p.Setup(config)
	})
}

// Render says what was written, and what to do next.
func (o InitOutput) Render(p *page.Page) {
	verb := "Wrote"
	if o.DryRun {
		verb = "Would write"
	}
	for _, path := range o.Changed {
		p.Line("%v %v", page.Good(verb), path)
	}
	switch {
	case o.shared && o.DryRun:
		p.Line("%v would be hidden from git no longer.", project.Dir)
	case o.shared:
		p.Line("%v is hidden from git no longer.", project.Dir)
	case len(o.Changed) == 0:
		p.Line("Annals is set up here already; nothing changed.")
	}
	if o.DryRun {
		return
	}
	next := [][]any{
		{"git add " + project.Dir, page.Faint("commit it, so that every clone has the memory")},
		{"annals run -- YOUR TESTS", page.Faint("a failure that was seen before comes with its fix")},
		{"annals brief", page.Faint("what is most worth knowing here")},
	}
	if o.Local || !o.shared && !slices.Contains(o.Changed, project.ConfigFile) {
		next = next[1:]
	}
	p.Line("\n%v", page.Faint("Next:"))
	p.Table("  ", next)
}
