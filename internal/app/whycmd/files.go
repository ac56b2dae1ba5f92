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
	Dir string `json:"dir,omitempty" cli:"-" jsonschema:"a folder (default: the top one)"`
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
		byName := map[string]Entry{}
		for _, name := range names {
			if rest, below := strings.CutPrefix(name, prefix); below && !strings.HasPrefix(name, project.Dir+"/") {
				first, _, deeper := strings.Cut(rest, "/")
				byName[first] = Entry{Path: prefix + first, Folder: deeper}
			}
		}
		if len(byName) == 0 && prefix != "" {
			return out, problem.NotFound("no_such_folder", "the project has no folder %s", dirs[0]).WithHint("`annals files` lists the top one")
		}
		kind := map[bool]int{true: 0, false: 1}
		out.Page, err = app.SlicePage(slices.SortedFunc(maps.Values(byName), func(a, b Entry) int {
			return cmp.Or(kind[a.Folder]-kind[b.Folder], strings.Compare(a.Path, b.Path))
		}), in.Paging)
		for i := 0; i < len(out.Items) && err == nil; i++ {
			out.Items[i].Agents, err = p.Trails.Touches(ctx, out.Items[i].Path)
		}
		return out, err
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
