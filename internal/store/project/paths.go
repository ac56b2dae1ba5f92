package project

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"annals/internal/problem"
)

// Contain returns the place on disk of the repository-relative path rel. It is
// an error if rel leaves the work tree or enters a git directory, through
// ".." or through any symlink on the way. The file need not exist.
// A path below Dir lies in the private memory, where that is in use.
func (p *Project) Contain(rel string) (string, error) {
	if path, ok := p.privatePath(rel); ok {
		return path, nil
	}
	return p.containInWorkTree(rel)
}

func (p *Project) containInWorkTree(rel string) (string, error) {
	resolved, err := FollowExisting(filepath.Join(p.Root, filepath.FromSlash(rel)))
	if err != nil {
		return "", outside(rel)
	}
	inside, ok := p.relative(resolved)
	if !ok || strings.Contains("/"+strings.ToLower(inside)+"/", "/.git/") {
		return "", outside(rel)
	}
	return resolved, nil
}

// Relative turns a path or glob that a user gave from the folder dir into a
// repository-relative POSIX one. It need not exist. The root is ".".
func (p *Project) Relative(dir, given string) (string, error) {
	name := filepath.FromSlash(strings.ReplaceAll(given, `\`, "/"))
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	if rel, ok := p.relative(name); ok {
		return p.asSpelledOnDisk(rel), nil
	}
	// The checkout itself may have been reached through a symlink.
	if resolved, err := FollowExisting(name); err == nil {
		if rel, ok := p.relative(resolved); ok {
			return p.asSpelledOnDisk(rel), nil
		}
	}
	return "", outside(given)
}

func (p *Project) relative(abs string) (string, bool) {
	rel, err := filepath.Rel(p.Root, abs)
	rel = path.Clean(filepath.ToSlash(rel))
	return rel, err == nil && rel != ".." && !strings.HasPrefix(rel, "../")
}

// FollowExisting follows the symlinks in the part of name that exists.
// A symlink to nothing is an error, since writing through it would create its target.
func FollowExisting(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	info, statErr := os.Lstat(name)
	isDangling := statErr == nil && info.Mode()&fs.ModeSymlink != 0
	if isDangling || filepath.Dir(name) == name {
		return "", err
	}
	parent, err := FollowExisting(filepath.Dir(name))
	return filepath.Join(parent, filepath.Base(name)), err
}

func outside(name string) error {
	return problem.Invalid("outside_repository", "%s is outside the repository's work tree", name).
		WithHint("use a path inside it that no symlink leads out of")
}
