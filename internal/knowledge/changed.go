package knowledge

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/store/event"
	"annals/internal/store/item"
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
	changed := !r.marker.Reconciled || digest != r.marker.Records || position.Store != r.marker.Position.Store
	if err == nil && !changed {
		err = r.store.Local.Since(ctx, r.marker.Position.Seq, func(e event.Event) error {
			changed = changed || strings.HasPrefix(string(e.Op), atom.Type+".") || e.Op == item.OpRetracted
			return nil
		})
	}
	if err == nil && changed {
		if err = r.reconcile(ctx, records); err == nil {
			position, err = r.store.Local.End(ctx)
		}
	}
	if err == nil {
		r.marker.Reconciled, r.marker.Records, r.marker.Position = true, digest, position
	}
	return err
}
