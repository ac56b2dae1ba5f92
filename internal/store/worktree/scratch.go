package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"annals/internal/store/git"
)

// Scratch is a throwaway work tree. It is a repository of its own that borrows
// the project's objects, so whatever runs in it cannot move the project's refs, index or stash.
type Scratch struct {
	git.Repo
	source git.Repo
}

// NewScratch checks a commit out in a temporary folder, or with no commit copies
// the work tree as it is now. Installed packages are linked in. The caller removes it.
func NewScratch(ctx context.Context, repo git.Repo, commit string) (_ *Scratch, err error) {
	dir, err := os.MkdirTemp("", "annals-scratch-")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	s := &Scratch{git.Repo{Root: dir, GitDir: filepath.Join(dir, ".git"), CommonDir: filepath.Join(dir, ".git")}, repo}
	if err := s.fill(ctx, commit); err != nil {
		s.Remove()
		return nil, fmt.Errorf("make a scratch work tree: %w", err)
	}
	return s, nil
}

func (s *Scratch) fill(ctx context.Context, commit string) error {
	if _, err := s.Output(ctx, nil, "init", "--quiet", "--template=", "--object-format="+string(s.source.Format())); err != nil {
		return err
	}
	err := os.WriteFile(filepath.Join(s.GitDir, "objects", "info", "alternates"), []byte(filepath.Join(s.source.CommonDir, "objects")+"\n"), 0o600)
	if shallow, absent := os.ReadFile(filepath.Join(s.source.CommonDir, "shallow")); absent == nil {
		err = errors.Join(err, os.WriteFile(filepath.Join(s.GitDir, "shallow"), shallow, 0o600))
	}
	if base := cmp.Or(commit, s.source.Commit(ctx)); err == nil && base != "" {
		_, err = s.Output(ctx, nil, "-c", "core.hooksPath=no-hooks", "checkout", "--quiet", "--detach", base)
	}
	if err == nil && commit == "" {
		err = s.copyChanges(ctx)
	}
	if err != nil {
		return err
	}
	return s.linkPackages(ctx)
}

func (s *Scratch) copyChanges(ctx context.Context) error {
	differences, err := s.source.Status(ctx, ".annals")
	for _, d := range differences {
		err = errors.Join(err, s.Copy(d.Path))
	}
	return err
}

// linkPackages lends the ignored folders that package managers fill, without which few checks run.
func (s *Scratch) linkPackages(ctx context.Context) error {
	ignored, err := s.source.Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range ignored {
		name = path.Clean(name)
		if path.Base(name) == "node_modules" {
			s.linkModules(name)
		} else if holdsPackages(path.Base(name)) {
			s.link(name)
		}
	}
	return err
}

func holdsPackages(folder string) bool {
	return slices.Contains([]string{"node_modules", ".venv", "venv", "vendor"}, folder)
}

// IsInstalled reports whether a path lies in a folder that a package manager fills.
func IsInstalled(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), holdsPackages)
}

func (s *Scratch) link(name string) {
	_ = os.Symlink(filepath.Join(s.source.Root, name), filepath.Join(s.Root, name)) // its parent may not be in this commit
}

// linkModules lends a folder of packages one by one. A workspace's own packages
// are relative links in it, which are copied so that they lead to the scratch tree's code.
func (s *Scratch) linkModules(dir string) {
	entries, err := os.ReadDir(filepath.Join(s.source.Root, dir))
	if err != nil || os.Mkdir(filepath.Join(s.Root, dir), 0o755) != nil {
		return
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch target, err := os.Readlink(filepath.Join(s.source.Root, name)); {
		case err == nil && filepath.IsLocal(filepath.Join(dir, target)):
			_ = os.Symlink(target, filepath.Join(s.Root, name)) // the check will say what it lacks
		case strings.HasPrefix(entry.Name(), "@"):
			s.linkModules(name)
		default:
			s.link(name)
		}
	}
}

// Prelude returns what a shell line must begin with to run this tree's code, or "" on Windows, where the shell varies.
// Python would otherwise import a project that is installed as editable from the checkout.
func (s *Scratch) Prelude() string {
	if runtime.GOOS == "windows" || !slices.ContainsFunc([]string{"pyproject.toml", "setup.py", "setup.cfg"}, s.Holds) {
		return ""
	}
	code := "$PWD"
	if s.Holds("src") && !s.Holds("src/__init__.py") {
		code = "$PWD/src:$PWD"
	}
	return `export PYTHONPATH="` + code + `${PYTHONPATH:+:$PYTHONPATH}"; `
}

// Copy makes files as they are in the project's work tree: present with its content, or absent. Folders are passed over.
func (s *Scratch) Copy(names ...string) error {
	root, err := os.OpenRoot(s.Root) // a commit's symlinks must not lead a write elsewhere
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		from := filepath.Join(s.source.Root, name)
		info, err := os.Lstat(from)
		if err == nil && info.IsDir() {
			continue
		}
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		if err != nil {
			continue
		}
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), copyInto(root, name, from, info)); err != nil {
			return err
		}
	}
	return nil
}

func copyInto(root *os.Root, name, from string, info fs.FileInfo) error {
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		return cmp.Or(err, root.Symlink(target, name))
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return root.WriteFile(name, content, info.Mode().Perm())
}

// Holds reports whether there is a file or folder at a relative path.
func (s *Scratch) Holds(name string) bool {
	_, err := os.Lstat(filepath.Join(s.Root, name))
	return err == nil
}

// Remove deletes the work tree. What it cannot delete lies among the system's temporary files.
func (s *Scratch) Remove() {
	if os.RemoveAll(s.Root) == nil {
		return
	}
	// A check may have made folders read-only, as Go does with its module cache.
	_ = filepath.WalkDir(s.Root, func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(s.Root)
}
