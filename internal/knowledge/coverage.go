package knowledge

import (
	"context"
	"slices"
	"strings"

	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/ingestion"
	"annals/internal/knowledge/source"
	"annals/internal/knowledge/view"
	"annals/internal/store/worktree"
)

// Unread returns the documents that were added or changed since an ingestion covered them all.
func (k *Knowledge) Unread(ctx context.Context) ([]string, error) {
	_, unread, err := k.howFarRead(ctx)
	return unread, err
}

// howFarRead returns the best state that a section can have, by what this checkout's ingestions
// have covered, and the documents that were added or changed since one covered them all.
func (k *Knowledge) howFarRead(ctx context.Context) (state string, unread []string, err error) {
	m, _, err := k.markers().Get(ctx, k.store.Checkout)
	neverIngested := m.Last == "" && m.Whole == ""
	if err != nil || neverIngested {
		return view.Draft, nil, err
	}
	if m.Whole != "" {
		return k.unreadSince(ctx, m)
	}
	last, err := k.item(ctx, m.Last)
	switch facts := ingestion.FactsOf(last); {
	case facts == nil:
		return view.Draft, nil, err
	case last.Status == ingestion.Completed && facts.Lane != Preview && facts.Counts.Pending == 0:
		return view.Stable, nil, nil
	case last.Status == ingestion.Completed || facts.Previewed:
		return view.PreviewStable, nil, nil
	}
	return view.Draft, nil, nil
}

// unreadSince is howFarRead after an ingestion of the whole repository. A new document
// may bear on any section, while one that has changed weakens only those whose quotes it has lost.
func (k *Knowledge) unreadSince(ctx context.Context, m marker) (state string, unread []string, err error) {
	snapshot, err := (&worktree.Reader{Format: k.format()}).Take(ctx, k.store.Project.Repo, m.Snapshot)
	state = view.Stable
	if err != nil || sameContent(snapshot, m.Snapshot) {
		return state, nil, err
	}
	files, err := k.tracked(ctx, snapshot)
	if err != nil {
		return state, nil, err
	}
	extractor, _, _ := strings.Cut(m.Whole, " ")
	read, err := k.states().Under(ctx, k.stateKey(extractor, ""))
	for name, seen := range files {
		was, known := read[name]
		unchanged := known && was.Seen == seen
		if unchanged || source.Priority(name) > 1 || source.SkipName(name) != nil || k.document(ctx, name) == nil {
			continue
		}
		unread = append(unread, name)
		if !known {
			state = view.PreviewStable
		}
	}
	slices.Sort(unread)
	return state, unread, err
}

// ReadsAsAnyClone reports whether a plain ingestion is in keeping with how this checkout reads its sources:
// it never has, or last did so with the rules, in both lanes, and is not still at it.
func (k *Knowledge) ReadsAsAnyClone(ctx context.Context) (bool, error) {
	m, _, err := k.markers().Get(ctx, k.store.Checkout)
	if err != nil || m.Last == "" {
		return true, err
	}
	last, err := k.item(ctx, m.Last)
	facts := ingestion.FactsOf(last)
	if facts == nil {
		return true, err
	}
	return last.Status != ingestion.Running && facts.Extractor == extract.ByRules && facts.Lane != Preview, err
}
