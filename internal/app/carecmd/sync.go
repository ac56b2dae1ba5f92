package carecmd

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/hub"
	"annals/internal/knowledge"
	"annals/internal/memory"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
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
	Refused     int    `json:"refused" jsonschema:"events that the hub will never take; the warnings say why"`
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
		out, err := sync(ctx, env, s, in.Background)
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

func sync(ctx context.Context, env *app.Env, s *store.Store, yielding bool) (SyncOutput, error) {
	client, err := hub.FromSettings(env.Config.RepositoryID)
	if err != nil {
		return SyncOutput{}, err
	}
	dir, _ := s.Project.StateDirs()
	if dir == "" {
		return SyncOutput{}, s.Locked(ctx, nil) // which says that nothing can be written
	}
	var did hub.Synced
	err = hub.Exclusively(ctx, dir, yielding, func() (err error) { did, err = hub.Sync(ctx, s, client); return err })
	const shown = 5
	for _, why := range did.Refused[:min(len(did.Refused), shown)] {
		env.Warn("the hub does not take the %s", why)
	}
	if len(did.Purged) > 0 {
		scrubbed := s.Locked(ctx, func() error { return s.Local.Scrub(ctx, slices.Concat(memory.Private(), knowledge.Private())...) })
		err = cmp.Or(err, scrubbed, warnOfPurged(ctx, env, s, did.Purged))
	}
	return SyncOutput{client.URL(), did.Sent, did.Fetched, len(did.Refused), did.ReadOnly, did.StartedOver}, err
}

// warnOfPurged names the purged items whose text the ledger still holds, since a sync never changes the work tree.
func warnOfPurged(ctx context.Context, env *app.Env, s *store.Store, purged []event.ItemID) error {
	for _, id := range purged {
		h, err := s.Index.History(ctx, id)
		if err != nil {
			return err
		}
		saved := func(e item.Stored) bool { return e.Place == item.Saved }
		if slices.ContainsFunc(h.Events, saved) && !slices.ContainsFunc(h.Tombstones, saved) {
			env.Warn("%s was purged elsewhere, and its text is still in this checkout's ledger; pull the purge, or run `annals retract %[1]s --purge --why WHY`", id)
		}
	}
	return nil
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
}
