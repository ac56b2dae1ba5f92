package wire

import (
	"slices"

	"annals/internal/agent"
)

// SkillDirs returns the fewest folders of a repository in which all these agents look for skills.
// All but Claude Code read .agents/skills, and some read Claude Code's as well.
func SkillDirs(agents []agent.Name) (dirs []string) {
	hasClaude := slices.Contains(agents, agent.Claude)
	if hasClaude {
		dirs = append(dirs, ".claude/skills")
	}
	needsOwn := slices.ContainsFunc(agents, func(name agent.Name) bool {
		a, known := profileOf(name)
		return known && !a.readsClaudeSkills
	})
	if !hasClaude || needsOwn {
		dirs = append(dirs, ".agents/skills")
	}
	return dirs
}
