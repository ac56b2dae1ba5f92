package blame

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"annals/internal/provenance/mark"
)

// loadMoved takes in the trails of other files that have lost lines which this one has.
// Lines that still stand where they were written were copied here, by someone else.
func (r *resolver) loadMoved(ctx context.Context) error {
	const most = 8 // files
	homes, err := r.Trails.Homes(ctx, r.clues())
	if err != nil {
		return err
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(homes)), func(path string) bool { return slices.Contains(r.file.Paths, path) })
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(homes[b], homes[a]) })
	for _, path := range paths[:min(len(paths), most)] {
		trails, err := r.Trails.At(ctx, path)
		if err != nil {
			return err
		}
		content, _ := r.read(ctx, path, r.file.Rev) // if it is gone, none of its lines stands
		standing, known := mark.Lines(content).Counts(), len(r.hunks)
		for _, t := range trails {
			r.addTrail(t)
		}
		r.fit(r.hunks[known:])
		for _, h := range r.hunks[known:] {
			for i, m := range h.Lines {
				h.taken[i] = standing[m] > 0 && !m.Trivial()
			}
			if h.Written().Share(standing) > 0.5 {
				h.Own = nil
			}
		}
	}
	return nil
}

// clues returns what other files may know of the open lines by: each as it is,
// each wrapped call as one line, and the first version that a step saw of this file.
func (r *resolver) clues() (clues mark.Marks) {
	for line, v := range r.verdicts {
		if !v.open() {
			continue
		}
		clues = append(clues, r.file.Marks[line])
		if call := r.calls[line]; call.Len() > 0 && call.Start == line {
			clues = append(clues, r.file.Marks.In(call).Joined())
		}
	}
	if len(clues) > 0 && len(r.edits) > 0 {
		first := slices.MinFunc(r.edits, byTime)
		clues = append(clues, mark.Of(cmp.Or(first.Before, first.After)))
	}
	return clues
}
