package knowledge

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"annals/internal/knowledge/passage"
	"annals/internal/knowledge/view"
	"annals/internal/llm"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/local"
	"annals/internal/store/project"
)

// Word gives a view's sections the prose that was written for them as they now are. Given a
// model, it has that write for those that have none, and for no others. The view is sound even with an error.
func (k *Knowledge) Word(ctx context.Context, v *view.View, client *llm.Client, progress func(string)) (failure error) {
	for i, s := range v.Sections {
		if !s.TakesProse() {
			continue
		}
		it, err := k.item(ctx, event.ItemID(s.Digest))
		if err != nil {
			return err
		}
		written, kept := it.Detail.(*view.Written)
		canHaveProse := kept || client != nil
		if it.Removed() || !canHaveProse {
			continue
		}
		if !kept {
			progress("writing " + s.Title)
			fresh, err := view.Write(ctx, client, s)
			if err == nil {
				err = k.store.Note(ctx, store.Draft{Item: it.ID, Op: view.OpWritten, Key: s.Digest, Body: fresh})
			}
			written = &fresh
			if err != nil {
				failure = err
				if !errors.Is(err, llm.ErrCutOff) && !errors.Is(err, llm.ErrMalformed) {
					client = nil // it would fail for the rest too
				}
				continue
			}
		}
		v.Sections[i] = s.InProse(*written)
	}
	return failure
}

// ProseCiting returns the prose that was written from any of some items.
func (k *Knowledge) ProseCiting(ctx context.Context, cited ...event.ItemID) (prose []event.ItemID, err error) {
	ids, _, err := k.store.Index.List(ctx, index.Filter{Types: []string{view.ProseType}}, index.Window{})
	if err != nil {
		return nil, err
	}
	isCited := func(id event.ItemID) bool { return slices.Contains(cited, id) }
	for _, id := range ids {
		h, err := k.store.Index.History(ctx, id)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(h.Events, func(e item.Stored) bool { return slices.ContainsFunc(view.Cites(e.Event), isCited) }) {
			prose = append(prose, id)
		}
	}
	return prose, nil
}

// PurgeProse erases the prose that rests on an item, and returns the checkouts whose ledgers that changed.
// It also deletes the index of passages, which may keep the terms of text that is gone.
func (k *Knowledge) PurgeProse(ctx context.Context, id event.ItemID) (changed []string, err error) {
	if _, dir := k.store.Project.StateDirs(); dir != "" {
		passage.Remove(filepath.Join(dir, passage.File))
	}
	prose, err := k.ProseCiting(ctx, id)
	for _, one := range prose {
		more, err := k.store.Purge(ctx, one, view.CitedWasPurged)
		changed = append(changed, more...)
		if err != nil {
			return changed, err
		}
	}
	return changed, err
}

// MarkRecomputed says of each section whether what it is made from has changed since this checkout last made the view.
func (k *Knowledge) MarkRecomputed(ctx context.Context, v *view.View, remember bool) error {
	made := local.NewTable[[]string](k.store.Local, "view sections")
	key := k.store.Checkout + " " + string(v.Name)
	last, _, err := made.Get(ctx, key)
	var now []string
	for i, s := range v.Sections {
		v.Sections[i].Recomputed = !slices.Contains(last, s.Digest)
		now = append(now, s.Digest)
	}
	if err != nil || !remember || slices.Equal(last, now) || k.store.Project.Mode == project.ReadOnly {
		return err
	}
	return made.Put(ctx, key, now)
}

// SaveCited writes to the ledger the atoms that a view cites and the prose that it uses, so that its citations hold in every clone.
func (k *Knowledge) SaveCited(ctx context.Context, v view.View) (store.Saved, error) {
	ids := slices.Sorted(maps.Keys(v.Sources))
	for _, s := range v.Sections {
		if s.Prose {
			ids = append(ids, event.ItemID(s.Digest))
		}
	}
	return k.store.SaveDerived(ctx, ids)
}
