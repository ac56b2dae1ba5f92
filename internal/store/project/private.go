package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"annals/internal/store/git"
)

// A private memory is what a repository has before anyone shares one: the files of Dir,
// kept in the git directory, where all of the clone's branches and worktrees see them.

const privateFolder = "private"

// PrivateDir returns the folder that holds a clone's private memory, if it has one.
func PrivateDir(r git.Repo) string { return filepath.Join(CommonState(r), privateFolder) }

// HasPrivate reports whether the clone has a private memory, even one that this checkout does not use.
func (p *Project) HasPrivate() bool { return exists(PrivateDir(p.Repo)) }

// Private reports whether the checkout uses the clone's private memory, as it does while it has no other.
func (p *Project) Private() bool {
	return p.HasPrivate() && !exists(filepath.Join(p.Root, ConfigFile)) && !exists(filepath.Join(p.Root, LedgerDir))
}

// PrivateCheckout returns a stand-in for a checkout that uses the clone's private memory, whether or not any does.
func (p *Project) PrivateCheckout() git.Repo {
	return git.Repo{Root: PrivateDir(p.Repo), GitDir: p.CommonDir, CommonDir: p.CommonDir}
}

// Unshared reports whether git does not see the ledger: it is private, or `init --local` hides it.
func (p *Project) Unshared() bool { return p.Private() || p.Excluded(Dir) }

// Path returns the place on disk of a repository-relative path, without following symlinks.
func (p *Project) Path(rel string) string {
	if path, ok := p.privatePath(rel); ok {
		return path
	}
	return filepath.Join(p.Root, filepath.FromSlash(rel))
}

// privatePath returns the place in the private memory of a path below Dir, if the checkout uses that memory.
func (p *Project) privatePath(rel string) (string, bool) {
	below, ok := strings.CutPrefix(rel, Dir+"/")
	if !ok || !filepath.IsLocal(below) || strings.HasPrefix(rel, sandboxDir) || !p.Private() {
		return "", false
	}
	return filepath.Join(PrivateDir(p.Repo), filepath.FromSlash(below)), true
}

// StartPrivate gives a clone that has no memory a private one. Of several processes that do so at once, one succeeds for all.
func StartPrivate(r git.Repo, config []byte) error {
	// The state folder appears whole: without its private folder it would mean that `init` had been run.
	temp, err := os.MkdirTemp(r.CommonDir, TempPattern)
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	if err := WriteFile(filepath.Join(temp, privateFolder, filepath.Base(ConfigFile)), config, 0o600); err != nil {
		return err
	}
	if err := os.Rename(temp, CommonState(r)); err != nil && !exists(CommonState(r)) {
		return err
	}
	return nil
}

// SharePrivate moves the clone's private memory into this checkout's work tree, where a file
// that exists already is kept. It may be repeated after a fault. The caller holds the lock.
func (p *Project) SharePrivate() error {
	if !p.HasPrivate() {
		return nil
	}
	from := PrivateDir(p.Repo)
	err := fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		halfWritten, _ := filepath.Match(TempPattern, entry.Name())
		to, err := p.containInWorkTree(Dir + "/" + name)
		if err != nil || halfWritten || exists(to) {
			return err
		}
		data, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		return WriteFile(to, data, 0o644)
	})
	if err != nil {
		return err
	}
	// A checkout that had no other id goes on under its private one, and so keeps its task and its unsaved events.
	for _, dir := range CheckoutStates(p.Repo) {
		if exists(filepath.Join(dir, checkoutFile)) {
			continue
		}
		err := os.Rename(filepath.Join(dir, privateCheckoutFile), filepath.Join(dir, checkoutFile))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.RemoveAll(from)
}
