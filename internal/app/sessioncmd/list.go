package sessioncmd

import (
	"context"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/gate"
	"annals/internal/problem"
	"annals/internal/provenance/overview"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

type listInput struct {
	Agent   string `json:"agent,omitempty" cli:",NAME" jsonschema:"only this agent's"`
	Since   string `json:"since,omitempty" cli:",DATE" jsonschema:"only those active on or after this day"`
	Title   string `json:"title,omitempty" cli:",WORDS" jsonschema:"only those whose title or branch has all these words"`
	Path    string `json:"path,omitempty" cli:",P" jsonschema:"only those that changed this file, folder or glob"`
	Outcome string `json:"outcome,omitempty" cli:",O" jsonschema:"passed, failed, untested or no_edits"`
	Details bool   `json:"details,omitempty" jsonschema:"also give each one's files, outcome, tasks and commits"`
	app.Paging
}

// Listed is a session in a list.
type Listed struct {
	session.Summary
	*Details
}

// Details is what came of a session.
type Details struct {
	Files   []string          `json:"files" jsonschema:"those that it changed"`
	Outcome string            `json:"outcome" jsonschema:"passed or failed, by its last test run; untested if it changed code after that; or no_edits"`
	Tasks   []Task            `json:"tasks"`
	Commits []overview.Commit `json:"commits" jsonschema:"those of this branch that it made, or that hold a file as it wrote it"`
}

// Task is a task that a session worked on.
type Task struct {
	ID    event.ItemID `json:"id"`
	Title string       `json:"title"`
}

// SessionList is the answer of session list.
type SessionList struct {
	app.Page[Listed]
	filtered bool
}

// List declares `annals session list`.
func List() app.Capability {
	return app.Define(app.Capability{
		Name: "session.list", Summary: "List agents' sessions, the most recently active first",
		Example: "annals session list --path internal/billing --outcome failed --details",
	}, func(ctx context.Context, env *app.Env, in listInput) (out SessionList, err error) {
		p, err := env.OpenProject(ctx)
		if err != nil {
			return out, err
		}
		sessions := session.Open(p)
		all, err := sessions.ListCurrent(ctx, func(err error) { env.Warn("some steps cannot be read yet: %v", err) })
		if err != nil {
			return out, err
		}
		chosen, err := in.choose(ctx, env, sessions, all)
		if err != nil {
			return out, err
		}
		part, err := app.SlicePage(chosen, in.Paging)
		if err != nil {
			return out, err
		}
		out = SessionList{app.Page[Listed]{Items: make([]Listed, len(part.Items)), Total: part.Total, Next: part.Next}, len(chosen) < len(all)}
		for i, s := range part.Items {
			out.Items[i].Summary = s
		}
		if in.Details && len(part.Items) > 0 {
			err = addDetails(ctx, env, sessions, part.Items, out.Items)
		}
		return out, err
	})
}

// choose returns the sessions that pass the filters.
func (in listInput) choose(ctx context.Context, env *app.Env, sessions *session.Store, all []session.Summary) ([]session.Summary, error) {
	if in.Outcome != "" && !slices.Contains(overview.Outcomes(), in.Outcome) {
		return nil, problem.Invalid("usage", "%q is no outcome", in.Outcome).WithHint("give one of: %s", strings.Join(overview.Outcomes(), ", "))
	}
	filter := overview.Filter{Agent: agent.Name(in.Agent), Words: strings.Fields(strings.ToLower(in.Title))}
	if in.Since != "" {
		since, err := app.ParseDate(in.Since)
		if err != nil {
			return nil, err
		}
		filter.Since = since
	}
	chosen := filter.Of(all)
	if in.Path == "" && in.Outcome == "" {
		return chosen, nil
	}
	path := "."
	if in.Path != "" {
		paths, err := env.FlagPaths(ctx, in.Path)
		if err != nil {
			return nil, err
		}
		path = paths[0]
	}
	overviews, err := overviewsOf(ctx, env, sessions, chosen)
	return slices.DeleteFunc(slices.Clone(chosen), func(s session.Summary) bool {
		o := overviews[s.ID]
		hasPath := in.Path == "" || slices.ContainsFunc(o.Files, func(file string) bool { return item.Overlap(file, path) })
		hasOutcome := in.Outcome == "" || in.Outcome == o.Outcome
		return !hasPath || !hasOutcome
	}), err
}

func overviewsOf(ctx context.Context, env *app.Env, sessions *session.Store, some []session.Summary) (map[session.ID]overview.Overview, error) {
	s, err := env.OpenStore(ctx)
	if err != nil {
		return nil, err
	}
	return overview.Keeper{Store: s, Sessions: sessions}.For(ctx, some)
}

func addDetails(ctx context.Context, env *app.Env, sessions *session.Store, some []session.Summary, rows []Listed) error {
	overviews, err := overviewsOf(ctx, env, sessions, some)
	if err != nil {
		return err
	}
	commits, err := overview.Commits(ctx, env.Project().Repo, some, overviews)
	if err != nil {
		env.Warn("the sessions' commits may be missing: %v", err)
	}
	for i, s := range some {
		assignments, err := (&gate.Gate{Store: env.Store()}).Assignments(ctx, string(s.ID))
		if err != nil {
			return err
		}
		o := overviews[s.ID]
		d := &Details{Files: app.OrEmpty(o.Files), Outcome: o.Outcome, Tasks: []Task{}, Commits: app.OrEmpty(commits[s.ID])}
		for _, a := range assignments {
			if task := (Task{a.Task, a.Title}); !slices.Contains(d.Tasks, task) {
				d.Tasks = append(d.Tasks, task)
			}
		}
		rows[i].Details = d
	}
	return nil
}

// Render prints a line for each session.
func (l SessionList) Render(p *page.Page) {
	switch {
	case l.Total == 0 && l.filtered:
		p.Line("No session matches.")
	case l.Total == 0:
		p.Line("No session is recorded yet. `annals doctor` says whether hooks run, and `annals session import` reads past transcripts.")
	}
	var rows [][]any
	for _, s := range l.Items {
		row := sessionRow(s.Summary)
		if d := s.Details; d != nil {
			row = slices.Insert(row, len(row)-1, any(text.Plural(len(d.Files), "file")), any(text.Plural(len(d.Commits), "commit")), any(strings.ReplaceAll(d.Outcome, "_", " ")))
		}
		rows = append(rows, row)
	}
	p.Table("", rows)
	l.RenderRest(p)
}

func renderSessions(p *page.Page, sessions []session.Summary) {
	var rows [][]any
	for _, s := range sessions {
		rows = append(rows, sessionRow(s))
	}
	p.Table("", rows)
}

func sessionRow(s session.Summary) []any {
	return []any{page.Faint(s.ID), s.Agent, s.UpdatedAt.Format(app.MinuteLayout), text.Plural(s.StepCount, "step"), text.Line(session.Name(s.Title), 70)}
}
