package gate

import (
	"context"
	"slices"

	"annals/internal/gate/task"
)

// Review is what the gate can tell a reviewer without running a command.
type Review struct {
	Doctrines []Verdict
	Changed   []string // the files, sorted
}

// Review judges the work since a base by the doctrines that run no command, and writes nothing.
func (g *Gate) Review(ctx context.Context, base Base) (Review, error) {
	in, err := g.newInspection(ctx, Claim{Outcome: task.Completed, Forecast: true, Base: &base})
	if err != nil {
		return Review{}, err
	}
	// A reviewer is to see which tests went, above all when that was excused.
	in.waivers = slices.DeleteFunc(slices.Clone(in.waivers), func(w task.Waiver) bool { return w.Doctrine == task.TestsIntact })
	j, err := in.judge(ctx, cheapDoctrines())
	return Review{Doctrines: j.Doctrines, Changed: changedPaths(in.changes)}, err
}
