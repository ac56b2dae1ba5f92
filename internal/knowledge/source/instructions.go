package source

import (
	"path"
	"strings"
)

// AgentsLoading returns the agents that load a file into their context by themselves, by its path alone.
func AgentsLoading(file string) []string {
	p := splitPath(file)
	switch {
	case p.name == "agents.md" && path.Base(file) == "AGENTS.md":
		return []string{"codex", "cursor", "copilot", "opencode", "qwen", "cline"}
	case path.Base(file) == "CLAUDE.md", p.name == "claude.local.md", strings.Contains(p.dir, "/.claude/rules/"):
		return []string{"claude"}
	case path.Base(file) == "GEMINI.md":
		return []string{"gemini"}
	case path.Base(file) == "QWEN.md":
		return []string{"qwen"}
	case strings.Contains(p.dir, "/.clinerules/"):
		return []string{"cline"}
	case p.name == ".cursorrules", strings.Contains(p.dir, "/.cursor/rules/"):
		return []string{"cursor"}
	case p.name == "copilot-instructions.md", strings.Contains(p.dir, "/.github/instructions/"):
		return []string{"copilot"}
	case strings.Contains(p.dir, "/.kiro/steering/"):
		return []string{"kiro"}
	case p.name == ".windsurfrules", strings.Contains(p.dir, "/.windsurf/rules/"):
		return []string{"windsurf"}
	}
	return nil
}
