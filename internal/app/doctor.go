package app

import (
	"context"

	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/project"
)

// DoctorOutput is the answer of doctor.
type DoctorOutput struct {
	Findings
}

func doctorCapability() Capability {
	return define(Capability{
		Name:    "doctor",
		Summary: "Diagnose the set-up, the stores and the ledger",
		Details: "Beyond verify, it checks the local store and the index (which it rebuilds if damaged), that git does not ignore " +
			"the ledger, and that no event was lost to a revert or a removed worktree.",
	}, withStore(func(ctx context.Context, c *Call, s *store.Store, _ noInput) (out DoctorOutput, err error) {
		if err := s.Index.Check(ctx); err != nil {
			return out, err
		}
		if out.Findings, err = verify(ctx, c, s); err != nil {
			return out, err
		}
		if err := s.Local.Check(ctx); err != nil {
			e := problem.From(err)
			out.add(store.Finding{Code: e.Code, Severity: store.Harm, Message: e.Message, Repair: e.Hint})
		}
		out.add(checkIgnored(ctx, s)...)
		if s.Project.Mode != project.Normal {
			out.add(store.Finding{
				Code: "read_only", Severity: store.Untidy, Message: "the git directory is read-only, so other worktrees do not see what is written here yet",
				Repair: "run any annals command here from outside the sandbox",
			})
		}
		lost, err := s.Lost(ctx)
		out.add(lostEvents("events_reverted", lost.Reverted, "that this branch's history held")...)
		out.add(lostEvents("events_stranded", lost.Stranded, "from a worktree or branch that is gone")...)
		return out, err
	}))
}
