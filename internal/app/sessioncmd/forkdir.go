package sessioncmd

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"annals/internal/app"
	"annals/internal/problem"
	"annals/internal/store/project"
)

// forkDir returns the folder that the caller named for a fork. No shell has expanded ~ for a page or
// a program. One inside the checkout would show in its git status, unless git ignores it.
func forkDir(ctx context.Context, env *app.Env, given string) (string, error) {
	if strings.HasPrefix(given, "~") {
		first, rest, _ := strings.Cut(filepath.ToSlash(given), "/")
		home, err := os.UserHomeDir()
		if first != "~" || err != nil {
			return "", problem.Invalid("usage", "it is not known which folder %s stands for", first).WithHint("give the whole path with --dir")
		}
		given = filepath.Join(home, rest)
	}
	dir := env.Absolute(given)
	resolved, err := project.FollowExisting(dir)
	if err != nil {
		return "", problem.Invalid("usage", "find %s: %w", dir, err).WithHint("name another folder with --dir")
	}
	p := env.Project()
	inside, err := filepath.Rel(p.Root, resolved)
	if err == nil && filepath.IsLocal(inside) && !p.Ignored(ctx, filepath.ToSlash(inside)+"/") {
		return "", problem.Invalid("inside_checkout", "%s is inside this checkout", dir).
			WithHint("name a folder beside it, such as ../fork, with --dir")
	}
	return dir, nil
}
