package rejection

import (
	"context"

	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/workspace"
)

// InSession returns the rejected paths that one session wrote. It reads no other session, and no history.
func InSession(ctx context.Context, ws *workspace.Workspace, name string) ([]rejected.Path, error) {
	store, err := ws.OpenStore(ctx)
	if err != nil {
		return nil, err
	}
	sessions := session.Open(store.Project)
	if err := sessions.SealPending(ctx); err != nil {
		ws.Warn("some steps cannot be read yet: %v", err)
	}
	s, err := sessions.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	reader := sessions.Reader(ctx)
	defer reader.Close()
	keeper := rejected.Keeper{Store: store}
	if err := keeper.NoteSession(ctx, reader, s.ID, s.Tip()); err != nil {
		return nil, err
	}
	return keeper.WrittenBy(ctx, s.ID)
}
