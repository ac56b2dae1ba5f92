// Package views makes a view from the documents, the records and the tasks, and publishes it.
package views

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"annals/internal/knowledge"
	"annals/internal/knowledge/view"
	"annals/internal/llm"
	"annals/internal/problem"
	"annals/internal/store/project"
	"annals/internal/workflow/adopt"
	"annals/internal/workspace"
)

// Request says which view to make, and what to do with it.
type Request struct {
	Name view.Name
	// Since is where the changes view starts. If it is zero, that is two weeks before the last commit.
	Since time.Time
	// Write publishes the view, and Check compares it with what is published.
	Write, Check bool
	// Quoted asks for no prose, and Stored for only the prose that has been written.
	Quoted, Stored bool
}

// Result is a view, and what became of it.
type Result struct {
	view.View
	Markdown string     `json:"markdown"`
	File     string     `json:"file,omitempty" jsonschema:"where it is published, with write or check"`
	Current  *bool      `json:"current,omitempty" jsonschema:"with write or check: the published file was up to date"`
	Usage    *llm.Usage `json:"usage,omitempty"`
}

// Make makes a view. The workspace's store must be open.
func Make(ctx context.Context, ws *workspace.Workspace, r Request) (out Result, err error) {
	published := r.Write || r.Check
	if published {
		if err := readAsAnyClone(ctx, ws); err != nil {
			return out, err
		}
	}
	if r.Name == view.Changes && r.Since.IsZero() {
		r.Since = usualStart(ctx, ws)
	}
	corpus, err := adopt.Corpus(ctx, ws, knowledge.Gathering{Since: r.Since, Shareable: published})
	if err != nil {
		return out, err
	}
	ws.WarnOfUnread(corpus.Unread)
	out.View = view.Build(r.Name, corpus)
	if !r.Quoted {
		addProse(ctx, ws, &out, !r.Check && !r.Stored)
	}
	if err := ws.Knowledge().MarkRecomputed(ctx, &out.View, !r.Check); err != nil {
		return out, err
	}
	if !published {
		out.Markdown = marked(out.View, "")
		return out, nil
	}
	err = ws.Store().Locked(ctx, func() error { return publish(ctx, ws, &out, r.Write) })
	return out, err
}

// marked returns a view's Markdown under the mark of a generated file.
func marked(v view.View, root string) string {
	return "<!-- " + project.Mark(string(v.Name)+".md") + " -->\n" + v.Markdown(root)
}

func usualStart(ctx context.Context, ws *workspace.Workspace) time.Time {
	const day = 24 * time.Hour
	last, err := time.Parse(time.RFC3339, ws.Project().Value(ctx, "log", "--max-count=1", "--no-show-signature", "--format=%cI"))
	if err != nil {
		last = ws.Store().Now() // there is no commit yet
	}
	return last.UTC().Add(-14 * day).Truncate(day)
}

// readAsAnyClone reads the sources, so that the file is the one that a fresh clone, such as CI's, would make.
func readAsAnyClone(ctx context.Context, ws *workspace.Workspace) error {
	plain, err := ws.Knowledge().ReadsAsAnyClone(ctx)
	if err != nil || !plain {
		return err
	}
	progress, stop := workspace.Steady(ws.Report, "reading", workspace.LongestSilence)
	defer stop()
	_, err = ws.Knowledge().Ingest(ctx, knowledge.Options{Progress: progress})
	return err
}

// addProse puts a view into prose as far as it can. Whatever fails, the quotes are still an answer.
func addProse(ctx context.Context, ws *workspace.Workspace, out *Result, mayAsk bool) {
	var client *llm.Client
	var err error
	if mayAsk {
		client, err = llm.FromSettings(ws.Store().Redactor().Text)
	}
	progress, stop := workspace.Steady(ws.Report, "writing", workspace.LongestSilence)
	defer stop()
	if err := cmp.Or(ws.Knowledge().Word(ctx, &out.View, client, progress), err); err != nil {
		ws.Warn("some sections are quoted, since the model gave no prose: %s", problem.From(err).Message)
	}
	if client != nil {
		out.Usage = new(client.Spent())
		ws.WarnAll(out.Usage.Warnings())
	}
}

// publish compares a view with its published file, and if asked to replaces that. The caller holds the lock.
func publish(ctx context.Context, ws *workspace.Workspace, out *Result, write bool) error {
	dir, err := ws.Project().ViewDir(ws.Config.Paths, "views")
	if err == nil && write {
		err = ws.Project().Recover(ctx)
	}
	if err != nil {
		return err
	}
	name := string(out.Name) + ".md"
	out.File = path.Join(dir, name)
	out.Markdown = marked(out.View, strings.Repeat("../", strings.Count(out.File, "/")))
	files := []project.File{{Path: name, Data: []byte(out.Markdown)}}
	if ws.Config.Paths.Policy == project.Disposable {
		files = append(files, project.File{Path: ".gitignore", Data: fmt.Appendf(nil, "# %s\n/.gitignore\n/*.md\n", project.Mark(".gitignore"))})
	}
	plan, err := ws.Project().PlanView(dir, files)
	if err != nil {
		return err
	}
	// The other views are published by themselves.
	plan.Remove = slices.DeleteFunc(plan.Remove, func(file string) bool { return path.Ext(file) == ".md" })
	out.Current = new(plan.Empty())
	if !write {
		return nil
	}
	if ws.Config.Paths.Policy == project.Committed {
		if _, err := ws.Knowledge().SaveCited(ctx, out.View); err != nil {
			return err
		}
	}
	return ws.Project().Apply(ctx, plan)
}
