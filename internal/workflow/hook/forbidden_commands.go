package hook

import (
	"context"
	"fmt"

	"annals/internal/agent"
	"annals/internal/memory/brief"
	"annals/internal/memory/rule"
	"annals/internal/store/index"
	"annals/internal/text"
)

// forbiddenCommands refuses a command that a proven rule's pattern matches, however often it is tried.
func forbiddenCommands() adviser {
	return adviser{
		name:         "rule",
		events:       []agent.EventKind{agent.EventPreTool},
		hearsRepeats: true,
		due:          func(_ context.Context, m *moment) bool { return m.beforeCommand() },
		advise:       refuseForbidden,
	}
}

// forbidden is the proven patterns as the stores held them at a stamp, so that most commands are checked without opening one.
type forbidden struct {
	Stamp    index.Stamp `json:"stamp,omitempty"`
	Patterns []pattern   `json:"patterns,omitempty"`
}

type pattern struct {
	Pattern string `json:"pattern"`
	Reason  string `json:"reason"`
}

func refuseForbidden(ctx context.Context, m *moment) (given []advice, err error) {
	known := sessionNote[forbidden](m, "forbidden")
	if !m.repeated && !m.storesAreAsAt(known.Stamp) {
		err = known.load(ctx, m) // if this fails, the patterns that were known still hold
	}
	for _, p := range known.Patterns {
		if rule.Forbids(p.Pattern, m.Call.Command) {
			return []advice{{kind: kindRefusal, text: p.Reason}}, err
		}
	}
	return nil, err
}

func (f *forbidden) load(ctx context.Context, m *moment) error {
	ws, err := m.open(ctx)
	if err != nil {
		return err
	}
	guards, err := ws.Memory().Guards(ctx, rule.Patterns())
	if err != nil {
		return err
	}
	*f = forbidden{Stamp: m.storeStamp()}
	for _, g := range guards {
		why := text.Line(g.Rule.Fields[rule.FieldWhy], 300)
		reason := fmt.Sprintf("%s this command is refused by rule %s, because: %s. %s", brief.NotePrefix, g.Rule.ID, why, g.Against)
		f.Patterns = append(f.Patterns, pattern{g.Rule.Fields[rule.FieldForbid], reason})
	}
	return nil
}
