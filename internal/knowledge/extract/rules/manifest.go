package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// namedDependencies is how many a body spells out. The entities hold them all.
const namedDependencies = 12

// readManifest gives a project's description, and one atom for the project with its direct dependencies.
func (r *reader) readManifest() {
	var name, description *source.Block
	var needs []atom.Mention
	first, last := 0, 0
	for i, b := range r.doc.Blocks {
		switch {
		case b.Kind != source.Field:
		case b.Key == "name" && name == nil:
			name = &r.doc.Blocks[i]
		case b.Key == "description" && description == nil:
			description = &r.doc.Blocks[i]
		case b.Key == "dependency":
			if m := r.packageOf(b); !slices.ContainsFunc(needs, func(n atom.Mention) bool { return n.Name == m.Name }) {
				needs = append(needs, m)
			}
			if first == 0 || b.Start < first {
				first = b.Start
			}
			last = max(last, b.End)
		}
	}
	project := atom.Mention{Name: "The project"}
	if name != nil {
		project = r.packageOf(*name)
	}
	if name != nil && description != nil && len(wordsOf(description.Text)) >= 3 {
		draft := draftOf(atom.DomainSignal, 0.85)
		draft.Body = project.Name + ": " + description.Text
		draft.Quote = r.quoteText(*description, description.Text)
		draft.Domain = project.Name
		draft.Entities = []atom.Mention{project}
		r.add(draft)
	}
	// That one module of many needs another or two is plain from its manifest.
	const fewest = 3
	isSmallModule := len(needs) < fewest && strings.Count(r.doc.Path, "/") > 1
	if len(needs) == 0 || isSmallModule {
		return
	}
	slices.SortFunc(needs, func(a, b atom.Mention) int { return strings.Compare(a.Name, b.Name) })
	for _, m := range needs {
		project.DependsOn = append(project.DependsOn, m.Name)
	}
	draft := draftOf(atom.Entity, 0.95, "dependencies")
	draft.Title, draft.Domain = project.Name, project.Name
	draft.Entities = append([]atom.Mention{project}, needs...)
	draft.Body = project.Name + " depends on " + strings.Join(project.DependsOn[:min(len(needs), namedDependencies)], ", ")
	if more := len(needs) - namedDependencies; more > 0 {
		draft.Body += fmt.Sprintf(" and %d more", more)
	}
	if name == nil {
		draft.Title, draft.Domain = "Dependencies", ""
		draft.Entities = needs
	}
	draft.Quote = r.lines(first, last)
	if tooShort(draft.Quote) && name != nil {
		draft.Quote = r.lines(min(first, name.Start), max(last, name.End))
	}
	r.add(draft)
}

// packageOf returns the package that a field names, with a package URL that has no version, so that an upgrade makes no new entity.
func (r *reader) packageOf(b source.Block) atom.Mention {
	name, _, _ := strings.Cut(b.Text, " ")
	id := ""
	switch file := strings.ToLower(path.Base(r.doc.Path)); {
	case file == "go.mod":
		id = "golang/" + name
	case file == "package.json":
		id = "npm/" + strings.Replace(name, "@", "%40", 1)
	case file == "composer.json":
		id = "composer/" + name
	case file == "cargo.toml":
		id = "cargo/" + name
	case file == "pom.xml" && strings.Contains(name, ":"):
		id = "maven/" + strings.Replace(name, ":", "/", 1)
	case file == "gemfile":
		id = "gem/" + name
	case file == "pyproject.toml", file == "pipfile", path.Ext(file) == ".txt", path.Ext(file) == ".in":
		id = "pypi/" + strings.ReplaceAll(strings.ToLower(name), "_", "-")
	default:
		return atom.Mention{Name: name}
	}
	return atom.Mention{Name: name, ExternalIDs: []string{"pkg:" + id}}
}
