package payload

import (
	"cmp"
	"encoding/json"
	"strings"

	"annals/internal/agent"
)

// Render returns what to print so that the agent takes in the reply, or nil to print nothing.
//
// Context is dropped unless e.CanTell or a refusal carries it, Deny unless e.CanDeny, and Block unless e is
// a stop. No reply ever grants a permission: an "allow" would skip the question that the agent owes its user.
func Render(e agent.Event, r agent.Reply) []byte {
	var answer map[string]any
	switch {
	case r.Deny != "" && e.CanDeny:
		answer = deny(e, strings.TrimSpace(r.Deny+"\n\n"+r.Context))
	case r.Block != "" && e.Kind == agent.EventStop:
		answer = block(e, r.Block)
	case r.Context != "" && e.CanTell:
		answer = tell(e, r.Context)
	case r.Warning != "" && (e.Agent == agent.Claude || e.Agent == agent.Codex || e.Agent == agent.Gemini):
		answer = map[string]any{"systemMessage": r.Warning}
	case r.Warning != "" && e.Agent == agent.Generic:
		answer = map[string]any{"warning": r.Warning}
	default:
		return nil
	}
	out, _ := json.Marshal(answer) // maps of strings always encode
	return append(out, '\n')
}

// canTell reports whether the agent hands its model the context that this hook answers with.
func canTell(e agent.Event, h hook) bool {
	switch e.Kind {
	case agent.EventStart:
		return true
	case agent.EventPrompt:
		return e.Agent != agent.Cursor
	case agent.EventPreTool:
		return e.Agent == agent.Claude || e.Agent == agent.Codex || e.Agent == agent.Copilot || e.Agent == agent.Generic
	case agent.EventPostTool:
		// These two take no context after a tool's own error. A command that exits with a code is none.
		if e.Agent == agent.Gemini || e.Agent == agent.OpenCode {
			return !e.Call.Result.Failed || e.Call.Result.Exit != nil
		}
		return !h.fileEdit
	}
	return false
}

// tell returns the answer that gives the model some context.
func tell(e agent.Event, context string) map[string]any {
	switch e.Agent {
	case agent.Claude, agent.Codex, agent.Gemini:
		return map[string]any{"hookSpecificOutput": map[string]string{
			"hookEventName": cmp.Or(e.Native, usualName(e.Kind)), "additionalContext": context,
		}}
	case agent.Cursor:
		return map[string]any{"additional_context": context}
	case agent.Copilot:
		return map[string]any{"additionalContext": context}
	}
	return map[string]any{"context": context}
}

// deny returns the answer that refuses one tool call, and gives the model the reason in place of its result.
func deny(e agent.Event, reason string) map[string]any {
	switch e.Agent {
	case agent.Claude, agent.Codex:
		return map[string]any{"hookSpecificOutput": map[string]string{
			"hookEventName": usualName(e.Kind), "permissionDecision": "deny", "permissionDecisionReason": reason,
		}}
	case agent.Gemini:
		return map[string]any{"decision": "deny", "reason": reason}
	case agent.Cursor:
		return map[string]any{"permission": "deny", "agent_message": reason, "user_message": reason}
	case agent.Copilot:
		return map[string]any{"permissionDecision": "deny", "permissionDecisionReason": reason}
	}
	return map[string]any{"deny": reason}
}

// block returns the answer that makes the agent go on instead of stopping.
func block(e agent.Event, reason string) map[string]any {
	switch e.Agent {
	case agent.Claude, agent.Codex, agent.Copilot:
		return map[string]any{"decision": "block", "reason": reason}
	case agent.Gemini:
		return map[string]any{"decision": "deny", "reason": reason}
	case agent.Cursor:
		return map[string]any{"followup_message": reason}
	}
	return map[string]any{"block": reason}
}

// usualName returns Claude Code's name for an event that takes context, for a payload that gave none.
func usualName(kind agent.EventKind) string {
	switch kind {
	case agent.EventStart:
		return "SessionStart"
	case agent.EventPrompt:
		return "UserPromptSubmit"
	case agent.EventPreTool:
		return "PreToolUse"
	}
	return "PostToolUse"
}
