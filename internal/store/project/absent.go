package project

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/problem"
	"annals/internal/store/git"
	"annals/internal/text"
)

// notCheckedOut is the code of the error for a memory that git has and the work tree lacks.
const notCheckedOut = "not_checked_out"

// CheckPresent returns an error if git tracks a memory that the work tree lacks. Going on would hide
// the ledger, and give the repository a second identity. It starts git only where there are signs of that.
func CheckPresent(ctx context.Context, repo git.Repo) error {
	hasConfig := exists(filepath.Join(repo.Root, ConfigFile))
	if hasConfig && exists(filepath.Join(repo.Root, LedgerDir)) {
		return nil
	}
	mayBeSparse := exists(filepath.Join(repo.GitDir, "info", "sparse-checkout"))
	// A clone that has a copy of the config can do without the file.
	mayBeDeleted := !hasConfig && !exists((&Project{Repo: repo}).fallbackConfig()) && repo.ListedInIndex(ConfigFile)
	if !mayBeSparse && !mayBeDeleted {
		return nil
	}
	tracked, _ := repo.Fields(ctx, "ls-files", "-z", "-t", "--", ConfigFile, LedgerDir) // if git cannot tell, whatever needs it will say why
	switch {
	case slices.ContainsFunc(tracked, func(entry string) bool { return strings.HasPrefix(entry, "S ") }):
		return problem.Unavailable(notCheckedOut, "this repository has an Annals memory, but the sparse checkout leaves %s out", Dir).
			WithHint("bring it in with `%s`", sparseAdd(ctx, repo))
	case mayBeDeleted && slices.Contains(tracked, "H "+ConfigFile):
		return problem.Unavailable(notCheckedOut, "this repository has an Annals memory, but %s has been deleted from the work tree", ConfigFile).
			WithHint("bring it back with `git restore :/%s`; to start afresh instead, first run `git rm -r :/%[1]s`", Dir)
	}
	return nil
}

// sparseAdd returns the command that adds Dir to a sparse checkout, from any folder.
func sparseAdd(ctx context.Context, repo git.Repo) string {
	pattern := "/" + Dir + "/"
	if repo.Value(ctx, "config", "--bool", "core.sparseCheckoutCone") == "true" {
		pattern = Dir
	}
	return text.ShellJoin("git", "-C", repo.Root, "sparse-checkout", "add", pattern)
}
