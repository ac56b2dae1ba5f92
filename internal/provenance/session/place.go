package session

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/store/git"
	"annals/internal/store/project"
)

// place is a file in one of the clone's checkouts.
type place struct {
	Root string `json:"root"`
	Path string `json:"path"` // relative to Root, with slashes
}

func (p place) abs() string { return filepath.Join(p.Root, filepath.FromSlash(p.Path)) }

func (p place) repo() git.Repo {
	repo, _ := git.At(p.Root)
	return repo
}

// checkoutOf returns the checkout of this clone that holds a folder, which need
// not exist, and the folder's real path. It may be another worktree than the session began in.
func (s *Store) checkoutOf(ctx context.Context, dir string) (git.Repo, string, bool) {
	dir, err := project.FollowExisting(dir)
	if err != nil {
		return git.Repo{}, "", false
	}
	for existing := dir; ; existing = filepath.Dir(existing) {
		if _, err := os.Stat(existing); err == nil || existing == filepath.Dir(existing) {
			repo, err := git.Discover(ctx, existing)
			return repo, dir, err == nil && repo.CommonDir == s.project.CommonDir
		}
	}
}

// locate finds a file that an agent named from dir. It reports false for one that is no part of the project.
func (s *Store) locate(ctx context.Context, dir, name string) (place, bool) {
	name = absolute(dir, name)
	if resolved, err := filepath.EvalSymlinks(name); err == nil { // an edit goes through a link
		name = resolved
	}
	repo, folder, ok := s.checkoutOf(ctx, filepath.Dir(name))
	rel, err := filepath.Rel(repo.Root, filepath.Join(folder, filepath.Base(name)))
	p := place{repo.Root, filepath.ToSlash(rel)}
	return p, ok && err == nil && isProjectPath(p.Path)
}

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// isProjectPath reports whether a relative path may stand in a step: it stays
// inside the work tree, and out of git's and Annals' own folders.
func isProjectPath(rel string) bool {
	parts := strings.Split(rel, "/")
	return filepath.IsLocal(rel) && parts[0] != project.Dir &&
		!slices.ContainsFunc(parts, func(part string) bool { return part == "" || part == "." || strings.EqualFold(part, ".git") })
}

// ignoreStamp returns a value that changes when an ignore file that bears on p does. It reads none of them.
func (r *Recorder) ignoreStamp(p place) string {
	names := []string{filepath.Join(r.project.CommonDir, "info", "exclude")}
	for dir := p.Path; dir != "."; {
		dir = path.Dir(dir)
		names = append(names, place{p.Root, path.Join(dir, ".gitignore")}.abs())
	}
	var stamp int64
	for _, name := range names {
		if info, err := os.Stat(name); err == nil {
			stamp += info.ModTime().UnixNano() + info.Size()
		}
	}
	return fmt.Sprintf("%x", stamp)
}

// ignored reports whether git passes over a file, and then stops following it.
// Of a touched file git is asked only if the rules have changed, as they do when
// a session writes a .env first and ignores it afterwards.
func (r *Recorder) ignored(ctx context.Context, p place) bool {
	t, known := r.state.Files[p.abs()]
	sameRules := known && t.Rules == r.ignoreStamp(p)
	if sameRules || !p.repo().IgnoredUntracked(ctx, p.Path) {
		return false
	}
	delete(r.state.Files, p.abs())
	return true
}

// capturable locates a file, and says why its content may not be kept, if it may not.
func (r *Recorder) capturable(ctx context.Context, dir, name string) (p place, uncaptured string) {
	p, ok := r.locate(ctx, dir, name)
	switch {
	case !ok:
		return place{}, uncapturedOutside
	case r.ignored(ctx, p):
		return p, uncapturedIgnored
	}
	return p, ""
}
