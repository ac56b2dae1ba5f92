// Package fixguard tells when a change undoes an old fix: one in git's history, in a
// failure's record, or one with which a session turned a test green.
package fixguard

import (
	"context"
	"errors"
	"slices"

	"annals/internal/provenance/fixes"
	"annals/internal/provenance/mark"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
	"annals/internal/workspace"
)

// Update brings what the guard knows up to date with the history and the sessions. After the first
// time it reads only what is new. It opens no store, so it may run beside other work on the checkout.
func Update(ctx context.Context, p *project.Project) error {
	return errors.Join(fixes.Open(p).Update(ctx), updateSessions(ctx, p))
}

// StartUpdate runs Update beside the caller's own work. The caller then calls wait, which warns if it has failed.
func StartUpdate(ctx context.Context, ws *workspace.Workspace) (wait func()) {
	done, p := make(chan error, 1), ws.Project()
	go func() { done <- Update(ctx, p) }()
	return func() {
		if err := <-done; err != nil {
			ws.Warn("edits that undo a fix may go unnoticed, and `annals scan` tries again: %v", err)
		} else if p.IsBlobless() {
			ws.Warn("this partial clone lacks old versions of files, so an edit that undoes an old fix may go unnoticed; a full clone has them")
		}
	}
}

// Suspect is a change to a file that looks like the undoing of a fix.
type Suspect struct {
	fixes.Undoing
	// File is the file that is changed, which the fix may have known by another name.
	File string
}

// Suspects returns the fixes that some changes undo, the closest first. It opens no store and starts no process.
func Suspects(p *project.Project, changes []fixes.Change) (suspects []Suspect, err error) {
	changes = pairRenames(changes)
	edits := make([]fixes.Edit, len(changes))
	for i, c := range changes {
		edits[i] = fixes.NewEdit(c.Path, c.Before, c.After)
	}
	index := fixes.Open(p)
	for _, edit := range edits {
		undone, findErr := index.Undone(edit)
		err = errors.Join(err, findErr)
		for _, u := range fixes.Best(slices.DeleteFunc(undone, func(u fixes.Undoing) bool { return isCopy(p, u, edit.Path) })) {
			moved := slices.ContainsFunc(edits, func(other fixes.Edit) bool { return other.Path != edit.Path && u.MovedBy(other) })
			if !moved {
				suspects = append(suspects, Suspect{u, edit.Path})
			}
		}
	}
	return suspects, err
}

// isCopy reports whether the code that is changed is only like a fix's, which still stands in its own file.
func isCopy(p *project.Project, u fixes.Undoing, file string) bool {
	return u.Path != file && u.StandsIn(u.Path, workFile(p, u.Path))
}

func workFile(p *project.Project, path string) string {
	name, err := p.Contain(path)
	if err != nil {
		return ""
	}
	return workspace.ReadSmall(name)
}

// pairRenames gives each new file the earlier content of a deleted one that is much like it.
func pairRenames(changes []fixes.Change) []fixes.Change {
	const most = 50 // deleted files
	var deleted []fixes.Change
	var lines []mark.Marks
	for _, c := range changes {
		if c.After == "" && len(deleted) < most {
			deleted, lines = append(deleted, c), append(lines, mark.Lines(c.Before).Significant())
		}
	}
	paired := slices.Clone(changes)
	for i, c := range paired {
		if c.Before != "" || len(deleted) == 0 {
			continue
		}
		now, best := mark.Lines(c.After).Counts(), 0.5
		for j, old := range lines {
			if share := old.Share(now); share > best {
				paired[i].Before, best = deleted[j].Before, share
			}
		}
	}
	return paired
}

// Since returns the fixes that the work tree has undone since a commit, in the files that have changed.
// It is only ever a note, so it warns of what it cannot read. The store must be open.
func Since(ctx context.Context, ws *workspace.Workspace, base string, changed []string) []Undone {
	undone, err := since(ctx, ws, base, changed)
	if err != nil {
		ws.Warn("undone fixes may be missing: %v", err)
	}
	return undone
}

func since(ctx context.Context, ws *workspace.Workspace, base string, changed []string) ([]Undone, error) {
	const maxFiles = 500
	p := ws.Project()
	files := slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return !fixes.IsGuarded(path) })
	files = files[:min(len(files), maxFiles)]
	if base == "" || len(files) == 0 {
		return nil, nil
	}
	if err := errors.Join(Update(ctx, p), UpdateRecords(ctx, ws, files)); err != nil {
		return nil, err
	}
	objects := p.LocalObjects(ctx, worktree.MaxFileBytes)
	defer objects.Close()
	var changes []fixes.Change
	for _, path := range files {
		before, err := objects.Read(base + ":" + path)
		if err == nil || errors.Is(err, git.ErrMissing) {
			changes = append(changes, fixes.Change{Path: path, Before: string(before), After: ws.WorkFile(path)})
		}
	}
	suspects, err := Suspects(p, changes)
	if err != nil {
		return nil, err
	}
	// A fix that was made since the base is not one that the base had.
	suspects = slices.DeleteFunc(suspects, func(s Suspect) bool { return s.Commit != "" && !p.IsAncestor(ctx, s.Commit, base) })
	return Describe(ctx, ws, suspects)
}

// WithoutMoved leaves out the suspects whose code has only moved: one of some files has gained it since the last commit.
func WithoutMoved(ctx context.Context, p *project.Project, suspects []Suspect, files []string) []Suspect {
	const maxFiles = 50
	if len(suspects) == 0 {
		return nil
	}
	objects := p.LocalObjects(ctx, worktree.MaxFileBytes)
	defer objects.Close()
	files = slices.DeleteFunc(slices.Clone(files), func(path string) bool { return !fixes.IsGuarded(path) })
	for _, path := range files[:min(len(files), maxFiles)] {
		committed, _ := objects.Read("HEAD:" + path) // it may be new
		other := fixes.NewEdit(path, string(committed), workFile(p, path))
		suspects = slices.DeleteFunc(suspects, func(s Suspect) bool {
			// What its own file has gained may be the fix itself: one that is not committed yet, or the file under a new name.
			mayBeTheFixItself := s.File == path && (s.Commit == "" || len(committed) == 0)
			return !mayBeTheFixItself && s.MovedBy(other)
		})
	}
	return suspects
}
