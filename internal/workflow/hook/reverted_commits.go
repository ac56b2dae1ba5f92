package hook

import (
	"context"

	"annals/internal/agent"
	"annals/internal/provenance/rejected"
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
			return nil, rejected.Keeper{Store: ws.Store()}.NoteReverts(ctx, depth)
		}),
	}
}
