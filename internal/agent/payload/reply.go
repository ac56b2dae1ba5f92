package payload

import (
	"encoding/json"
	"strings"

	"annals/internal/agent"
)

// Render returns what to print so that the agent takes in the reply, or nil to print nothing.
//
// Context is dropped unless e.CanTell or a refusal carries it, Deny unless e.CanDeny, and Block unless e is
// a stop. No reply ever grants a permission: an "allow" would skip the question that the agent owes its user.
func Render(e agent.Event, r agent.Reply) []byte {
	d := dialectOf(e.Agent)
	var answer object
	switch {
	case r.Deny != "" && e.CanDeny:
		answer = d.deny(e, strings.TrimSpace(r.Deny+"\n\n"+r.Context))
	case r.Block != "" && e.Kind == agent.EventStop:
		answer = d.block(e, r.Block)
	case r.Context != "" && e.CanTell:
		answer = d.tell(e, r.Context)
	case r.Warning != "" && d.warn != nil:
		answer = d.warn(e, r.Warning)
	}
	if len(answer) == 0 {
		return nil
	}
	out, _ := json.Marshal(answer) // maps of strings always encode
	return append(out, '\n')
}

// canTell reports whether the agent hands its model the context that this hook answers with.
func (d dialect) canTell(e agent.Event, h hook) bool {
	switch e.Kind {
	case agent.EventStart:
		return true
	case agent.EventPrompt:
		return d.tellsAtPrompt
	case agent.EventPreTool:
		return d.tellsBeforeTool
	case agent.EventPostTool:
		toolError := e.Call.Result.Failed && e.Call.Result.Exit == nil // a command that exits with a code is none
		if toolError && !d.tellsAfterToolError {
			return false
		}
		return !h.fileEdit
	}
	return false
}

// Probe returns a payload, on one line, that asks only whether a hook is heard. It suits every agent and event.
func Probe() string {
	return `{"session_id":"` + agent.ProbeSession + `","tool_name":"probe","prompt":"probe"}`
}
