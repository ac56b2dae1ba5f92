package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/problem"
)

const (
	branchPrefix = "refs/heads/"
	// reftableHead is what the HEAD file names in a repository that keeps its refs in tables.
	reftableHead = "ref: refs/heads/.invalid"
)

// Branch returns the branch that is checked out or being rebased, or "" on a detached HEAD.
func (r Repo) Branch(ctx context.Context) string {
	head := readLine(filepath.Join(r.GitDir, "HEAD"))
	if head == reftableHead {
		head = "ref: " + r.Value(ctx, "symbolic-ref", "--quiet", "HEAD")
	}
	if name, ok := strings.CutPrefix(head, "ref: "+branchPrefix); ok {
		return name
	}
	for _, dir := range []string{"rebase-merge", "rebase-apply"} {
		if name, ok := strings.CutPrefix(readLine(filepath.Join(r.GitDir, dir, "head-name")), branchPrefix); ok {
			return name
		}
	}
	return ""
}

// Commit returns the commit that is checked out, or "" before the first one.
func (r Repo) Commit(ctx context.Context) string {
	head := readLine(filepath.Join(r.GitDir, "HEAD"))
	if ref, ok := strings.CutPrefix(head, "ref: "); ok {
		head = readLine(filepath.Join(r.CommonDir, filepath.FromSlash(ref)))
		if head == "" {
			head = r.packedRef(ref)
		}
	}
	if head != "" && strings.Trim(head, "0123456789abcdef") == "" {
		return head
	}
	return r.Value(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
}

// LacksRef reports whether git's files show that there is no such ref. It starts no process, and may fail to know.
func (r Repo) LacksRef(ref string) bool {
	for _, name := range []string{"reftable", filepath.FromSlash(ref)} {
		if _, err := os.Lstat(filepath.Join(r.CommonDir, name)); err == nil {
			return false
		}
	}
	return r.packedRef(ref) == "" // a ref is packed before its file is removed
}

// packedRef returns what the packed-refs file says a ref is, or "".
func (r Repo) packedRef(ref string) string {
	packed, _ := os.ReadFile(filepath.Join(r.CommonDir, "packed-refs"))
	before, _, found := bytes.Cut(packed, []byte(" "+ref+"\n"))
	if !found {
		return ""
	}
	return string(before[bytes.LastIndexByte(before, '\n')+1:])
}

// Resolve returns the commit that a user's revision names.
func (r Repo) Resolve(ctx context.Context, rev string) (string, error) {
	commit := r.Value(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
	if commit == "" {
		return "", problem.NotFound("unknown_revision", "%q is not a commit of this repository", rev).
			WithHint("check the name; in CI, fetch it first")
	}
	return commit, nil
}

// MergeBase returns the last commit that HEAD shares with a user's revision.
func (r Repo) MergeBase(ctx context.Context, rev string) (string, error) {
	commit, err := r.Resolve(ctx, rev)
	if err != nil {
		return "", err
	}
	base := r.Value(ctx, "merge-base", "HEAD", commit)
	if base == "" {
		return "", problem.Unavailable("no_merge_base", "HEAD and %s share no commit", rev).
			WithHint("in a shallow clone, run `git fetch --unshallow`")
	}
	return base, nil
}

// CommittedSince returns the commits that `git commit` made here since HEAD was
// at from, oldest first, and whether HEAD was moved in no other way, such as by a pull or a switch.
func (r Repo) CommittedSince(ctx context.Context, from string) (commits []string, only bool) {
	entries, _ := r.Lines(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count=100", "--format=%H %gs", "HEAD", "--")
	only = len(entries) > 0
	for _, entry := range entries {
		commit, action, _ := strings.Cut(entry, " ")
		if commit == from {
			break
		}
		if strings.HasPrefix(action, "commit") && !strings.HasPrefix(action, "commit (merge)") {
			commits = append([]string{commit}, commits...)
		} else {
			only = false
		}
	}
	return commits, only
}

// StashMark returns a value that changes when a stash is pushed or popped.
func (r Repo) StashMark() string { return readLine(filepath.Join(r.CommonDir, "refs", "stash")) }

// Branches returns the names of the local branches.
func (r Repo) Branches(ctx context.Context) ([]string, error) {
	return r.Lines(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", branchPrefix)
}

// MayBeDefault reports, without starting git, whether a branch could be the default one.
func (r Repo) MayBeDefault(branch string) bool {
	if slices.Contains([]string{"main", "master", "trunk", "develop"}, branch) {
		return true
	}
	head, _ := os.ReadFile(filepath.Join(r.CommonDir, "refs", "remotes", "origin", "HEAD"))
	return branch != "" && strings.HasSuffix(string(head), "/origin/"+branch+"\n")
}

// DefaultBranch returns the branch that others are merged into, or "" if nothing says which.
func (r Repo) DefaultBranch(ctx context.Context) string {
	const origin = "refs/remotes/origin/"
	if name, ok := strings.CutPrefix(r.Value(ctx, "symbolic-ref", "--quiet", origin+"HEAD"), origin); ok {
		return name
	}
	branches, _ := r.Branches(ctx)
	if len(branches) == 1 {
		return branches[0]
	}
	for _, name := range []string{r.Value(ctx, "config", "init.defaultBranch"), "main", "master", "trunk"} {
		if slices.Contains(branches, name) {
			return name
		}
	}
	return ""
}
