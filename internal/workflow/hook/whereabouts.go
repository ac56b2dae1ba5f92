package hook

import (
	"context"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/shell"
	"annals/internal/workflow/presence"
)

// whereabouts notes which checkout the agent works in, and when it calls Annals, for the command or the MCP server that it calls.
func whereabouts() adviser {
	return adviser{
		name: "whereabouts",
		due: func(_ context.Context, m *moment) bool {
			moved := m.lastPresence().Root != m.project.Root
			isTool := m.Kind == agent.EventPreTool || m.Kind == agent.EventPostTool
			callChanged := m.lastPresence().Call != m.callToAnnals()
			isSeldom := !isTool && m.Kind != agent.EventThink
			return moved || callChanged || isSeldom || m.callToAnnals() != "" || len(m.outcome.Changed) > 0
		},
		advise: noteWhereabouts,
	}
}

// lastPresence is what was last noted of this agent or subagent.
func (m *moment) lastPresence() *presence.Agent {
	return sessionNote[presence.Agent](m, "presence/"+m.Subagent)
}

func noteWhereabouts(_ context.Context, m *moment) ([]advice, error) {
	began := sessionNote[string](m, "began_in")
	if *began == "" || (m.Kind == agent.EventStart && !m.Forgot) { // a resumed session has a new server
		*began = m.project.Root
	}
	a := presence.Agent{Session: string(m.session), Subagent: m.Subagent, Root: m.project.Root, Began: *began, Call: m.callToAnnals()}
	subagentEnds := m.Kind == agent.EventSay && m.Subagent != ""
	if m.Kind == agent.EventEnd || subagentEnds {
		presence.Leave(m.project.Repo, a)
		delete(m.notes, "presence/"+m.Subagent)
		return nil, nil
	}
	*m.lastPresence() = a
	return nil, presence.Note(m.project.Repo, a)
}

// callToAnnals returns the call to Annals that is about to be made, as presence names it, or "".
func (m *moment) callToAnnals() string {
	switch {
	case m.Kind != agent.EventPreTool:
		return ""
	case m.Call.Kind == agent.CallHarmless && strings.Contains(m.Call.Tool, "annals"):
		return m.Call.Tool
	case !strings.Contains(m.Call.Command, "annals"):
		return ""
	}
	commands, _ := shell.Commands(m.Call.Command)
	if slices.ContainsFunc(commands, func(c shell.Command) bool { return strings.HasSuffix(c.Name, "annals") }) {
		return presence.Shell
	}
	return ""
}
