package hook

import (
	"context"
	"fmt"

	"annals/internal/agent"
	"annals/internal/memory/failure"
	"annals/internal/store/item"
	"annals/internal/store/local"
)

// patternQuestion asks an agent that meets a recorded failure again what should keep it from coming back.
// Each failure is asked about once in a clone. After that, `annals status` holds the question for a person.
func patternQuestion() adviser {
	return adviser{
		name:   "pattern",
		events: []agent.EventKind{agent.EventPostTool},
		due: func(_ context.Context, m *moment) bool {
			return m.Subagent == "" && m.outcome.Run != nil && len(m.outcome.Run.Report.Failures) > 0
		},
		advise: askAboutPattern,
	}
}

// askedTable holds, by its id, each failure that an agent has been asked about.
const askedTable = "asked about"

func askAboutPattern(ctx context.Context, m *moment) ([]advice, error) {
	for _, it := range m.recordedFailures {
		if it.Status != failure.StatusRecurring || failure.IsLearnt(it) {
			continue
		}
		ws, err := m.open(ctx)
		if err != nil {
			return nil, err
		}
		asked := local.NewTable[bool](ws.Store().Local, askedTable)
		_, wasAsked, err := asked.Get(ctx, string(it.ID))
		if err != nil {
			return nil, err
		}
		if wasAsked {
			continue
		}
		what := failure.Question(it)
		if it.Fields["root_cause"] == item.Unknown {
			what = fmt.Sprintf("Its cause is not recorded. If you find it: `annals amend %.8s --field root_cause=…`", it.ID)
		}
		words := fmt.Sprintf("Annals asks once: failure %.8s has come back. %s\n", it.ID, what)
		return question(words), asked.Put(ctx, string(it.ID), true)
	}
	return nil, nil
}
