package app

import (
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
		{"gemini", "GEMINI_CLI", ""},
		{"cursor", "CURSOR_AGENT", ""},
		{"copilot", "COPILOT_CLI", ""},
		{"opencode", "OPENCODE", ""},
	} {
		if os.Getenv(a.mark) != "" {
			return event.Actor{Kind: event.Agent, Name: a.name, Session: os.Getenv(a.session)}
		}
	}
	if name := os.Getenv("ANNALS_AGENT"); name != "" {
		return event.Actor{Kind: event.Agent, Name: name}
	}
	return event.Actor{Kind: event.Person}
}
