package wire

import (
	"slices"

	"annals/internal/agent"
)

const (
	claudeSkills = ".claude/skills"
	commonSkills = ".agents/skills"
)

// skills returns the settings that give these agents the skill of reading a project's documents.
func skills(agents ...agent.Name) (all []setting) {
	const file = agent.ReadDocumentsSkill + "/SKILL.md"
	homes := map[string]folder{
		claudeSkills: {variable: "CLAUDE_CONFIG_DIR", usual: ".claude", below: "skills"},
		commonSkills: {usual: commonSkills},
	}
	for _, dir := range SkillDirs(agents) {
		all = append(all, setting{
			path: dir + "/" + file, userPath: homes[dir].file(file),
			what: "skill", format: ownFile{agent.ReadDocumentsSkillFile, "<!-- Written by `annals init`"},
		})
	}
	return all
}

// SkillDirs returns the fewest folders of a repository in which all these agents look for skills.
// All but Claude Code read .agents/skills, and some read Claude Code's as well.
func SkillDirs(agents []agent.Name) (dirs []string) {
	hasClaude := slices.Contains(agents, agent.Claude)
	if hasClaude {
		dirs = append(dirs, claudeSkills)
	}
	needsOwn := slices.ContainsFunc(agents, func(name agent.Name) bool {
		a, known := profileOf(name)
		return known && !a.readsClaudeSkills
	})
	if !hasClaude || needsOwn {
		dirs = append(dirs, commonSkills)
	}
	return dirs
}

// readerOf returns the first of agents for which a skill's file is written.
func readerOf(skill setting, agents []agent.Name) agent.Name {
	i := slices.IndexFunc(agents, func(name agent.Name) bool { return skills(name)[0].path == skill.path })
	return agents[i]
}
