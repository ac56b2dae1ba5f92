package fixes

import (
	"context"
	"errors"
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
	ids = ids[:min(len(ids), maxListed)]
	commits, _ := repo.Commits(ctx, ids)
	objects := repo.LocalObjects(ctx, maxFileBytes)
	defer objects.Close()
	missing := 0
	for _, id := range ids {
		read := commits[id]
		if missing == maxMissing || ctx.Err() != nil {
			return
		}
		if lacksChangelog(objects, read) {
			missing++
			continue
		}
		missing = 0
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

func lacksChangelog(objects *git.Objects, c git.Commit) bool {
	return slices.ContainsFunc(c.Files, func(f git.FileShift) bool {
		if f.To == "" || !evidence.IsChangelog(f.Path) {
			return false
		}
		_, err := objects.Read(f.To)
		return errors.Is(err, git.ErrMissing)
	})
}

// tellsOfFix reads an entry's first sentence as a commit's subject.
func tellsOfFix(entry string) bool {
	sentences := text.Sentences(entry)
	return len(sentences) > 0 && commitmsg.IsBehaviourFix(sentences[0])
}
