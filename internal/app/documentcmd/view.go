package documentcmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/knowledge/view"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/project"
	"annals/internal/workflow/views"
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
	views.Result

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
		request, err := in.request()
		if err != nil {
			return out, err
		}
		result, err := views.Make(ctx, env.Workspace, request)
		return ViewOutput{Result: result, checked: in.Check}, err
	}))
}

// request checks what was asked for.
func (in viewInput) request() (r views.Request, err error) {
	r = views.Request{Name: view.Name(strings.ToLower(in.Name)), Write: in.Write, Check: in.Check, Quoted: in.Quoted, Stored: in.Stored}
	switch {
	case !slices.Contains(view.Names(), r.Name):
		err = problem.Invalid("usage", "%q is no view", in.Name).WithHint("they are: %s", strings.Trim(fmt.Sprint(view.Names()), "[]"))
	case in.Write && in.Check:
		err = problem.Invalid("usage", "--write and --check do not go together").WithHint("give one of them")
	case r.Name != view.Changes && in.Since != "":
		err = problem.Invalid("usage", "only changes takes --since").WithHint("annals view changes --since %s", in.Since)
	case in.Since != "":
		r.Since, err = app.ParseDate(in.Since)
	case r.Name == view.Changes && (in.Write || in.Check):
		err = problem.Invalid("usage", "published changes need their date").WithHint("give --since DATE")
	}
	return r, err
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
		p.Line("%v %v (%v).", page.Good("Wrote"), o.File, view.InWords(o.State))
		p.NextCommit(project.Dir)
	case p.Terminal:
		o.renderForReading(p)
	default:
		p.Document(o.Markdown)
	}
}

func (o ViewOutput) renderForReading(p *page.Page) {
	p.Line("%v %v", page.Strong(o.Title), page.Faint("("+view.InWords(o.State)+")"))
	if len(o.Sections) == 0 {
		p.Line("%v", o.Nothing())
	}
	for _, s := range o.Sections {
		var state any = ""
		if s.State != view.Stable {
			state = page.Notice(view.InWords(s.State))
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
			statement := st.Text
			if st.Label != "" {
				statement = "(" + st.Label + ") " + statement
			}
			aside := strings.ReplaceAll(s.Aside(st), "`", "")
			p.Line("  %v %v %v", mark, statement, page.Faint("["+strings.Join(places, ", ")+"]"+aside))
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
	if len(o.Notes) > 0 {
		p.Line("\n%v", page.Faint("Not in this view:\n  "+strings.Join(o.Notes, "\n  ")))
	}
	if o.Invitation != "" {
		p.Line("\n%v", o.Invitation)
	}
	if o.State == view.Draft && len(o.Sections) > 0 {
		p.Line("")
		p.Next("annals ingest reads the documents")
	} else if o.Name == view.Tasks && len(o.Sections) > 0 {
		p.Line("")
		p.Next("annals task adopt ID makes one a real task")
	}
}
