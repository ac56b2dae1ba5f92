package wire

import (
	"slices"

	"annals/internal/agent"
)

// SkillDirs returns the fewest folders of a repository in which all these agents look for skills.
// All but Claude Code read .agents/skills, and all but Codex and Gemini CLI read Claude Code's.
func SkillDirs(agents []agent.Name) (dirs []string) {
	hasClaude := slices.Contains(agents, agent.Claude)
	if hasClaude {
		dirs = append(dirs, ".claude/skills")
	}
	if !hasClaude || slices.Contains(agents, agent.Codex) || slices.Contains(agents, agent.Gemini) {
		dirs = append(dirs, ".agents/skills")
	}
	return dirs
}
