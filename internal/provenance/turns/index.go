package turns

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"annals/internal/provenance/session"
	"annals/internal/store/project"
	"annals/internal/store/textindex"
)

// indexFile is in the clone's private folder. Its number is raised whenever a session would be cut differently.
const indexFile = "turns-1.db"

// Index is the turns of a clone's sessions.
type Index struct {
	parts    *textindex.Index[Turn]
	sessions *session.Store
}

// Open opens the index as it was left. The caller closes it.
func Open(ctx context.Context, p *project.Project) (*Index, error) {
	file := ""
	if p.Mode != project.ReadOnly {
		common, _ := p.StateDirs()
		file = filepath.Join(common, indexFile)
	}
	parts, err := textindex.Open[Turn](ctx, file)
	if err != nil {
		return nil, fmt.Errorf("open the index of sessions: %w", err)
	}
	return &Index{parts, session.Open(p)}, nil
}

// Drop erases the index, with all that it quotes. It is filled again when it is next needed.
func Drop(p *project.Project) error {
	common, _ := p.StateDirs()
	return os.RemoveAll(filepath.Join(common, indexFile))
}

// Close releases the index.
func (ix *Index) Close() error { return ix.parts.Close() }

// Update reads the sealed sessions that are new or have grown, the latest first, while more says to go on.
// It reports whether it read them all.
func (ix *Index) Update(ctx context.Context, more func(done, total int) bool) (complete bool, err error) {
	revision := ix.sessions.Revision()
	indexed, err := ix.parts.Versions(ctx)
	if err != nil {
		return false, err
	}
	if revision != "" && indexed[revisionKey] == revision {
		return true, nil
	}
	delete(indexed, revisionKey)
	all, err := ix.sessions.List(ctx)
	if err != nil {
		return false, err
	}
	var stale []session.Summary
	for _, s := range all {
		if indexed[string(s.ID)] != versionOf(s) {
			stale = append(stale, s)
		}
		delete(indexed, string(s.ID))
	}
	for gone := range indexed {
		if err := ix.parts.Remove(ctx, gone); err != nil {
			return false, err
		}
	}

	reader := ix.sessions.Reader(ctx)
	defer reader.Close()
	for i, summary := range stale {
		if !more(i, len(stale)) {
			return false, nil
		}
		s, _ := reader.Session(summary.ID) // one that cannot be read has no turns, and doctor names it
		if err := cmp.Or(ctx.Err(), ix.parts.Put(ctx, string(summary.ID), versionOf(summary), partsOf(s))); err != nil {
			return false, err
		}
	}
	return true, ix.parts.Put(ctx, revisionKey, revision, nil)
}

// revisionKey holds, as its version, how the session store stood at the last whole update. Listing the sessions is most of what a search would cost.
const revisionKey = "revision"

// versionOf changes whenever a session does, since steps are only ever added.
func versionOf(s session.Summary) string { return strconv.Itoa(s.StepCount) }

// Search returns the best turn of each session that holds any of the terms, best first.
func (ix *Index) Search(ctx context.Context, terms []string) ([]textindex.Hit[Turn], error) {
	hits, err := ix.parts.Search(ctx, terms, -1)
	return firstOfEachSession(hits), err
}

func firstOfEachSession(hits []textindex.Hit[Turn]) []textindex.Hit[Turn] {
	seen := map[string]bool{}
	return slices.DeleteFunc(hits, func(hit textindex.Hit[Turn]) bool {
		repeated := seen[hit.Key]
		seen[hit.Key] = true
		return repeated
	})
}
