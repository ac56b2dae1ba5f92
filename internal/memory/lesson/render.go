package lesson

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/project"
	"annals/internal/text"
)

// The files of the view, beside a page for each lesson.
const (
	GraphFile  = "graph.json"
	routesFile = "routes.json"
	indexFile  = "index.md"
	ignoreFile = ".gitignore"
)

func pageFile(id event.ItemID) string { return "pages/" + string(id) + ".md" }

func (s *Snapshot) render(policy string) []project.File {
	files := []project.File{{Path: GraphFile, Data: s.graph()}, {Path: routesFile, Data: s.routes()}, {Path: indexFile, Data: s.index()}}
	for _, l := range s.all.Lessons {
		files = append(files, project.File{Path: pageFile(l.ID), Data: l.page()})
	}
	if policy == project.Disposable {
		ignored := strings.Join([]string{ignoreFile, GraphFile, routesFile, indexFile, "pages/"}, "\n/")
		files = append(files, project.File{Path: ignoreFile, Data: fmt.Appendf(nil, "# %s\n/%s\n", project.Mark(ignoreFile), ignored)})
	}
	return files
}

// page says nothing that another lesson or a rule could change.
func (l Lesson) page() []byte {
	out := fmt.Appendf(nil, "<!-- %s -->\n# %s\n\n", project.Mark(pageFile(l.ID)), inline(l.Title))
	out = fmt.Appendf(out, "Lesson `%s`, recorded on %s and seen %s.\n", l.ID, l.Recorded.Format(time.DateOnly), text.Plural(l.Seen, "time"))
	for _, name := range l.fieldOrder() {
		if !slices.Contains([]string{"tag", "tags", "symbol", "symbols"}, name) {
			out = fmt.Appendf(out, "\n## %s\n\n%s", inline(label(name)), block(l.Fields[name]))
		}
	}
	var paths, links []string
	for _, p := range l.Paths {
		if now := l.Moved[p]; len(now) > 0 {
			p += ", renamed to " + strings.Join(now, ", ")
		}
		paths = append(paths, p)
	}
	for _, link := range l.Links {
		links = append(links, link.Type+" "+string(link.To))
	}
	return slices.Concat(out, list("Paths", paths), list("Symbols", l.Symbols), list("Tags", l.Tags()), list("Links", links))
}

func list(heading string, entries []string) (out []byte) {
	if len(entries) > 0 {
		out = fmt.Appendf(nil, "\n## %s\n\n", heading)
	}
	for _, entry := range entries {
		out = fmt.Appendf(out, "- %s\n", inline(entry))
	}
	return out
}

// inline returns text on one line that Markdown shows as it is, even where a list or a rule could begin.
func inline(s string) string {
	s = text.Markdown(oneLine(s))
	rest := strings.TrimLeft(s, "0123456789")
	opensListOrRule := strings.IndexAny(s, "-+=") == 0
	opensNumberedList := rest != s && strings.IndexAny(rest, ".)") == 0
	if opensListOrRule || opensNumberedList {
		return s[:len(s)-len(rest)] + `\` + rest
	}
	return s
}

// block returns a field as a paragraph, or if it has several lines in a fence that it cannot close.
func block(value string) string {
	switch {
	case !known(value):
		return "Not known.\n"
	case !strings.Contains(value, "\n"):
		return inline(value) + "\n"
	}
	return text.Fenced(text.Safe(value)) + "\n"
}

func (s *Snapshot) index() []byte {
	const opening = "<!-- %s -->\n# Lessons\n\nFailures whose fix is known. `annals lessons PATH` gives those for a piece of work.\n\n"
	out := fmt.Appendf(nil, opening, project.Mark(indexFile))
	byTitle := func(a, b Lesson) int { return cmp.Or(cmp.Compare(a.Title, b.Title), cmp.Compare(a.ID, b.ID)) }
	for _, l := range slices.SortedFunc(slices.Values(s.all.Lessons), byTitle) {
		out = fmt.Appendf(out, "- [%s](%s)", inline(l.Title), pageFile(l.ID))
		if paths := l.routes(); l.Superseded {
			out = append(out, ", superseded"...)
		} else if len(paths) > 0 {
			out = append(out, ": "+inline(strings.Join(paths, ", "))...)
		}
		out = append(out, '\n')
	}
	return out
}

func (s *Snapshot) routes() []byte {
	byPath, bySymbol := map[string][]event.ItemID{}, map[string][]event.ItemID{}
	for _, l := range s.all.Lessons {
		if l.Superseded {
			continue
		}
		for _, p := range l.routes() {
			byPath[p] = append(byPath[p], l.ID)
		}
		for _, symbol := range l.Symbols {
			bySymbol[symbol] = append(bySymbol[symbol], l.ID)
		}
	}
	members := func(routes map[string][]event.ItemID) (lines [][]byte) {
		for _, key := range slices.Sorted(maps.Keys(routes)) {
			lines = append(lines, fmt.Appendf(nil, "%s: %s", encode(key), encode(routes[key])))
		}
		return lines
	}
	return fmt.Appendf(s.head(routesFile), "\"by_path\": {%s},\n\"by_symbol\": {%s}\n}\n", perLine(members(byPath)), perLine(members(bySymbol)))
}

// head opens a JSON file. It holds no count or digest, which every branch would change.
func (s *Snapshot) head(file string) []byte {
	return fmt.Appendf(nil, "{\n\"generated\": %s,\n\"renderer\": %d,\n\"repository_id\": %s,\n\"namespace\": %s,\n",
		encode(project.Mark(file)), Renderer, encode(s.repositoryID), encode(s.namespace))
}

// perLine gives each entry a line of its own, so that git can show and merge changes.
func perLine(entries [][]byte) []byte {
	if len(entries) == 0 {
		return nil
	}
	return slices.Concat([]byte("\n  "), bytes.Join(entries, []byte(",\n  ")), []byte("\n"))
}

func encode(v any) []byte {
	raw, _ := event.Marshal(v) // this package's types always encode
	return raw
}
