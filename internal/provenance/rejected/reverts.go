package rejected

import (
	"cmp"
	"context"
	"fmt"

	"annals/internal/code"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/text"
	"annals/internal/text/commitmsg"
)

// maxReverted is the size in bytes of the largest file whose revert is noted.
const maxReverted = 512 << 10

// NoteReverts notes what was reverted by the commits that HEAD has gained since the last call, looking at depth of them at most.
func (k Keeper) NoteReverts(ctx context.Context, depth int) error {
	const most = 100 // reverts at a time
	repo := k.Store.Project.Repo
	head := repo.Commit(ctx)
	if head == "" {
		return nil
	}
	return k.Once(ctx, fmt.Sprint("reverts within ", depth), head, func(last string) (paths []Path, err error) {
		args := []string{"--no-merges", fmt.Sprint("--max-count=", depth), "--ignore-missing", head}
		if last != "" {
			args = append(args, "^"+last)
		}
		var reverts []string
		err = repo.Log(ctx, git.LogOptions{Args: args}, func(c git.Commit) error {
			if _, ok := commitmsg.Reverts(c.Message); ok && len(reverts) < most {
				reverts = append(reverts, c.ID)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		commits, err := repo.Commits(ctx, reverts)
		objects := repo.LocalObjects(ctx, maxReverted)
		defer objects.Close()
		for _, id := range reverts {
			paths = append(paths, reverted(objects, commits[id])...)
		}
		return paths, err
	})
}

func reverted(objects *git.Objects, c git.Commit) (paths []Path) {
	const mostFiles = 10
	revert, _ := commitmsg.Reverts(c.Message)
	reason := fmt.Sprintf("%s reverted %q in %.7s: %s", c.Author, text.Line(cmp.Or(revert.Subject, c.Subject()), 100), c.ID, cmp.Or(text.Line(revert.Reason, 400), NoReason))
	for _, f := range c.Files {
		isSetting := f.Path[0] == '.' && !code.IsSource(f.Path)
		if len(paths) == mostFiles || code.IsTest(f.Path) || code.IsProse(f.Path) || f.From == "" || isSetting {
			continue
		}
		// A partial clone may lack either side, and then there is nothing to show.
		tried, err := objects.Read(f.From)
		var restored []byte
		if err == nil && f.To != "" {
			restored, err = objects.Read(f.To)
		}
		if err != nil {
			continue
		}
		p := Path{ID: event.ItemID(event.Digest("rejected/1", c.ID, f.Path)), Path: f.Path, Commit: c.ID, Time: c.Time, Reason: reason, Source: FromRevert}
		p.Diff = text.Unified(f.Path, string(restored), string(tried))
		if p.Diff != "" {
			paths = append(paths, p)
		}
	}
	return paths
}
