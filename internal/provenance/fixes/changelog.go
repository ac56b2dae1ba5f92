package fixes

import (
	"context"
	"slices"

	"annals/internal/provenance/evidence"
	"annals/internal/store/git"
	"annals/internal/text"
	"annals/internal/text/commitmsg"
)

// maxListed is how many of the latest commits to the changelog are read.
const maxListed = 1000

// creditChangelog takes a commit for a fix if its entry in the changelog says what its message does not.
func (h *history) creditChangelog(ctx context.Context, repo git.Repo, revisions []string) {
	changelogs := evidence.Changelogs(repo.Root)
	if len(changelogs) == 0 || len(h.commits) == 0 {
		return
	}
	// If git fails, the messages alone say what is a fix.
	ids, _ := repo.Lines(ctx, slices.Concat([]string{"rev-list", "--full-history", "--no-merges"}, revisions, []string{"--"}, changelogs)...)
	ids = slices.DeleteFunc(ids, func(id string) bool {
		c := h.byID[id]
		return c == nil || c.isFix || c.wasReverted || len(h.reverted[id]) > 0
	})
	commits, _ := repo.Commits(ctx, ids[:min(len(ids), maxListed)])
	objects := repo.LocalObjects(ctx, maxFileBytes)
	defer objects.Close()
	for id, read := range commits {
		// A commit that lists several things is a release, or did more than mend.
		entries := evidence.ChangelogEntries(objects, read)
		if len(entries) != 1 || !tellsOfFix(entries[0].Text) {
			continue
		}
		c := h.byID[id]
		c.listed = true
		changesCode := slices.ContainsFunc(read.Files, func(f git.FileShift) bool { return IsGuarded(f.Path) })
		c.isFix = changesCode && !commitmsg.IsUpkeep(c.message)
	}
}

// tellsOfFix reads an entry's first sentence as a commit's subject.
func tellsOfFix(entry string) bool {
	sentences := text.Sentences(entry)
	return len(sentences) > 0 && commitmsg.IsBehaviourFix(sentences[0])
}
