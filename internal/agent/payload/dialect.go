package payload

import (
	"cmp"
	"maps"

	"annals/internal/agent"
)

// object is a JSON object in a reply.
type object = map[string]any

// A form puts a text into the reply that an agent reads it from.
type form func(e agent.Event, text string) object

// dialect is all that is particular to one agent's hooks, beyond the keys in message.
type dialect struct {
	// These give the model context, refuse a tool call, send it back at a stop, and warn the user. Nil means that it cannot be done.
	tell, deny, block, warn form

	// These say which events, beyond a start and a call that ended well, can carry context.
	tellsAtPrompt, tellsBeforeTool, tellsAfterToolError bool

	// useless reports whether an event would mislead. It may be nil.
	useless func(m *message, e agent.Event, h hook) bool
}

func dialectOf(name agent.Name) dialect {
	d := dialect{tellsAtPrompt: true, tellsBeforeTool: true, tellsAfterToolError: true}
	switch name {
	case agent.Claude, agent.Codex:
		d.tell, d.deny, d.block, d.warn = specificContext, specificDenial, decision("block"), key("systemMessage")
	case agent.Qwen:
		d.tell, d.deny, d.block, d.warn = specificContext, specificDenial, decision("block"), key("systemMessage")
		d.tellsBeforeTool = false
		// It announces a prompt, which is empty, with every tool's result.
		d.useless = func(m *message, e agent.Event, _ hook) bool { return e.Kind == agent.EventPrompt && m.Prompt == "" }
	case agent.Gemini:
		d.tell, d.deny, d.block, d.warn = specificContext, decision("deny"), decision("deny"), key("systemMessage")
		d.tellsBeforeTool, d.tellsAfterToolError = false, false
		// It announces an automatic compaction before every request, and only then sees whether it needs one.
		d.useless = func(m *message, e agent.Event, _ hook) bool {
			return e.Kind == agent.EventCompact && m.Trigger == "auto"
		}
	case agent.Cursor:
		d.tell, d.block = key("additional_context"), key("followup_message")
		d.deny = func(_ agent.Event, reason string) object {
			return object{"permission": "deny", "agent_message": reason, "user_message": reason}
		}
		d.tellsAtPrompt, d.tellsBeforeTool = false, false
	case agent.Copilot:
		d.tell = alsoForVSCode(key("additionalContext"), specificContext)
		d.deny = alsoForVSCode(denial, specificDenial)
		d.block = alsoForVSCode(decision("block"), specific(decision("block")))
		d.warn = alsoForVSCode(func(agent.Event, string) object { return object{} }, key("systemMessage"))
		// Its command line reports a subagent's stop twice, and only the second time with its last message.
		d.useless = func(_ *message, e agent.Event, h hook) bool {
			return e.Kind == agent.EventStop && e.Subagent != "" && !h.subagent
		}
	case agent.OpenCode:
		d.tell, d.deny, d.block = key("context"), key("deny"), key("block")
		d.tellsBeforeTool, d.tellsAfterToolError = false, false
	case agent.Pi:
		d.tell, d.deny, d.block, d.warn = key("context"), key("deny"), key("block"), key("warning")
		d.tellsBeforeTool = false
	case agent.Cline, agent.Generic:
		d.tell, d.deny, d.block, d.warn = key("context"), key("deny"), key("block"), key("warning")
	}
	return d
}

func key(name string) form {
	return func(_ agent.Event, text string) object { return object{name: text} }
}

func decision(word string) form {
	return func(_ agent.Event, reason string) object { return object{"decision": word, "reason": reason} }
}

func denial(_ agent.Event, reason string) object {
	return object{"permissionDecision": "deny", "permissionDecisionReason": reason}
}

// specific wraps a form as Claude Code does.
func specific(inner form) form {
	return func(e agent.Event, text string) object {
		output := inner(e, text)
		output["hookEventName"] = cmp.Or(e.Native, usualName(e.Kind))
		return object{"hookSpecificOutput": output}
	}
}

func specificContext(e agent.Event, text string) object {
	return specific(key("additionalContext"))(e, text)
}

func specificDenial(e agent.Event, reason string) object { return specific(denial)(e, reason) }

// alsoForVSCode adds VS Code's form where the payload names its event. VS Code's always do, and they
// cannot be told from those that Copilot's command line sends to Claude Code's hooks. Each reads only its own form.
func alsoForVSCode(commandLine, editor form) form {
	return func(e agent.Event, text string) object {
		answer := commandLine(e, text)
		if e.Native != "" {
			maps.Copy(answer, editor(e, text))
		}
		return answer
	}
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
