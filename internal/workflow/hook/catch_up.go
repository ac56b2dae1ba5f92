package hook

import (
	"context"

	"annals/internal/agent"
	"annals/internal/workflow/catchup"
)

// catchUp has a fresh clone, or one whose HEAD has moved, read its documents and history as a session starts.
// A process of its own does that, so a large repository holds the session up no longer than a small one.
func catchUp() adviser {
	return adviser{
		name:   "catch-up",
		events: []agent.EventKind{agent.EventStart},
		due:    func(ctx context.Context, m *moment) bool { return catchup.IsDue(ctx, m.project) },
		advise: func(ctx context.Context, m *moment) ([]advice, error) {
			if err := catchup.Start(m.project); err != nil {
				return nil, err
			}
			catchup.Wait(ctx, m.project, patience/2) // the other half is the brief's
			m.catchingUp = !catchup.HasReadCheckout(ctx, m.project)
			m.stamp = nil // the stores have changed, and none is open yet
			return nil, nil
		},
	}
}
