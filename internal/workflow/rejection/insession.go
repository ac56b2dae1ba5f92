package rejection

import (
	"context"

	"annals/internal/provenance/rejected"
	"annals/internal/workspace"
)

// InSession returns the rejected paths that one session wrote. It reads no other session, and no history.
func InSession(ctx context.Context, ws *workspace.Workspace, name string) ([]rejected.Path, error) {
	p, err := ws.Provenance(ctx)
	if err != nil {
		return nil, err
	}
	s, err := p.SessionStore.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	keeper := rejected.Keeper{Store: ws.Store()}
	if err := keeper.NoteSession(ctx, p.Sessions, s.ID, s.Tip()); err != nil {
		return nil, err
	}
	return keeper.WrittenBy(ctx, s.ID)
}
