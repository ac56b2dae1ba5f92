package app

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/item"
	"annals/internal/workspace"
)

// Env is what a capability is carried out in: its caller, and the checkout as it is now.
type Env struct {
	Caller
	*workspace.Workspace
}

func newEnv(c Caller) *Env {
	return &Env{c, workspace.New(workspace.Options{Dir: c.Dir, Actor: c.Actor, Replica: c.Replica, Progress: c.Progress, Blames: c.Blames})}
}

// WithStore adapts a function that needs the store to Define.
func WithStore[In any, Out Output](do func(context.Context, *Env, *store.Store, In) (Out, error)) func(context.Context, *Env, In) (Out, error) {
	return func(ctx context.Context, env *Env, in In) (out Out, err error) {
		s, err := env.OpenStore(ctx)
		if err != nil {
			return out, err
		}
		return do(ctx, env, s, in)
	}
}

// Paths turns the caller's files, folders and globs into repository-relative
// ones. As in git they start from the caller's folder, but one that exists only
// from the root is taken from there. Nil stays nil.
func (env *Env) Paths(given ...string) ([]string, error) {
	p, rel := env.Project(), given[:0:0]
	for _, name := range given {
		if strings.TrimSpace(name) == "" || strings.ContainsAny(name, "\n\x00") {
			return nil, problem.Invalid("invalid_path", "%q is not a path", name).WithHint("give a file, a folder or a glob")
		}
		dir, stem := env.Dir, item.Stem(filepath.ToSlash(name))
		onlyFromRoot := !workspace.Exists(dir, stem) && workspace.Exists(p.Root, stem)
		if env.Transport != CLI || onlyFromRoot {
			dir = p.Root
		}
		one, err := p.Relative(dir, name)
		if err != nil {
			return nil, err
		}
		rel = append(rel, one)
	}
	return rel, nil
}

// FlagPaths is Paths for what --path was given. It warns of any that matches no file.
func (env *Env) FlagPaths(ctx context.Context, given ...string) ([]string, error) {
	paths, err := env.Paths(given...)
	env.WarnOfUnmatched(ctx, paths)
	return paths, err
}

// Absolute returns a path that the caller gave, from the caller's folder.
func (env *Env) Absolute(given string) string {
	if filepath.IsAbs(given) {
		return given
	}
	return filepath.Join(env.Dir, given)
}

// Readable returns the place of a file that the caller asks to have read. A
// command line may name any; a server's client, only one in the repository.
func (env *Env) Readable(given string) (string, error) {
	if env.Transport == CLI {
		return env.Absolute(given), nil
	}
	rel, err := env.Project().Relative(env.Project().Root, given)
	if err != nil {
		return "", err
	}
	return env.Project().Contain(rel)
}

// Interruptible returns a context that ends at a terminal's Ctrl-C, so that long work can stop
// tidily. A second Ctrl-C ends the process at once. The caller releases it.
func (env *Env) Interruptible(ctx context.Context) (_ context.Context, release func()) {
	if env.Transport != CLI {
		return ctx, func() {}
	}
	ctx, release = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, release)
	return ctx, release
}
