// Package project knows where Annals keeps things in a checkout, and how files
// are written there: inside the repository, all or nothing, under one lock.
package project

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"annals/internal/problem"
	"annals/internal/store/git"
)

// Paths in the work tree, relative to its root.
const (
	Dir        = ".annals"
	ConfigFile = Dir + "/config.toml"
	LedgerDir  = Dir + "/ledger"
	sandboxDir = Dir + "/local"
)

// Mode says which private folders a process was able to write.
type Mode int

// The modes, from best to worst.
const (
	Normal    Mode = iota // state is kept in the git directory
	Sandboxed             // the git directory is read-only: state is kept under .annals/local
	ReadOnly              // nothing can be written: state lives in memory
)

// Project is one checkout, opened by one goroutine.
type Project struct {
	git.Repo
	Mode Mode

	lock  *flock.Flock
	depth int
}

// Open opens a checkout, making its private folders if need be.
func Open(repo git.Repo) *Project {
	p := &Project{Repo: repo}
	if !p.useForLock(CommonState(repo)) || os.MkdirAll(CheckoutState(repo), 0o700) != nil {
		p.Mode = Sandboxed
		if p.prepareSandbox() != nil || !p.useForLock(SandboxState(repo)) {
			p.Mode = ReadOnly
		}
	}
	return p
}

// NotInitialized is the code of Find's error for a checkout that has no memory.
const NotInitialized = "not_initialized"

// Find opens the checkout that holds dir. It is an error if `annals init` has
// been run neither in this clone nor by whoever committed this branch.
func Find(ctx context.Context, dir string) (*Project, error) {
	repo, err := git.Discover(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := CheckPresent(ctx, repo); err != nil {
		return nil, err
	}
	if !exists(filepath.Join(repo.Root, Dir)) && !exists(CommonState(repo)) {
		return nil, problem.Unavailable(NotInitialized, "%s has no Annals memory yet", repo.Root).
			WithHint("run `annals init`, or `annals init --global` once for all your repositories")
	}
	return Open(repo), nil
}

// useForLock takes dir for the lock file if it can be written. It tries a write,
// because sandboxes refuse writes that permission bits allow.
func (p *Project) useForLock(dir string) bool {
	if os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	path := filepath.Join(dir, "lock")
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return false
	}
	p.lock = flock.New(path)
	return f.Close() == nil
}

func (p *Project) prepareSandbox() error {
	const ignore = sandboxDir + "/.gitignore"
	if _, err := p.Contain(ignore); err != nil {
		return err
	}
	return p.PublishIfAbsent(ignore, []byte("*\n"))
}

// CommonState is the private folder that all checkouts of a clone share.
func CommonState(r git.Repo) string { return filepath.Join(r.CommonDir, "annals") }

// CheckoutState is a checkout's own private folder. Git removes it with the worktree.
func CheckoutState(r git.Repo) string { return filepath.Join(r.GitDir, "annals") }

// CheckoutStates returns the private folder of every checkout that git knows of,
// even one whose work tree was moved or deleted. The first is CommonState.
func CheckoutStates(r git.Repo) []string {
	dirs := []string{CommonState(r)}
	worktrees, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, w := range worktrees {
		dirs = append(dirs, CheckoutState(git.Repo{GitDir: filepath.Join(r.CommonDir, "worktrees", w.Name())}))
	}
	return dirs
}

// SandboxState stands in for both where the git directory is read-only.
func SandboxState(r git.Repo) string { return filepath.Join(r.Root, filepath.FromSlash(sandboxDir)) }

// StateDirs returns the folders in use for the clone's and the checkout's
// private state. Both are "" in ReadOnly mode.
func (p *Project) StateDirs() (common, checkout string) {
	switch p.Mode {
	case Normal:
		return CommonState(p.Repo), CheckoutState(p.Repo)
	case Sandboxed:
		return SandboxState(p.Repo), SandboxState(p.Repo)
	default:
		return "", ""
	}
}

// The files that hold a checkout's id. It has another while it uses a private memory, so that
// what it wrote there is not taken for unsaved, and published, once a teammate's ledger arrives.
const (
	checkoutFile        = "checkout"
	privateCheckoutFile = "checkout-private"
)

func checkoutFileOf(r git.Repo) string {
	if (&Project{Repo: r}).Private() {
		return privateCheckoutFile
	}
	return checkoutFile
}

// CheckoutID returns the id that a checkout signs its events with, or "" if it has none yet.
func CheckoutID(r git.Repo) string {
	for _, dir := range []string{CheckoutState(r), SandboxState(r)} {
		if id, err := os.ReadFile(filepath.Join(dir, checkoutFileOf(r))); err == nil && len(id) > 0 {
			return strings.TrimSpace(string(id))
		}
	}
	return ""
}

// CheckoutIDs returns the id of every checkout that git knows of and that has one.
func CheckoutIDs(r git.Repo) (ids []string) {
	for _, dir := range CheckoutStates(r) {
		for _, name := range []string{checkoutFile, privateCheckoutFile} {
			if id, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				ids = append(ids, strings.TrimSpace(string(id)))
			}
		}
	}
	return ids
}

// EnsureCheckoutID returns the checkout's id, making a random one on first use,
// so that it outlasts a renamed folder and says nothing about the machine.
func (p *Project) EnsureCheckoutID(ctx context.Context) (string, error) {
	_, dir := p.StateDirs()
	path := filepath.Join(dir, checkoutFileOf(p.Repo))
	id := CheckoutID(p.Repo)
	if p.Mode == ReadOnly {
		return id, nil
	}
	inPlace := p.Mode == Sandboxed || exists(path)
	if id != "" && inPlace {
		return id, nil
	}
	err := p.WithLock(ctx, func() error {
		// An id that a sandbox made is adopted, but never one that came with a clone.
		id = CheckoutID(p.Repo)
		cameWithClone := id != "" && !exists(path) && p.TracksSandbox(ctx)
		if id == "" || cameWithClone {
			id = RandomHex(8)
		}
		return WriteFile(path, []byte(id+"\n"), 0o600)
	})
	if err != nil {
		return "", fmt.Errorf("name this checkout: %w", err)
	}
	return id, nil
}

// TracksSandbox reports whether git tracks anything in the sandbox's folder, which then came from someone else.
func (p *Project) TracksSandbox(ctx context.Context) bool {
	return p.Value(ctx, "ls-files", "--", sandboxDir) != ""
}

// RandomHex returns n random bytes in hexadecimal.
func RandomHex(n int) string {
	b := make([]byte, n)
	rand.Read(b)
	return hex.EncodeToString(b)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
