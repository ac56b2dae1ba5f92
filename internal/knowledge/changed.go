package knowledge

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/local"
)

// reconcileIfChanged reconciles, unless no atom and no record has changed since that was last done.
func (r *run) reconcileIfChanged(ctx context.Context) error {
	records, digest, err := r.recordStatements(ctx)
	if err != nil {
		return err
	}
	// Atoms that came with a pull are in no local event, but they show in the counts.
	tallies, err := r.store.Index.Tallies(ctx)
	if err != nil {
		return err
	}
	for _, t := range tallies {
		if t.Type == atom.Type {
			digest = event.Digest(digest, fmt.Sprint(t))
		}
	}
	position, err := r.store.Local.End(ctx)
	if err != nil {
		return err
	}
	changed := !r.marker.Reconciled || digest != r.marker.Records || position.Store != r.marker.Position.Store
	if !changed {
		if changed, err = r.atomsChangedSince(ctx, r.marker.Position); err != nil {
			return err
		}
	}
	if changed {
		if err := r.reconcile(ctx, records); err != nil {
			return err
		}
		if position, err = r.store.Local.End(ctx); err != nil {
			return err
		}
	}
	r.marker.Reconciled = true
	r.marker.Records = digest
	r.marker.Position = position
	return nil
}

// atomsChangedSince reports whether the local store has a later event about an atom, or a retraction, which may be of one.
func (k *Knowledge) atomsChangedSince(ctx context.Context, p local.Position) (changed bool, err error) {
	err = k.store.Local.Since(ctx, p.Seq, func(e event.Event) error {
		changed = changed || strings.HasPrefix(string(e.Op), atom.Type+".") || e.Op == item.OpRetracted
		return nil
	})
	return changed, err
}
