package app

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/memory"
	"annals/internal/memory/record"
	"annals/internal/provenance/rejected"
	"annals/internal/store"
)

type acceptInput struct {
	idInput
	Title  string            `json:"title,omitempty" cli:",T" jsonschema:"the record's title"`
	Fields map[string]string `json:"fields,omitempty" cli:"field,K=V" jsonschema:"what you know, such as root_cause, trigger, or the fix in words"`
}

func acceptCapability() Capability {
	return define(Capability{
		Name:    "accept",
		Summary: "Turn a candidate into a record",
		Details: "When a failure with no record goes away after an agent's edits, the output, the edits and the passing run are kept " +
			"in this clone as a candidate. Accepting it makes the edits its fix; a field that they cannot tell is marked unknown. " +
			"A rejected path becomes a decision, and an agent that makes that change is stopped once.",
		Example: `annals accept 3f9a --field root_cause="both shares round down"`,
		Writes:  true,
	}, withStore(func(ctx context.Context, c *Call, s *store.Store, in acceptInput) (_ Changed, err error) {
		var added memory.Added
		given := memory.Correction{Title: in.Title, Fields: in.Fields}
		if p, ok := c.findRejected(ctx, in.ID); ok {
			added, err = c.acceptRejected(ctx, p, given)
		} else {
			added, err = memory.New(s).Accept(ctx, in.ID, given)
		}
		out := Changed{Item: viewOf(added.Item), said: "Recorded"}
		if gaps := record.Gaps(added.Item); len(gaps) > 0 {
			out.next = fmt.Sprintf("Unknown so far: %s. `annals amend %s --field K=V` fills one in.", strings.Join(gaps, ", "), out.ID)
		}
		return out, err
	}))
}

func dismissCapability() Capability {
	return define(Capability{
		Name: "dismiss", Summary: "Drop a candidate for good", Writes: true,
	}, withStore(func(ctx context.Context, c *Call, s *store.Store, in reasonInput) (Changed, error) {
		if p, ok := c.findRejected(ctx, in.ID); ok {
			it, err := rejected.Keeper{Store: s}.Dismiss(ctx, p.ID, in.Why)
			return Changed{Item: viewOf(it), said: "Dismissed"}, err
		}
		it, err := memory.New(s).Dismiss(ctx, in.ID, in.Why)
		return Changed{Item: viewOf(it), said: "Dismissed"}, err
	}))
}
