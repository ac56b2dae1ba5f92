package memory

import (
	"context"
	"slices"

	"annals/internal/store/local"
	"annals/internal/testrun"
)

func (m Memory) outcomes() local.Table[[]testrun.Outcome] {
	return local.NewTable[[]testrun.Outcome](m.store.Local, "test outcomes")
}

// Outcomes returns the latest run of each of the last few test commands on a default branch, newest first.
func (m Memory) Outcomes(ctx context.Context, branch string) ([]testrun.Outcome, error) {
	all, _, err := m.outcomes().Get(ctx, branch)
	return all, err
}

func (m Memory) keepOutcome(ctx context.Context, run Run) error {
	const kept = 5
	o, ranTests := run.Report.Outcome(!run.Failed && !run.Unproven)
	if !ranTests || !m.store.Project.MayBeDefault(m.store.Branch) {
		return nil
	}
	o.Command = run.Command
	o.Commit = m.store.Project.Commit(ctx)
	o.Time = m.store.Now()
	all, err := m.Outcomes(ctx, m.store.Branch)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(old testrun.Outcome) bool { return old.Command == o.Command })
	all = slices.Insert(all, 0, o)
	return m.outcomes().Put(ctx, m.store.Branch, all[:min(len(all), kept)])
}
