package hook

import (
	"context"
	"errors"

	"annals/internal/agent"
	"annals/internal/provenance/rejected"
	"annals/internal/workflow/rejection"
	"annals/internal/workspace"
)

// revertedCommits notes the latest reverts as rejected paths when a session starts.
func revertedCommits() adviser {
	return adviser{
		name:   "reverts",
		events: []agent.EventKind{agent.EventStart},
		due:    always,
		advise: withStore(func(ctx context.Context, _ *moment, ws *workspace.Workspace) ([]advice, error) {
			const depth = 200 // commits; `annals rejected` looks further back
			err := rejected.Keeper{Store: ws.Store()}.NoteReverts(ctx, depth)
			return nil, errors.Join(err, rejection.WatchRenames(ctx, ws))
		}),
	}
}
