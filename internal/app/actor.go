package app

import (
	"cmp"
	"os"

	"annals/internal/store/event"
)

// ShellActor says who is running this process: an agent if one has marked its
// shell's environment, and otherwise a person. It is a record, not a guard.
func ShellActor() event.Actor {
	for _, a := range []struct{ name, mark, session string }{
		{"claude", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"},
		{"codex", "CODEX_THREAD_ID", "CODEX_THREAD_ID"},
		{"codex", "CODEX_SANDBOX", ""},
		{"qwen", "QWEN_CODE", "QWEN_CODE_SESSION_ID"},
		{"gemini", "GEMINI_CLI", ""},
		{"cursor", "CURSOR_AGENT", ""},
		{"copilot", "COPILOT_CLI", ""},
		{"copilot", "COPILOT_AGENT", ""},
		{"opencode", "OPENCODE", ""},
		{"pi", "PI_CODING_AGENT", "PI_SESSION_ID"},
		{"amp", "AMP_CURRENT_THREAD_ID", "AMP_CURRENT_THREAD_ID"},
		{"augment", "AUGMENT_AGENT", ""},
		{"antigravity", "ANTIGRAVITY_AGENT", ""},
	} {
		if os.Getenv(a.mark) != "" {
			return event.Actor{Kind: event.Agent, Name: a.name, Session: os.Getenv(a.session)}
		}
	}
	// AI_AGENT is the mark that agents have in common. Like ours, it holds the agent's name.
	if name := cmp.Or(os.Getenv("ANNALS_AGENT"), os.Getenv("AI_AGENT")); name != "" {
		return event.Actor{Kind: event.Agent, Name: name}
	}
	return event.Actor{Kind: event.Person}
}
