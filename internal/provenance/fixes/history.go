package fixes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"annals/internal/store/git"
	"annals/internal/text/commitmsg"
)

// Limits on what is read of a history.
const (
	// MaxFixes is how many of the latest fixes are guarded.
	MaxFixes = 5000
	// maxFiles and maxSize bound a fix, in guarded files and in changed n-grams of one file. A larger commit did more than mend.
	maxFiles, maxSize = 15, 3000
	maxFileBytes      = 1 << 20
	// maxBranch is the most commits that a pull request may have for its title to speak for each.
	maxBranch = 3
	// maxMissing is how many versions in a row a partial clone may lack. Some releases of git exit at each, so there is a point to giving up.
	maxMissing = 8
)

var errEnough = errors.New("enough fixes")

// commit is what is kept of a commit while a history is read.
type commit struct {
	id      string
	parents []string
	isFix   bool
	message string
	// listed says that it added a changelog's entry which tells of a fix.
	listed                bool
	isRevert, wasReverted bool
	merge                 string // as in Fix
}

// history is some commits, newest first.
type history struct {
	commits []*commit
	byID    map[string]*commit
	// reverted gives, for each revert, the ids of the commits that its message names.
	reverted map[string][]string
}

// readHistory reads the messages of the commits that git's arguments select, until it has met enough fixes.
func readHistory(ctx context.Context, repo git.Repo, revisions ...string) (*history, error) {
	h := &history{byID: map[string]*commit{}, reverted: map[string][]string{}}
	var reverts []commitmsg.Revert // whose commit has not come yet
	found := 0
	err := repo.Log(ctx, git.LogOptions{Args: append(revisions, "--")}, func(c git.Commit) error {
		read := &commit{id: c.ID, parents: c.ParentIDs, message: c.Message}
		h.commits, h.byID[read.id] = append(h.commits, read), read
		if i := slices.IndexFunc(reverts, func(r commitmsg.Revert) bool { return takesBack(r, c) }); i >= 0 {
			read.wasReverted = true
			if len(reverts[i].Commits) <= 1 {
				reverts = slices.Delete(reverts, i, i+1)
			}
			return nil
		}
		if revert, ok := commitmsg.Reverts(c.Message); ok {
			reverts, read.isRevert = append(reverts, revert), true
			h.reverted[read.id] = revert.Commits
			// One that names its commit is a rejected path, which has a warning of its own.
			read.isFix = len(revert.Commits) == 0 && commitmsg.DeclaresFix(c.Message)
			return nil
		}
		read.isFix = commitmsg.IsBehaviourFix(c.Message)
		if read.isFix {
			found++
		}
		if found == MaxFixes {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	h.creditChangelog(ctx, repo, revisions)
	h.creditBranches()
	return h, nil
}

func takesBack(r commitmsg.Revert, c git.Commit) bool {
	if len(r.Commits) == 0 {
		return r.Subject == c.Subject()
	}
	return slices.ContainsFunc(r.Commits, func(id string) bool { return strings.HasPrefix(c.ID, id) })
}

// creditBranches takes the commits of a short branch for fixes if its merge or its entry in the changelog says that it is one, and none of them does.
func (h *history) creditBranches() {
	for _, merge := range h.commits {
		if len(merge.parents) != 2 {
			continue
		}
		branch := h.branchOf(merge)
		saidToFix := merge.isFix || slices.ContainsFunc(branch, func(c *commit) bool { return c.listed })
		if !saidToFix || slices.ContainsFunc(branch, func(c *commit) bool { return c.isFix }) {
			continue
		}
		for _, c := range branch {
			if !c.isRevert && !c.wasReverted && !commitmsg.IsUpkeep(c.message) {
				c.isFix, c.merge = true, merge.id
			}
		}
	}
}

// branchOf returns the commits that a merge brought, or none if they are too many.
func (h *history) branchOf(merge *commit) (branch []*commit) {
	const maxBehind = 100 // commits that the main line has gained since the branch left it
	mainLine := map[string]bool{}
	for id := merge.parents[0]; id != "" && len(mainLine) < maxBehind; id = h.firstParent(id) {
		mainLine[id] = true
	}
	for id := merge.parents[1]; !mainLine[id]; id = h.firstParent(id) {
		c := h.byID[id]
		if c == nil {
			return branch // it left the main line before the commits that were read
		}
		if len(c.parents) != 1 || len(branch) == maxBranch {
			return nil
		}
		branch = append(branch, c)
	}
	return branch
}

func (h *history) firstParent(id string) string {
	if c := h.byID[id]; c != nil && len(c.parents) > 0 {
		return c.parents[0]
	}
	return ""
}

// fixes reads what the history's fixes changed.
func (h *history) fixes(ctx context.Context, repo git.Repo) ([]Fix, error) {
	var ids []string
	for _, c := range h.commits {
		if c.isFix && len(c.parents) == 1 {
			ids = append(ids, c.id)
		}
	}
	all, err := OfCommits(ctx, repo, ids)
	for i := range all {
		all[i].Merge = h.byID[all[i].Commit].merge
	}
	return all, err
}

// OfCommits returns what commits changed, taking each for a fix. Versions that this clone lacks are passed over, and never fetched.
func OfCommits(ctx context.Context, repo git.Repo, ids []string) (all []Fix, err error) {
	commits, err := repo.Commits(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read the fixes' files: %w", err)
	}
	objects := repo.LocalObjects(ctx, maxFileBytes)
	defer objects.Close()
	missing := 0
	for _, id := range ids {
		c := commits[id]
		files := slices.DeleteFunc(c.Files, func(f git.FileShift) bool { return f.From == "" || f.To == "" || !IsGuarded(f.Path) })
		if len(files) > maxFiles {
			continue
		}
		var changes []Change
		for _, f := range files {
			before, beforeErr := objects.Read(f.From)
			after, afterErr := objects.Read(f.To)
			err := cmp.Or(beforeErr, afterErr)
			if errors.Is(err, git.ErrMissing) {
				missing++
			}
			if err == nil {
				missing = 0
				changes = append(changes, Change{f.Path, string(before), string(after)})
			}
		}
		all = append(all, Of(Fix{Commit: id, Time: c.Time.Unix()}, changes)...)
		if missing >= maxMissing || ctx.Err() != nil {
			break
		}
	}
	return all, ctx.Err()
}

// Change is two versions of a file, or of a part of it.
type Change struct{ Path, Before, After string }

// Of returns a copy of origin for each change that it made to code.
func Of(origin Fix, changes []Change) (all []Fix) {
	total := 0
	for _, c := range changes {
		f := origin
		f.Path, f.Hunks = c.Path, Compare(c.Path, c.Before, c.After)
		total += size(f.Hunks)
		for i := range f.Hunks {
			f.Hunks[i].old = "" // which would keep the whole file in memory
		}
		if len(f.Hunks) > 0 && size(f.Hunks) <= maxSize {
			all = append(all, f)
		}
	}
	for i := range all {
		all[i].Size = total
	}
	return all
}
