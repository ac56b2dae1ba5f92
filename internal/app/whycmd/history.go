package whycmd

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/provenance/commit"
)

type commitListInput struct {
	Path string `json:"path,omitempty" cli:",P" jsonschema:"give only those that changed this file or folder"`
	Rev  string `json:"rev,omitempty" cli:",REV" jsonschema:"the commit to start from (default HEAD)"`
	app.Paging
}

// CommitList is the answer of commit list. It has no total, since counting would read the whole history.
type CommitList struct {
	Items []commit.Entry `json:"items"`
	Next  *string        `json:"next" jsonschema:"the cursor of the next part, or null at the end"`
}

// Commits declares `annals commit list`.
func Commits() app.Capability {
	return app.Define(app.Capability{
		Name:    "commit.list",
		Summary: "List the commits that changed a file or a folder, newest first",
		Details: "A file is followed through its renames. Merges are left out.",
		Example: "annals commit list --path src/refund.py",
	}, func(ctx context.Context, env *app.Env, in commitListInput) (out CommitList, err error) {
		if _, err := env.OpenProject(ctx); err != nil {
			return out, err
		}
		window, err := in.Window()
		if err != nil {
			return out, err
		}
		path := "."
		if in.Path != "" {
			paths, err := env.Paths(in.Path)
			if err != nil {
				return out, err
			}
			path = paths[0]
		}
		end, wanted := window.Offset+window.Limit, 0
		if window.Limit > 0 {
			wanted = end + 1 // one more shows that the list goes on
		}
		all, err := commit.History(ctx, env.Project().Repo, cmp.Or(in.Rev, "HEAD"), path, wanted)
		if err == nil && len(all) == 0 {
			env.WarnOfUnmatched(ctx, []string{path})
		}
		if wanted > 0 && len(all) == wanted {
			all, out.Next = all[:end], new(strconv.Itoa(end))
		}
		out.Items = app.OrEmpty(all[min(window.Offset, len(all)):])
		return out, err
	})
}

// Render prints a line for each commit.
func (l CommitList) Render(p *page.Page) {
	if len(l.Items) == 0 {
		p.Line("No commit has changed it.")
	}
	var rows [][]any
	for _, c := range l.Items {
		rows = append(rows, []any{fmt.Sprintf("%.12s", c.ID), page.Faint(c.Time.Format(time.DateOnly)), page.Faint(c.Author), c.Subject})
	}
	p.Table("", rows)
	if l.Next != nil {
		p.Line("%v", page.Faint("--cursor "+*l.Next+" goes on, and --limit 0 gives all"))
	}
}
