package store

import (
	"context"
	"fmt"
	"slices"

	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
)

// Severity tells harm from untidiness.
type Severity string

// The severities.
const (
	Harm   Severity = "error"
	Untidy Severity = "warning"
)

// Finding is one thing that a check found, and the way to mend it.
type Finding struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity" jsonschema:"error or warning"`
	Message  string   `json:"message"`
	Repair   string   `json:"repair"`
}

// Audit is the result of Verify.
type Audit struct {
	Files, Events int
	Findings      []Finding
}

func (a *Audit) add(severity Severity, code, repair, format string, args ...any) {
	a.Findings = append(a.Findings, Finding{code, severity, fmt.Sprintf(format, args...), repair})
}

// Verify reads every byte of the ledger. It checks hashes, purges and links,
// and calls check for what only an item's own part can judge.
func (s *Store) Verify(ctx context.Context, check func(item.Item) []Finding) (Audit, error) {
	var a Audit
	if err := s.Index.Reread(ctx); err != nil {
		return a, err
	}
	ids, err := s.Index.Every(ctx)
	if err != nil {
		return a, err
	}
	purged := map[event.ItemID]item.History{}
	for _, id := range ids {
		h, err := s.Index.History(ctx, id)
		if err != nil {
			return a, err
		}
		if len(h.Tombstones) > 0 {
			purged[id] = h
		}
		if err := s.verifyItem(ctx, &a, h, check); err != nil {
			return a, err
		}
	}

	var last ledger.Name
	damage, err := s.ledger.ReadAll(func(name ledger.Name, e event.Event) error {
		a.Events++
		if name != last {
			a.Files, last = a.Files+1, name
		}
		switch covered := purged[e.Item].Purged(e); {
		case covered && e.Body != nil:
			a.add(Harm, "purged_bytes_remain", fmt.Sprintf("annals retract %s --purge --why 'a merge brought it back'", e.Item),
				"%s was purged, but its bytes remain in %s", e.Item, name.Path())
		case !covered && e.Body == nil:
			a.add(Harm, "body_removed", "git checkout the file from a commit where it was whole",
				"%s: an event about %s has lost its body, and no purge explains it", name.Path(), e.Item)
		}
		return nil
	})
	a.Findings = slices.Compact(append(a.Findings, describeDamage(damage, "annals restore")...))
	return a, err
}

func (s *Store) verifyItem(ctx context.Context, a *Audit, h item.History, check func(item.Item) []Finding) error {
	it := h.Item
	if !slices.ContainsFunc(h.Events, func(e item.Stored) bool { return e.Place == item.Saved }) || it.Removed() {
		return nil
	}
	const merge = "merge the branch that holds it, or run `annals restore` if it was reverted"
	if !h.Found || it.Place == item.Unmerged {
		if len(h.Unread) == 0 {
			a.add(Untidy, "missing_item", merge, "the ledger has events about %s, which this branch lacks", it.ID)
		}
		return nil
	}
	a.Findings = append(a.Findings, check(it)...)
	for _, c := range it.Conflicts {
		a.add(Untidy, "conflict", fmt.Sprintf("annals show %s, then annals amend it with the right value", it.ID),
			"the %s of %s was set in %d ways at once", c.Field, it.ID, len(c.Values))
	}
	for _, link := range it.Links {
		to, err := s.Index.History(ctx, link.To)
		if err != nil {
			return err
		}
		if !to.Found || to.Item.Place == item.Unmerged {
			a.add(Untidy, "missing_link", merge, "%s has a %q link to %s, which this branch lacks", it.ID, link.Type, link.To)
		}
	}
	return nil
}
