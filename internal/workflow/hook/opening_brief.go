package hook

import (
	"context"
	"errors"

	"annals/internal/agent"
	"annals/internal/memory"
	"annals/internal/store/index"
	"annals/internal/workflow/briefing"
	"annals/internal/workflow/catchup"
	"annals/internal/workspace"
)

// openingBrief briefs the model as a session starts, and at the first chance after it has lost its context.
func openingBrief() adviser {
	return adviser{name: "brief", due: briefIsDue, advise: withStore(giveBrief)}
}

func (m *moment) briefed() *bool { return sessionNote[bool](m, "briefed") }

// briefIsOwed says that the model is to be briefed at the first event that can carry it.
func (m *moment) briefIsOwed() *bool { return sessionNote[bool](m, "owed") }

// briefAwaitsCatchUp says that there was nothing to brief with until the checkout has been read.
func (m *moment) briefAwaitsCatchUp() *bool { return sessionNote[bool](m, "awaits_catch_up") }

func briefIsDue(ctx context.Context, m *moment) bool {
	if m.Subagent != "" {
		return false
	}
	if m.lostContext {
		*m.briefIsOwed() = true
	}
	if *m.briefAwaitsCatchUp() && catchup.HasReadCheckout(ctx, m.project) {
		*m.briefAwaitsCatchUp() = false
		*m.briefIsOwed() = true
	}
	if m.Kind == agent.EventStart && !*m.briefed() {
		return true
	}
	return *m.briefIsOwed() && m.CanTell
}

func giveBrief(ctx context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
	const bytesPerToken = 4 // at most, by text.Tokens
	budget := min(ws.Config.Brief.Budget, m.room()/bytesPerToken)
	b, err := briefing.Compose(ctx, ws, "", memory.Focus{}, budget)
	if m.catchingUp && b.Text == "" {
		*m.briefAwaitsCatchUp() = true
		return nil, nil
	}
	if errors.Is(err, index.ErrBehind) {
		b.Text = "Annals has not indexed this repository's ledger yet. `annals brief` does, and gives what is most worth knowing here.\n"
	} else if err != nil {
		*m.briefIsOwed() = true
		return nil, err
	}
	*m.briefed() = true
	*m.briefIsOwed() = false
	given := advice{kind: kindNote, text: b.Text}
	for _, e := range b.Entries {
		given.items = append(given.items, e.Item.ID)
	}
	return []advice{given}, err
}
