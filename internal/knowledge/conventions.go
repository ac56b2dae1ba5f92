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
	if f.Has(atom.TagConvention) {
		return true
	}
	return f.Kind == atom.Requirement && source.RoleOf(f.Evidence[0].Path).GivesConventions()
}

// knowsAlready reports whether an agent has an atom's words from a file that it loads itself. One that is not known may load any.
func (k *Knowledge) knowsAlready(agent string, f *atom.Facts) bool {
	return slices.ContainsFunc(f.Evidence, func(e atom.Evidence) bool {
		if e.Stale || source.RoleOf(e.Path) != source.Instructions {
			return false
		}
		return agent == "" || k.loads(agent, e.Path)
	})
}

// ownFiles names the file that an agent loads before any other, for those that can be led from it to others.
var ownFiles = map[string]string{"claude": "CLAUDE.md", "gemini": "GEMINI.md", "codex": "AGENTS.md", "opencode": "AGENTS.md"}

// standIns names the file that an agent loads where its own is absent.
var standIns = map[string]string{"claude": "AGENTS.md", "opencode": "CLAUDE.md"}

// loads reports whether an agent loads an instruction file: as its own, through a link or an import in its own, or in place of its own.
func (k *Knowledge) loads(agent, file string) bool {
	dir, name := path.Split(file)
	readsOthers := agent == "cursor" || agent == "copilot"
	borrowsIt := readsOthers && name == "CLAUDE.md"
	if borrowsIt || slices.Contains(source.AgentsLoading(file), agent) {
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
		isLinked := ownErr == nil && otherErr == nil && os.SameFile(own, other)
		if imports || isLinked {
			return true
		}
	}
	standIn, hasOne := standIns[agent]
	return hasOne && name == standIn && k.isGone(ownFiles[agent])
}
