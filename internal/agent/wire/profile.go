package wire

import "annals/internal/agent"

// profile is all that is particular to one agent.
type profile struct {
	settings []setting // the first holds the hooks
	approval string
	start    string // the command that takes a first prompt as its next word

	traces   []string // paths in a repository that show it is in use
	home     string   // its folder in the user's home
	homeVar  string   // the variable that moves that folder
	programs []string
}

const (
	whatHooks  = "hooks"
	whatServer = "MCP server"
)

func profileOf(name agent.Name) (profile, bool) {
	switch name {
	case agent.Claude:
		return claude(), true
	case agent.Codex:
		return codex(), true
	case agent.Gemini:
		return gemini(), true
	case agent.Cursor:
		return cursor(), true
	case agent.Copilot:
		return copilot(), true
	case agent.OpenCode:
		return openCode(), true
	default:
		return profile{}, false
	}
}

// allBut returns a matcher, in JavaScript's syntax, for every tool but those that a|b|c names.
func allBut(tools string) string { return "^(?!(" + tools + ")$).*" }

func sharedServer() setting {
	return setting{path: ".mcp.json", what: whatServer, format: jsonFile{commonServer()}}
}

func claude() profile {
	hooks := hookSection{grouped: true, hooks: []hook{
		{"SessionStart", agent.EventStart, ""},
		{"UserPromptSubmit", agent.EventPrompt, ""},
		{"PreToolUse", agent.EventPreTool, allBut("Read|Grep|Glob|WebFetch|WebSearch|TodoWrite")},
		{"PostToolUse", agent.EventPostTool, ""},
		{"PostToolUseFailure", agent.EventPostTool, ""},
		{"Stop", agent.EventStop, ""},
		{"SubagentStop", agent.EventSay, ""},
		{"SessionEnd", agent.EventEnd, ""},
	}, handler: func(e agent.EventKind) handler {
		return handler{Type: "command", Command: posixHook(agent.Claude, e), Timeout: seconds(e)}
	}}
	return profile{
		settings: []setting{
			{path: ".claude/settings.json", localPath: ".claude/settings.local.json", what: whatHooks, format: jsonFile{hooks}},
			sharedServer(),
		},
		approval: "In Claude Code, start a new session, trust this folder and approve the annals MCP server when asked.",
		start:    "claude",
		traces:   []string{".claude", "CLAUDE.md"},
		home:     ".claude", homeVar: "CLAUDE_CONFIG_DIR", programs: []string{"claude"},
	}
}

func codex() profile {
	hooks := hookSection{grouped: true, hooks: []hook{
		{"SessionStart", agent.EventStart, ""},
		{"UserPromptSubmit", agent.EventPrompt, ""},
		{"PreToolUse", agent.EventPreTool, ""}, // it reads through its shell
		{"PostToolUse", agent.EventPostTool, ""},
		{"Stop", agent.EventStop, ""},
		{"SubagentStop", agent.EventSay, ""},
		{"SessionEnd", agent.EventEnd, ""},
	}, handler: func(e agent.EventKind) handler {
		h := handler{Type: "command", Command: posixHook(agent.Codex, e), CommandWindows: cmdHook(agent.Codex, e), Timeout: seconds(e)}
		if e == agent.EventEnd {
			h.Timeout = 3 // the most that it allows
		}
		return h
	}}
	return profile{
		settings: []setting{
			{path: ".codex/hooks.json", what: whatHooks, format: jsonFile{hooks}},
			{path: ".codex/config.toml", what: whatServer, format: tomlFile{}},
		},
		approval: "In Codex, trust this project, then open /hooks and approve each annals hook: none runs until you do.",
		start:    "codex",
		traces:   []string{".codex"},
		home:     ".codex", homeVar: "CODEX_HOME", programs: []string{"codex"},
	}
}

func gemini() profile {
	hooks := hookSection{grouped: true, hooks: []hook{
		{"SessionStart", agent.EventStart, ""},
		{"BeforeAgent", agent.EventPrompt, ""},
		{"BeforeTool", agent.EventPreTool, allBut("read_file|read_many_files|list_directory|glob|grep_search|web_fetch|google_web_search")},
		{"AfterTool", agent.EventPostTool, ""},
		{"PreCompress", agent.EventCompact, "manual"}, // "auto" precedes every request, compacted or not
		{"AfterAgent", agent.EventStop, ""},
		{"SessionEnd", agent.EventEnd, ""},
	}, handler: func(e agent.EventKind) handler {
		return handler{Name: "annals-" + string(e), Type: "command", Command: nativeHook(agent.Gemini, e), Timeout: 1000 * seconds(e)}
	}}
	return profile{
		settings: []setting{
			{path: ".gemini/settings.json", what: whatHooks + " and " + whatServer, format: jsonFile{hooks, commonServer()}},
		},
		approval: "In Gemini CLI, start a new session and trust this folder.",
		start:    "gemini --prompt-interactive",
		traces:   []string{".gemini/settings.json", "GEMINI.md"},
		home:     ".gemini", homeVar: "GEMINI_CLI_HOME", programs: []string{"gemini"},
	}
}

func cursor() profile {
	hooks := hookSection{hooks: []hook{
		{"sessionStart", agent.EventStart, ""},
		{"beforeSubmitPrompt", agent.EventPrompt, ""},
		{"preToolUse", agent.EventPreTool, allBut("Read|Grep")},
		{"postToolUse", agent.EventPostTool, ""},
		{"postToolUseFailure", agent.EventPostTool, ""},
		{"afterAgentThought", agent.EventThink, ""},
		{"afterAgentResponse", agent.EventSay, ""},
		{"preCompact", agent.EventCompact, ""},
		{"stop", agent.EventStop, ""},
		{"subagentStop", agent.EventSay, ""},
		{"sessionEnd", agent.EventEnd, ""},
	}, handler: func(e agent.EventKind) handler {
		return handler{Command: nativeHook(agent.Cursor, e), Timeout: seconds(e)}
	}}
	return profile{
		settings: []setting{
			{path: ".cursor/hooks.json", what: whatHooks, format: jsonFile{declared{hooks, "version", 1}}},
			{path: ".cursor/mcp.json", what: whatServer, format: jsonFile{commonServer()}},
		},
		approval: "In Cursor, trust this workspace and enable the annals server in the MCP settings.",
		start:    "cursor-agent",
		traces:   []string{".cursor", ".cursorrules"},
		home:     ".cursor", homeVar: "CURSOR_CONFIG_DIR", programs: []string{"cursor", "cursor-agent"},
	}
}

func copilot() profile {
	hooks := hookSection{hooks: []hook{
		{"sessionStart", agent.EventStart, ""},
		{"userPromptSubmitted", agent.EventPrompt, ""},
		{"preToolUse", agent.EventPreTool, ""}, // its matchers are not known to allow "all but"
		{"postToolUse", agent.EventPostTool, ""},
		{"postToolUseFailure", agent.EventPostTool, ""},
		{"preCompact", agent.EventCompact, ""},
		{"agentStop", agent.EventStop, ""},
		{"subagentStop", agent.EventSay, ""},
		{"sessionEnd", agent.EventEnd, ""},
	}, handler: func(e agent.EventKind) handler {
		return handler{Type: "command", Bash: posixHook(agent.Copilot, e), PowerShell: powerShellHook(agent.Copilot, e), TimeoutSec: seconds(e)}
	}}
	return profile{
		settings: []setting{
			{path: ".github/hooks/annals.json", what: whatHooks, format: jsonFile{declared{hooks, "version", 1}}},
			sharedServer(),
		},
		approval: "In Copilot CLI, start a new session and trust this folder.",
		start:    "copilot --interactive",
		traces:   []string{".github/hooks/annals.json", ".github/copilot", ".github/copilot-instructions.md", ".github/mcp.json"},
		home:     ".copilot", homeVar: "COPILOT_HOME", programs: []string{"copilot"},
	}
}

func openCode() profile {
	// OpenCode writes the schema into a file that lacks it, which would then outlive Uninstall.
	server := declared{openCodeServer(), "$schema", "https://opencode.ai/config.json"}
	return profile{
		settings: []setting{
			{path: ".opencode/plugins/annals.js", what: "plugin", format: pluginFile{}},
			{path: "opencode.json", otherPath: "opencode.jsonc", what: whatServer, format: jsonFile{server}},
		},
		approval: "Restart OpenCode, which loads plugins only when it starts.",
		start:    "opencode --prompt",
		traces:   []string{".opencode", "opencode.json", "opencode.jsonc"},
		home:     ".config/opencode", homeVar: "OPENCODE_CONFIG_DIR", programs: []string{"opencode"},
	}
}
