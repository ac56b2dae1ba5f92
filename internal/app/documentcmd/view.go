package documentcmd

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/knowledge"
	"annals/internal/knowledge/view"
	"annals/internal/llm"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/project"
	"annals/internal/workflow/adopt"
	"annals/internal/workspace"
)

type viewInput struct {
	Name   string `json:"name" cli:"-,prd|features|tasks|summary|decisions|changes" jsonschema:"prd, features, tasks, summary, decisions or changes"`
	Since  string `json:"since,omitempty" cli:",DATE" jsonschema:"for changes: a date such as 2026-03-01 (default: two weeks before the last commit)"`
	Write  bool   `json:"write,omitempty" jsonschema:"publish it, and save the atoms that it cites"`
	Check  bool   `json:"check,omitempty" jsonschema:"exit 1 if the published file is out of date"`
	Quoted bool   `json:"quoted,omitempty" jsonschema:"quote the sources, even if a model is configured or has written prose"`
	Stored bool   `json:"stored,omitempty" jsonschema:"use the prose that has been written, and call no model"`
}

// ViewOutput is the answer of view.
type ViewOutput struct {
	view.View
	Markdown string     `json:"markdown"`
	File     string     `json:"file,omitempty" jsonschema:"where it is published, with write or check"`
	Current  *bool      `json:"current,omitempty" jsonschema:"with write or check: the published file was up to date"`
	Usage    *llm.Usage `json:"usage,omitempty"`

	checked bool
}

// View declares `annals view`.
func View() app.Capability {
	return app.Define(app.Capability{
		Name:    "view",
		Summary: "Give the PRD, features, tasks, a summary, the decisions or the changes, with every statement cited",
		Details: "A view is made anew from the atoms and records in force. With a model configured it is written as prose, one section at a time " +
			"and only when that section's sources have changed. On a terminal it is laid out for reading, and otherwise it is Markdown.",
		Example: "annals view prd\nannals view changes --since 2026-03-01\nannals view prd --write && git add .annals\nannals view prd --check",
		Writes:  true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in viewInput) (out ViewOutput, err error) {
		name := view.Name(strings.ToLower(in.Name))
		since, err := sinceFor(ctx, env, name, in)
		if err != nil {
			return out, err
		}
		if err := readyToPublish(ctx, env, in); err != nil {
			return out, err
		}
		corpus, err := adopt.Corpus(ctx, env.Workspace, knowledge.Gathering{Since: since, Shareable: in.Write || in.Check})
		if err != nil {
			return out, err
		}
		env.WarnOfUnread(corpus.Unread)
		out = ViewOutput{View: view.Build(name, corpus), checked: in.Check}
		if !in.Quoted {
			word(ctx, env, &out, !in.Check && !in.Stored)
		}
		if err := env.Knowledge().MarkRecomputed(ctx, &out.View, !in.Check); err != nil {
			return out, err
		}
		if !in.Write && !in.Check {
			out.Markdown = "<!-- " + project.Mark(string(name)+".md") + " -->\n" + out.View.Markdown("")
			return out, nil
		}
		err = env.Store().Locked(ctx, func() error { return publishView(ctx, env, &out, in.Write) })
		return out, err
	}))
}

// sinceFor checks what was asked for, and returns the date that changes are counted from.
func sinceFor(ctx context.Context, env *app.Env, name view.Name, in viewInput) (time.Time, error) {
	const usual = 14 * 24 * time.Hour
	switch {
	case !slices.Contains(view.Names(), name):
		return time.Time{}, problem.Invalid("usage", "%q is no view", in.Name).WithHint("they are: %s", strings.Trim(fmt.Sprint(view.Names()), "[]"))
	case in.Write && in.Check:
		return time.Time{}, problem.Invalid("usage", "--write and --check do not go together").WithHint("give one of them")
	case name != view.Changes && in.Since != "":
		return time.Time{}, problem.Invalid("usage", "only changes takes --since").WithHint("annals view changes --since %s", in.Since)
	case name != view.Changes:
		return time.Time{}, nil
	case in.Since != "":
		return app.ParseDate(in.Since)
	case in.Write || in.Check:
		return time.Time{}, problem.Invalid("usage", "published changes need their date").WithHint("give --since DATE")
	}
	last, err := time.Parse(time.RFC3339, env.Project().Value(ctx, "log", "--max-count=1", "--no-show-signature", "--format=%cI"))
	if err != nil {
		last = env.Store().Now() // there is no commit yet
	}
	return last.UTC().Add(-usual).Truncate(24 * time.Hour), nil
}

// readyToPublish reads the sources first, so that the file is the one that a fresh clone, such as CI's, would make.
func readyToPublish(ctx context.Context, env *app.Env, in viewInput) error {
	if !in.Check && !in.Write {
		return nil
	}
	plain, err := env.Knowledge().ReadsAsAnyClone(ctx)
	if err == nil && plain {
		_, err = IngestQuietly(ctx, env, knowledge.Options{})
	}
	return err
}

// word puts a view into prose as far as it can. Whatever fails, the quotes are still an answer.
func word(ctx context.Context, env *app.Env, out *ViewOutput, mayAsk bool) {
	var client *llm.Client
	var err error
	if mayAsk {
		client, err = llm.FromSettings(env.Store().Redactor().Text)
	}
	progress, stop := workspace.Steady(env.Report, "writing", workspace.LongestSilence)
	defer stop()
	if err = cmp.Or(env.Knowledge().Word(ctx, &out.View, client, progress), err); err != nil {
		env.Warn("some sections are quoted, since the model gave no prose: %s", problem.From(err).Message)
	}
	if client != nil {
		out.Usage = new(client.Spent())
	}
}

// publishView compares a view with its published file, and if asked to replaces that. The caller holds the lock.
func publishView(ctx context.Context, env *app.Env, out *ViewOutput, write bool) error {
	dir, err := env.Project().ViewDir(env.Config.Paths, "views")
	if err == nil && write {
		err = env.Project().Recover(ctx)
	}
	if err != nil {
		return err
	}
	name := string(out.Name) + ".md"
	out.File = path.Join(dir, name)
	out.Markdown = "<!-- " + project.Mark(name) + " -->\n" + out.View.Markdown(strings.Repeat("../", strings.Count(out.File, "/")))
	files := []project.File{{Path: name, Data: []byte(out.Markdown)}}
	if env.Config.Paths.Policy == project.Disposable {
		files = append(files, project.File{Path: ".gitignore", Data: fmt.Appendf(nil, "# %s\n/.gitignore\n/*.md\n", project.Mark(".gitignore"))})
	}
	plan, err := env.Project().PlanView(dir, files)
	if err != nil {
		return err
	}
	// The other views are published by themselves.
	plan.Remove = slices.DeleteFunc(plan.Remove, func(file string) bool { return path.Ext(file) == ".md" })
	if out.Current = new(plan.Empty()); !write {
		return nil
	}
	if env.Config.Paths.Policy == project.Committed {
		if _, err := env.Knowledge().SaveCited(ctx, out.View); err != nil {
			return err
		}
	}
	return env.Project().Apply(ctx, plan)
}

// ExitCode is 1 if a check finds the published file out of date.
func (o ViewOutput) ExitCode() int {
	if o.checked && !*o.Current {
		return 1
	}
	return 0
}

// Render says what became of the published file, or else prints the view.
func (o ViewOutput) Render(p *page.Page) {
	switch {
	case o.Current != nil && *o.Current:
		p.Line("%v is up to date.", o.File)
	case o.checked:
		p.Line("%v %v", o.File, page.Bad("is out of date."))
		p.Next("annals view %s --write", o.Name)
	case o.Current != nil:
		p.Line("%v %v (%v).", page.Good("Wrote"), o.File, stateOf(o.State))
		p.NextCommit(project.Dir)
	case p.Terminal:
		o.renderForReading(p)
	default:
		p.Document(o.Markdown)
	}
}

func stateOf(state string) string { return strings.ReplaceAll(state, "_", "-") }

func (o ViewOutput) renderForReading(p *page.Page) {
	if p.Line("%v %v", page.Strong(o.Title), page.Faint("("+stateOf(o.State)+")")); len(o.Sections) == 0 {
		p.Line("%v", o.Nothing())
	}
	for _, s := range o.Sections {
		var state any = ""
		if s.State != view.Stable {
			state = page.Notice(stateOf(s.State))
		}
		p.Line("\n%v %v", page.Strong(strings.TrimPrefix(s.Group+": "+s.Title, ": ")), state)
		for i, st := range s.Statements {
			mark, places := "-", make([]string, len(st.Cites))
			if s.Numbered() {
				mark = fmt.Sprint(i+1, ".")
			}
			for j, id := range st.Cites {
				places[j] = o.Place(id)
			}
			p.Line("  %v %v %v", mark, strings.TrimPrefix("("+st.Label+") "+st.Text, "() "), page.Faint("["+strings.Join(places, ", ")+"]"+strings.ReplaceAll(s.Aside(st), "`", "")))
		}
		if s.LeftOut > 0 {
			p.Line("  %v", page.Faint(s.More()))
		}
	}
	var rows [][]any
	for _, f := range o.Figures {
		rows = append(rows, []any{f.Name, f.Value})
	}
	if len(rows) > 0 {
		p.Line("\n%v", page.Strong("Coverage"))
		p.Table("  ", rows)
	}
	if o.LeftOut != "" {
		p.Line("\n%v", page.Faint("Left out: "+o.LeftOut+"."))
	}
	if o.State == view.Draft && len(o.Sections) > 0 {
		p.Line("")
		p.Next("annals ingest reads the documents")
	} else if o.Name == view.Tasks && len(o.Sections) > 0 {
		p.Line("")
		p.Next("annals task adopt ID makes one a real task")
	}
}
