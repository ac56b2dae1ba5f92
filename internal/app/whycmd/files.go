package whycmd

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/problem"
	"annals/internal/store/project"
)

type filesInput struct {
	Dir   string `json:"dir,omitempty" cli:"-" jsonschema:"a folder (default: the top one)"`
	Query string `json:"query,omitempty" cli:",WORDS" jsonschema:"give the files at any depth whose names match, best first"`
	app.Paging
}

// Entry is a file or a folder of the project.
type Entry struct {
	Path   string `json:"path"`
	Folder bool   `json:"folder"`
	Agents bool   `json:"by_agent" jsonschema:"a session in this clone has changed it, or something in it"`
}

// FileList is the answer of files.
type FileList struct{ app.Page[Entry] }

// Files declares `annals files`.
func Files() app.Capability {
	return app.Define(app.Capability{
		Name: "files", Summary: "List a folder, and say where agents have been at work",
	}, func(ctx context.Context, env *app.Env, in filesInput) (out FileList, err error) {
		p, err := env.Provenance(ctx)
		if err != nil {
			return out, err
		}
		dirs, err := env.Paths(cmp.Or(in.Dir, "."))
		if err != nil {
			return out, err
		}
		prefix := strings.TrimPrefix(dirs[0]+"/", "./")
		// An exclusion beside a nested path makes git 2.39 list nothing.
		names, err := env.Project().Fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":(literal)"+dirs[0])
		if err != nil {
			return out, err
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			return !strings.HasPrefix(name, prefix) || strings.HasPrefix(name, project.Dir+"/")
		})
		if len(names) == 0 && prefix != "" {
			return out, problem.NotFound("no_such_folder", "the project has no folder %s", dirs[0]).WithHint("`annals files` lists the top one")
		}
		var entries []Entry
		if strings.TrimSpace(in.Query) == "" {
			entries = entriesOf(prefix, names)
		} else {
			for _, name := range findFiles(names, in.Query) {
				entries = append(entries, Entry{Path: name})
			}
		}
		out.Page, err = app.SlicePage(entries, in.Paging)
		for i := 0; i < len(out.Items) && err == nil; i++ {
			out.Items[i].Agents, err = p.Trails.Touches(ctx, out.Items[i].Path)
		}
		return out, err
	})
}

// entriesOf returns a folder's own entries, folders first, given all the files below it.
func entriesOf(prefix string, names []string) []Entry {
	byName := map[string]Entry{}
	for _, name := range names {
		first, _, deeper := strings.Cut(strings.TrimPrefix(name, prefix), "/")
		byName[first] = Entry{Path: prefix + first, Folder: deeper}
	}
	kind := map[bool]int{true: 0, false: 1}
	return slices.SortedFunc(maps.Values(byName), func(a, b Entry) int {
		return cmp.Or(kind[a.Folder]-kind[b.Folder], strings.Compare(a.Path, b.Path))
	})
}

// Render prints a line for each entry.
func (l FileList) Render(p *page.Page) {
	var rows [][]any
	for _, e := range l.Items {
		rows = append(rows, []any{e.Path + map[bool]string{true: "/"}[e.Folder], page.Faint(map[bool]string{true: "changed by agents"}[e.Agents])})
	}
	p.Table("", rows)
	l.RenderRest(p)
}
