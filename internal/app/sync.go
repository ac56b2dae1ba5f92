package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"annals/internal/agent"
	"annals/internal/app/page"
	"annals/internal/hub"
	"annals/internal/knowledge"
	"annals/internal/memory"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/proc"
	"annals/internal/store/project"
	"annals/internal/text"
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

func syncCapability() Capability {
	return define(Capability{
		Name:    "sync",
		Summary: "Exchange new events with a hub, so that other machines need not wait for a merge",
		Details: "The hub's address and token come from ANNALS_HUB_URL and ANNALS_HUB_TOKEN, or from [hub] in the user's settings. " +
			"Fetched events read as unmerged. The work tree is left as it is, and candidates, sessions and unsaved atoms are never sent.",
		Writes: true,
	}, withStore(func(ctx context.Context, c *Call, s *store.Store, in syncInput) (SyncOutput, error) {
		out, err := c.sync(ctx, s, in.Background)
		if !in.Background {
			return out, err
		}
		for _, warning := range c.warnings { // nobody reads its answer
			err = errors.Join(err, LogHook(s.Project, "sync", errors.New(warning)))
		}
		// One user's settings serve all their repositories, so the others meet this at every session.
		if err != nil && !hub.Is(err, hub.CodeWrongRepository) {
			err = errors.Join(err, LogHook(s.Project, "sync", err))
		}
		return out, err
	}))
}

func (c *Call) sync(ctx context.Context, s *store.Store, yielding bool) (SyncOutput, error) {
	client, err := hub.FromSettings(c.Config.RepositoryID)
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
		c.warn("the hub does not take the %s", why)
	}
	if len(did.Purged) > 0 {
		scrubbed := s.Locked(ctx, func() error { return s.Local.Scrub(ctx, slices.Concat(memory.Private(), knowledge.Private())...) })
		err = cmp.Or(err, scrubbed, c.warnOfPurged(ctx, s, did.Purged))
	}
	return SyncOutput{client.URL(), did.Sent, did.Fetched, len(did.Refused), did.ReadOnly, did.StartedOver}, err
}

// warnOfPurged names the purged items whose text the ledger still holds, since a sync never changes the work tree.
func (c *Call) warnOfPurged(ctx context.Context, s *store.Store, purged []event.ItemID) error {
	for _, id := range purged {
		h, err := s.Index.History(ctx, id)
		if err != nil {
			return err
		}
		saved := func(e item.Stored) bool { return e.Place == item.Saved }
		if slices.ContainsFunc(h.Events, saved) && !slices.ContainsFunc(h.Tombstones, saved) {
			c.warn("%s was purged elsewhere, and its text is still in this checkout's ledger; pull the purge, or run `annals retract %[1]s --purge --why WHY`", id)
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

// refuseFetchedTask keeps the gate from a task, or with no name the active one, whose commands may have come from a hub and not by git.
func (c *Call) refuseFetchedTask(ctx context.Context, name string) error {
	if name == "" {
		active, err := c.gate().Active(ctx)
		if name = string(active); err != nil || name == "" {
			return err
		}
	}
	h, err := c.store.Find(ctx, name)
	if err == nil && h.Item.Place == item.Unmerged && slices.ContainsFunc(h.Steps, func(s item.Step) bool { return s.Fetched }) {
		return problem.Refused("task_fetched", "%s came from the hub, and this branch lacks it", h.Item.ID).
			WithHint("merge the branch that holds it, or start a task of your own with --title")
	}
	return nil // the gate says what else is wrong with a name
}

// SyncInBackground starts a sync and does not wait for it, if a session is starting or stopping and the user has asked for that.
func SyncInBackground(p *project.Project, e agent.Event) error {
	if e.Subagent != "" || e.Kind != agent.EventStart && e.Kind != agent.EventStop && e.Kind != agent.EventEnd {
		return nil
	}
	if s, _ := hub.ReadSettings(); !s.Background { // whatever else reads the settings reports a fault in them
		return nil
	}
	if p.Excluded(project.Dir) { // init --local is for trying Annals alone
		return nil
	}
	if err := proc.Detach(p.Root, "sync", "--background"); err != nil {
		return fmt.Errorf("start a sync: %w", err)
	}
	return nil
}
