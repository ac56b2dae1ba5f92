package knowledge

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// isConvention reports whether an atom says how to work on the project.
func isConvention(f *atom.Facts) bool {
	return f.Has(atom.TagConvention) || f.Kind == atom.Requirement && source.RoleOf(f.Evidence[0].Path).GivesConventions()
}

// knowsAlready reports whether an agent has an atom's words from a file that it loads itself. One that is not known may load any.
func (k *Knowledge) knowsAlready(agent string, f *atom.Facts) bool {
	return slices.ContainsFunc(f.Evidence, func(e atom.Evidence) bool {
		return !e.Stale && source.RoleOf(e.Path) == source.Instructions && (agent == "" || k.loads(agent, e.Path))
	})
}

// ownFiles names the file that an agent loads before any other, for those that can be led from it to others.
var ownFiles = map[string]string{"claude": "CLAUDE.md", "gemini": "GEMINI.md", "codex": "AGENTS.md", "opencode": "AGENTS.md"}

// loads reports whether an agent loads an instruction file: as its own, through a link or an import in its own, or in place of its own.
func (k *Knowledge) loads(agent, file string) bool {
	dir, name := path.Split(file)
	readsOthers := agent == "cursor" || agent == "copilot"
	if slices.Contains(source.AgentsLoading(file), agent) || readsOthers && name == "CLAUDE.md" {
		return true
	}
	if ownFiles[agent] == "" {
		return false
	}
	for _, folder := range []string{dir, ""} {
		own, ownErr := os.Stat(filepath.Join(k.store.Project.Root, folder, ownFiles[agent]))
		other, otherErr := os.Stat(filepath.Join(k.store.Project.Root, file))
		data, _ := k.read(folder + ownFiles[agent]) // a file that cannot be read imports nothing
		relative := strings.TrimPrefix(file, folder)
		imports := strings.Contains(string(data), "@"+relative) || strings.Contains(string(data), "@./"+relative)
		if imports || ownErr == nil && otherErr == nil && os.SameFile(own, other) {
			return true
		}
	}
	standsIn := agent == "claude" && name == "AGENTS.md" || agent == "opencode" && name == "CLAUDE.md"
	return standsIn && k.isGone(ownFiles[agent])
}
