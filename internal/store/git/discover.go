// Package git reads a repository. What every command needs (where the checkout
// is, which branch it is on) comes straight from git's files, since starting
// git costs more than most commands do; the rest comes from the git program.
// Nothing here writes to the repository or takes git's index lock.
package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/problem"
)

// Repo is one checkout of a repository. Its paths are absolute and free of symlinks.
type Repo struct {
	Root      string // the work tree
	GitDir    string // this checkout's own git directory
	CommonDir string // the git directory that all worktrees share
}

// Discover finds the checkout that holds dir.
func Discover(ctx context.Context, dir string) (Repo, error) {
	start, err := realPath(dir)
	if err != nil {
		return Repo{}, problem.Invalid("no_such_directory", "open folder: %w", err).
			WithHint("name an existing folder with -C")
	}
	if os.Getenv("GIT_DIR") != "" || os.Getenv("GIT_WORK_TREE") != "" {
		return askGit(ctx, start)
	}
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	for dir := start; ; {
		if repo, ok := At(dir); ok {
			if repo.isBare() {
				return Repo{}, notACheckout(start)
			}
			return repo, nil
		}
		parent := filepath.Dir(dir)
		if parent == dir || slices.Contains(ceilings, parent) {
			return Repo{}, notACheckout(start)
		}
		dir = parent
	}
}

// At returns the checkout whose top folder is root, if it is one.
func At(root string) (Repo, bool) {
	gitDir := filepath.Join(root, ".git")
	if target, ok := strings.CutPrefix(readLine(gitDir), "gitdir: "); ok {
		gitDir = resolve(root, target)
	}
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil {
		return Repo{}, false
	}
	return newRepo(root, gitDir), true
}

func newRepo(root, gitDir string) Repo {
	repo := Repo{Root: root, GitDir: gitDir, CommonDir: gitDir}
	if common := readLine(filepath.Join(gitDir, "commondir")); common != "" {
		repo.CommonDir = resolve(gitDir, common)
	}
	return repo
}

func askGit(ctx context.Context, dir string) (Repo, error) {
	out, err := Repo{Root: dir}.Lines(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir")
	if err != nil || len(out) != 2 {
		return Repo{}, notACheckout(dir)
	}
	return newRepo(resolve(dir, out[0]), resolve(dir, out[1])), nil
}

// isBare recognises a folder whose .git names a bare repository, as is usual
// for the parent of a set of worktrees.
func (r Repo) isBare() bool {
	if r.GitDir != r.CommonDir {
		return false
	}
	config, _ := os.ReadFile(filepath.Join(r.GitDir, "config"))
	return strings.Contains(string(config), "\tbare = true")
}

// Checkouts returns every checkout of the repository whose folder exists, r included.
func (r Repo) Checkouts(ctx context.Context) ([]Repo, error) {
	lines, err := r.Lines(ctx, "worktree", "list", "--porcelain")
	if err != nil {
		return nil, err
	}
	all := []Repo{r}
	for _, line := range lines {
		root, ok := strings.CutPrefix(line, "worktree ")
		if !ok {
			continue
		}
		if other, ok := At(resolve(r.Root, root)); ok && other.GitDir != r.GitDir && !other.isBare() {
			all = append(all, other)
		}
	}
	return all, nil
}

func notACheckout(dir string) error {
	return problem.Unavailable("not_a_repository", "%s is not in the work tree of a git repository", dir).
		WithHint("change to a checkout, name one with -C DIR, or make one with `git init`")
}

func realPath(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

// resolve returns path, taken from base if relative, with symlinks followed where it exists.
func resolve(base, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// readLine returns the trimmed content of a one-line file, or "" if it cannot be read.
func readLine(path string) string {
	b, _ := os.ReadFile(path)
	return strings.TrimSpace(string(b))
}
