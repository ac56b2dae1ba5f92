package workspace

import (
	"context"
	"os"

	"annals/internal/gate"
	"annals/internal/problem"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/store/settings"
)

// Find opens the checkout that holds dir. One that has no memory is given
// a private one if the user's global set-up covers it, and is otherwise an error.
func Find(ctx context.Context, dir string) (*project.Project, error) {
	p, notFound := project.Find(ctx, dir)
	if notFound == nil || problem.From(notFound).Code != project.NotInitialized {
		return p, notFound
	}
	repo, err := git.Discover(ctx, dir)
	if err != nil {
		return nil, err
	}
	global, err := settings.ReadGlobal()
	if err != nil {
		return nil, err
	}
	if !global.On {
		return nil, notFound
	}
	if !Covers(global, repo) {
		return nil, problem.From(notFound).WithHint("the global set-up leaves this folder out; `annals init` gives it a memory all the same")
	}
	if err := project.StartPrivate(repo, NewConfig(gate.Propose(ctx, repo))); err != nil {
		return nil, problem.Unavailable("read_only", "start a private memory: %w", err).WithHint("run this where the git directory can be written")
	}
	return project.Open(repo), nil
}

// Covers reports whether the global set-up keeps a private memory for a checkout. It never does
// for a home folder that is a repository, which would take in all the work that belongs to none.
func Covers(global settings.Global, repo git.Repo) bool {
	if !global.On || global.Excludes(repo.Root) || global.Excludes(repo.CommonDir) {
		return false
	}
	homeDir, _ := os.UserHomeDir()
	home, _ := os.Stat(homeDir)
	root, _ := os.Stat(repo.Root)
	return !os.SameFile(home, root)
}
