package app

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/memory"
	"annals/internal/memory/record"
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
			"in this clone as a candidate. Accepting it makes the edits its fix; a field that they cannot tell is marked unknown.",
		Example: `annals accept 3f9a --field root_cause="both shares round down"`,
		Writes:  true,
	}, withStore(func(ctx context.Context, _ *Call, s *store.Store, in acceptInput) (Changed, error) {
		added, err := memory.New(s).Accept(ctx, in.ID, memory.Correction{Title: in.Title, Fields: in.Fields})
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
	}, withStore(func(ctx context.Context, _ *Call, s *store.Store, in reasonInput) (Changed, error) {
		it, err := memory.New(s).Dismiss(ctx, in.ID, in.Why)
		return Changed{Item: viewOf(it), said: "Dismissed"}, err
	}))
}
