package app

import (
	"context"
	"fmt"

	"annals/internal/agent"
	"annals/internal/memory"
	"annals/internal/memory/brief"
	"annals/internal/memory/rule"
	"annals/internal/store/index"
	"annals/internal/text"
)

// forbidden is the proven patterns as the stores held them at a stamp, so that most commands are checked without opening one.
type forbidden struct {
	Stamp    index.Stamp `json:"stamp,omitempty"`
	Patterns []pattern   `json:"patterns,omitempty"`
}

type pattern struct {
	Pattern string `json:"pattern"`
	Reason  string `json:"reason"`
}

func (f *forbidden) current(stamp index.Stamp) bool { return stamp != "" && stamp == f.Stamp }

func (f *forbidden) load(ctx context.Context, m memory.Memory, stamp index.Stamp) error {
	guards, err := m.Guards(ctx, rule.Patterns())
	if err != nil {
		return err
	}
	f.Stamp, f.Patterns = stamp, nil
	for _, g := range guards {
		f.Patterns = append(f.Patterns, pattern{g.Rule.Fields[rule.FieldForbid], fmt.Sprintf("%s this command is refused by rule %s, because: %s %s",
			brief.NotePrefix, g.Rule.ID, text.Line(g.Rule.Fields[rule.FieldWhy], 300)+".", g.Against)})
	}
	return nil
}

// beforeCommand reports whether the agent is about to run a shell command.
func (h *hook) beforeCommand() bool {
	return h.Kind == agent.EventPreTool && h.Call.Kind == agent.CallCommand
}

// refusal returns the reason to refuse a command that a proven rule's pattern matches, however often it is tried, or "".
func (h *hook) refusal() string {
	for _, p := range h.notes.Forbidden.Patterns {
		if h.beforeCommand() && rule.Forbids(p.Pattern, h.Call.Command) {
			return p.Reason
		}
	}
	return ""
}
