package carecmd

import (
	"context"
	"errors"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/hub"
	"annals/internal/store"
	"annals/internal/text"
	"annals/internal/workflow/care"
	"annals/internal/workflow/hooklog"
)

type syncInput struct {
	Background bool `json:"background,omitempty" jsonschema:"as hooks run it: leave the work to a sync that is waiting already, and note a fault where doctor finds it"`
}

// SyncOutput is the answer of sync.
type SyncOutput struct {
	Hub         string `json:"hub" jsonschema:"its address"`
	Sent        int    `json:"sent" jsonschema:"events that the hub lacked"`
	Fetched     int    `json:"fetched" jsonschema:"events that this clone lacked"`
	Refused     int    `json:"refused" jsonschema:"events that the hub refused for the first time; the warnings say why"`
	Waiting     int    `json:"waiting,omitempty" jsonschema:"all the events that it has refused, which later syncs offer again"`
	ReadOnly    bool   `json:"read_only" jsonschema:"the token may not write, so nothing was sent"`
	StartedOver bool   `json:"started_over" jsonschema:"the hub's log was not the one last seen, as after a restore, so all was exchanged again"`
}

// Sync declares `annals sync`.
func Sync() app.Capability {
	return app.Define(app.Capability{
		Name:    "sync",
		Summary: "Exchange new events with a hub, so that other machines need not wait for a merge",
		Details: "The hub's address and token come from ANNALS_HUB_URL and ANNALS_HUB_TOKEN, or from [hub] in the user's settings. " +
			"Fetched events read as unmerged. The work tree is left as it is, and candidates, sessions and unsaved atoms are never sent.",
		Writes: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in syncInput) (SyncOutput, error) {
		out, err := sync(ctx, env, in.Background)
		if !in.Background {
			return out, err
		}
		for _, warning := range env.Warnings() { // nobody reads its answer
			err = errors.Join(err, hooklog.Fault(s.Project, "sync", errors.New(warning)))
		}
		// One user's settings serve all their repositories, so the others meet this at every session.
		if err != nil && !hub.Is(err, hub.CodeWrongRepository) {
			err = errors.Join(err, hooklog.Fault(s.Project, "sync", err))
		}
		return out, err
	}))
}

func sync(ctx context.Context, env *app.Env, background bool) (SyncOutput, error) {
	client, err := hub.FromSettings(env.Config.RepositoryID)
	if err != nil {
		return SyncOutput{}, err
	}
	did, err := care.Sync(ctx, env.Workspace, client, background)
	return SyncOutput{client.URL(), did.Sent, did.Fetched, len(did.Refused), did.Waiting, did.ReadOnly, did.StartedOver}, err
}

// Render says what was exchanged.
func (o SyncOutput) Render(p *page.Page) {
	if o.StartedOver {
		p.Line("%v", page.Notice("The hub's log is not the one last seen, so everything was exchanged again."))
	}
	switch {
	case o.ReadOnly:
		p.Line("Fetched %v from %v. The token may only read.", text.Plural(o.Fetched, "event"), o.Hub)
	case o.Sent+o.Fetched == 0:
		p.Line("Up to date with %v.", o.Hub)
	default:
		p.Line("Sent %v to %v, and fetched %v.", text.Plural(o.Sent, "event"), o.Hub, o.Fetched)
	}
	if o.Waiting > 0 {
		p.Line("The hub still refuses %v; upgrading it may help.", text.Plural(o.Waiting, "event"))
	}
}
