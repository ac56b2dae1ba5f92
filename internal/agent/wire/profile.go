package wire

import "annals/internal/agent"

// profile is all that is particular to wiring one agent.
type profile struct {
	settings []setting // the first holds the hooks
	// These say what the user must still do, for a repository's settings and for their own.
	approval, userApproval string
	start                  string // the command that takes a first prompt as its next word

	// These say how it starts a hook.
	unix, windows     Launch
	runsClaudeHooks   bool
	readsClaudeSkills bool

	// These show that it is in use.
	traces   []string // paths in a repository
	homes    []folder
	programs []string
}

const (
	whatHooks  = "hooks"
	whatServer = "MCP server"
	whatPlugin = "plugin"
)

func profileOf(name agent.Name) (profile, bool) {
	of, ok := map[agent.Name]func() profile{
		agent.Claude: claude, agent.Codex: codex, agent.Gemini: gemini, agent.Cursor: cursor, agent.Copilot: copilot,
		agent.OpenCode: openCode, agent.Qwen: qwen, agent.Pi: pi, agent.Cline: cline,
	}[name]
	if !ok {
		return profile{}, false
	}
	return of(), true
}

// allBut returns a matcher, in JavaScript's syntax, for every tool but those that a|b|c names.
func allBut(tools string) string { return "^(?!(" + tools + ")$).*" }

// sharedServer is the file that Claude Code, Copilot CLI and VS Code all read in a repository.
func sharedServer(userPath func(User) string) setting {
	return setting{path: ".mcp.json", userPath: userPath, what: whatServer, format: jsonFile{commonServer()}}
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
		return handler{Type: "command", Command: bracedHook(agent.Claude, e), Timeout: seconds(e)}
	}}
	home := folder{variable: "CLAUDE_CONFIG_DIR", usual: ".claude"}
	return profile{
		settings: []setting{
			{
				path: ".claude/settings.json", localPath: ".claude/settings.local.json", userPath: home.file("settings.json"),
				what: whatHooks, format: jsonFile{hooks},
			},
			sharedServer(folder{variable: home.variable}.file(".claude.json")),
		},
		approval: "In Claude Code, start a new session, trust this folder and approve the annals MCP server when asked.",
		start:    "claude",
		unix:     Sh, windows: Sh, readsClaudeSkills: true,
		traces: []string{".claude", "CLAUDE.md"},
		homes:  []folder{home}, programs: []string{"claude"},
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
	home := folder{variable: "CODEX_HOME", usual: ".codex"}
	return profile{
		settings: []setting{
			{path: ".codex/hooks.json", userPath: home.file("hooks.json"), what: whatHooks, format: jsonFile{hooks}},
			{path: ".codex/config.toml", userPath: home.file("config.toml"), what: whatServer, format: tomlFile{}},
		},
		approval:     "In Codex, trust this project, then open /hooks and approve each annals hook: none runs until you do.",
		userApproval: "In Codex, open /hooks and approve each annals hook: none runs until you do.",
		start:        "codex",
		unix:         Sh, windows: PowerShell,
		traces: []string{".codex"},
		homes:  []folder{home}, programs: []string{"codex"},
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
		return handler{Name: "annals-" + string(e), Type: "command", Command: portableHook(agent.Gemini, e), Timeout: 1000 * seconds(e)}
	}}
	home := folder{variable: "GEMINI_CLI_HOME", below: ".gemini"}
	return profile{
		settings: []setting{{
			path: ".gemini/settings.json", userPath: home.file("settings.json"),
			what: whatHooks + " and " + whatServer, format: jsonFile{hooks, commonServer()},
		}},
		approval: "In Gemini CLI, start a new session and trust this folder.",
		start:    "gemini --prompt-interactive",
		unix:     Sh, windows: PowerShell,
		traces: []string{".gemini/settings.json", "GEMINI.md"},
		homes:  []folder{home}, programs: []string{"gemini"},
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
		return handler{Command: portableHook(agent.Cursor, e), Timeout: seconds(e)}
	}}
	home := folder{usual: ".cursor"}
	return profile{
		settings: []setting{
			{path: ".cursor/hooks.json", userPath: home.file("hooks.json"), what: whatHooks, format: jsonFile{declared{hooks, "version", 1}}},
			{path: ".cursor/mcp.json", userPath: home.file("mcp.json"), what: whatServer, format: jsonFile{commonServer()}},
		},
		approval:     "In Cursor, trust this workspace and enable the annals server in the MCP settings.",
		userApproval: "In Cursor, enable the annals server in the MCP settings.",
		start:        "cursor-agent",
		unix:         ShDocument, windows: PowerShellPipe, runsClaudeHooks: true, readsClaudeSkills: true,
		traces: []string{".cursor", ".cursorrules"},
		homes:  []folder{home, {variable: "CURSOR_CONFIG_DIR", usual: ".cursor"}}, programs: []string{"cursor", "cursor-agent"},
	}
}

// copilot is for Copilot CLI and for VS Code's agent, which reads the same files.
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
	home := folder{variable: "COPILOT_HOME", usual: ".copilot"}
	homes := []folder{home}
	for _, config := range agent.VSCodeUserFolders() {
		homes = append(homes, folder{usual: config, below: "globalStorage/github.copilot-chat"})
	}
	return profile{
		settings: []setting{
			{path: ".github/hooks/annals.json", userPath: home.file("hooks/annals.json"), what: whatHooks, format: jsonFile{declared{hooks, "version", 1}}},
			sharedServer(home.file("mcp-config.json")),
		},
		approval: "In Copilot CLI or VS Code, start a new session and trust this folder.",
		start:    "copilot --interactive",
		unix:     Sh, windows: PowerShell, runsClaudeHooks: true, readsClaudeSkills: true,
		traces: []string{".github/hooks/annals.json", ".github/copilot", ".github/copilot-instructions.md", ".github/mcp.json"},
		homes:  homes, programs: []string{"copilot"},
	}
}

func openCode() profile {
	// OpenCode writes the schema into a file that lacks it, which would then outlive Uninstall.
	server := declared{openCodeServer(), "$schema", "https://opencode.ai/config.json"}
	home := folder{variable: "XDG_CONFIG_HOME", usual: ".config", below: "opencode"}
	const restart = "Restart OpenCode, which loads plugins only when it starts."
	return profile{
		settings: []setting{
			{path: ".opencode/plugins/annals.js", userPath: home.file("plugins/annals.js"), what: whatPlugin, format: pluginFile(agent.OpenCode)},
			{path: "opencode.json", userPath: home.file("opencode.json"), otherExtension: ".jsonc", what: whatServer, format: jsonFile{server}},
		},
		approval: restart, userApproval: restart,
		start: "opencode --prompt",
		unix:  Plugin, windows: Plugin, readsClaudeSkills: true,
		traces: []string{".opencode", "opencode.json", "opencode.jsonc"},
		homes:  []folder{home, {variable: "OPENCODE_CONFIG_DIR", usual: ".config/opencode"}}, programs: []string{"opencode"},
	}
}

func qwen() profile {
	hooks := hookSection{grouped: true, hooks: []hook{
		{"SessionStart", agent.EventStart, ""},
		{"UserPromptSubmit", agent.EventPrompt, ""},
		{"PreToolUse", agent.EventPreTool, allBut("read_file|list_directory|glob|grep_search|web_fetch|todo_write")},
		{"PostToolUse", agent.EventPostTool, ""},
		{"PostToolUseFailure", agent.EventPostTool, ""},
		{"Stop", agent.EventStop, ""},
		{"SubagentStop", agent.EventSay, ""},
		{"SessionEnd", agent.EventEnd, ""},
	}, handler: func(e agent.EventKind) handler {
		// No guard can be written for both sh and cmd, and none is needed: Qwen Code passes over a command that is not found.
		return handler{Name: "annals-" + string(e), Type: "command", Command: hookCall(agent.Qwen, e), Timeout: seconds(e)}
	}}
	// Qwen Code writes the version into a file that lacks it, which would show as a change.
	server := declared{commonServer(), "$version", 4}
	home := folder{variable: "QWEN_HOME", usual: ".qwen"}
	return profile{
		settings: []setting{{
			path: ".qwen/settings.json", userPath: home.file("settings.json"),
			what: whatHooks + " and " + whatServer, format: jsonFile{hooks, server},
		}},
		approval: "In Qwen Code, start a new session, trust this folder and approve the annals MCP server when asked.",
		start:    "qwen --prompt-interactive",
		unix:     Sh, windows: Cmd,
		traces: []string{".qwen", "QWEN.md"},
		homes:  []folder{home}, programs: []string{"qwen"},
	}
}

func pi() profile {
	home := folder{variable: "PI_CODING_AGENT_DIR", usual: ".pi/agent"}
	return profile{
		settings: []setting{
			{path: ".pi/extensions/annals.js", userPath: home.file("extensions/annals.js"), what: "extension", format: pluginFile(agent.Pi)},
			{path: ".pi/mcp.json", userPath: home.file("mcp.json"), what: whatServer, format: jsonFile{piServer()}},
		},
		approval: "In Pi, start a new session and trust this project.",
		start:    "pi",
		unix:     Plugin, windows: Plugin,
		traces: []string{".pi"},
		homes:  []folder{home}, // other programs are called pi too
	}
}

func cline() profile {
	home := folder{variable: "CLINE_DIR", usual: ".cline"}
	return profile{
		settings: []setting{
			{path: ".cline/plugins/annals.js", userPath: home.file("plugins/annals.js"), what: whatPlugin, format: pluginFile(agent.Cline)},
			{userPath: home.file("data/settings/cline_mcp_settings.json"), what: whatServer, format: jsonFile{commonServer()}},
		},
		approval:     "In Cline's command line, start a new session. It takes MCP servers only from your own settings: `annals init --global --agent cline` adds ours.",
		userApproval: "In Cline's command line, start a new session. Its editor extensions load no plugins.",
		start:        "cline --tui",
		unix:         Plugin, windows: Plugin,
		traces:   []string{".cline/plugins"},
		programs: []string{"cline"}, // its editor extensions have the same home
	}
}
