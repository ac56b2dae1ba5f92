package whycmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/provenance/commit"
	"annals/internal/text"
)

type commitInput struct {
	Rev  string `json:"rev" cli:"-,REV" jsonschema:"a commit"`
	Path string `json:"path,omitempty" cli:",P" jsonschema:"give only this file, or those in this folder"`
	app.Paging
}

// CommitOutput is the answer of commit show.
type CommitOutput struct {
	commit.Commit
	app.Page[commit.File]
	URL         string              `json:"url,omitempty" jsonschema:"its page on the forge, if the remote is a known one"`
	PullRequest *commit.PullRequest `json:"pull_request,omitempty"`
	Sessions    []commit.Share      `json:"sessions" jsonschema:"those that wrote lines of the files given"`
}

// CommitShow declares `annals commit show`.
func CommitShow() app.Capability {
	return app.Define(app.Capability{
		Name:    "commit.show",
		Summary: "Show a commit with the sessions that wrote it, its pull request and its changes",
		Details: "The items are its files. A merge is compared with its first parent.",
		Example: "annals commit show HEAD",
	}, func(ctx context.Context, env *app.Env, in commitInput) (out CommitOutput, err error) {
		p, err := env.Provenance(ctx)
		if err != nil {
			return out, err
		}
		repo := env.Project().Repo
		out.Commit, err = commit.Read(ctx, repo, in.Rev)
		if err != nil {
			return out, err
		}
		files := out.Files
		if in.Path != "" {
			paths, err := env.Paths(in.Path)
			if err != nil {
				return out, err
			}
			files = slices.DeleteFunc(slices.Clone(files), func(f commit.File) bool { return !f.IsIn(paths[0]) })
			if len(files) == 0 {
				env.Warn("the commit changed nothing at %q", paths[0])
			}
		}
		out.Page, err = app.SlicePage(files, in.Paging)
		if err != nil {
			return out, err
		}
		for i := range out.Items {
			out.AddDiff(ctx, repo, &out.Items[i])
		}
		forge := commit.ForgeOf(ctx, repo)
		out.URL, out.PullRequest = forge.CommitURL(out.ID), forge.PullRequestOf(ctx, repo, out.Commit)
		out.Sessions, err = out.Shares(ctx, p.Blamer, out.Items)
		return out, err
	})
}

// Render prints the message, the sessions and the diffs.
func (o CommitOutput) Render(p *page.Page) {
	p.Line("%v", page.Strong(o.Subject))
	p.Line("%v", page.Faint(fmt.Sprintf("commit %.12s, %s, %s", o.ID, o.Author, o.Time.Format(app.MinuteLayout))))
	if o.Body != "" {
		p.Line("\n%v", o.Body)
	}
	var rows [][]any
	if o.URL != "" {
		rows = append(rows, []any{page.Faint("Forge"), o.URL})
	}
	if pull := o.PullRequest; pull != nil {
		rows = append(rows, []any{page.Faint("Pull request"), strings.TrimSpace(fmt.Sprintf("#%d %s", pull.Number, pull.URL))})
	}
	for _, s := range o.Sessions {
		rows = append(rows, []any{page.Faint("Session"), fmt.Sprintf("%s %.8s wrote %s", s.Agent, s.Session, text.Plural(s.Lines, "line"))})
	}
	if len(rows) > 0 {
		p.Line("")
		p.Table("  ", rows)
	}
	for _, f := range o.Items {
		p.Line("\n%v %v", page.Strong(f.Path), page.Faint(strings.TrimSuffix(f.Change+"; "+f.NoDiff, "; ")))
		if f.Diff != "" {
			p.Line("%v", strings.TrimRight(f.Diff, "\n"))
		}
	}
	o.RenderRest(p)
}
