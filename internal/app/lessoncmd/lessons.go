// Package lessoncmd declares the capabilities that route, publish and promote lessons.
package lessoncmd

import (
	"cmp"
	"context"
	"slices"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/memory/lesson"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/text"
	"annals/internal/workflow/lessons"
)

type lessonsInput struct {
	Paths   []string `json:"paths,omitempty" cli:"-,PATH" jsonschema:"files, folders or globs that the work concerns (default: the active task's scope)"`
	Diff    string   `json:"diff,omitempty" cli:",REV" jsonschema:"also the files changed since this revision's merge base, committed or not"`
	Query   string   `json:"query,omitempty" cli:",Q" jsonschema:"what the work is about, for advisory lessons"`
	Tags    []string `json:"tags,omitempty" cli:"tag,TAG" jsonschema:"tags, for advisory lessons"`
	Budget  *int     `json:"budget,omitempty" cli:",TOKENS" jsonschema:"advisory lessons are cut to keep the text within this (default 1500)"`
	Refresh string   `json:"refresh,omitempty" cli:",POLICY" jsonschema:"live (default), never or require-current"`
}

// LessonsOutput is the answer of lessons.
type LessonsOutput struct {
	Items       []LessonEntry `json:"items"`
	Text        string        `json:"text" jsonschema:"what to load"`
	Fingerprint string        `json:"fingerprint" jsonschema:"of the request and of all that the answer was made from"`
	Tokens      int           `json:"tokens"`
	Omitted     int           `json:"omitted" jsonschema:"advisory lessons that the budget cut"`
	Paths       []string      `json:"paths" jsonschema:"what it was resolved for"`
	Freshness   string        `json:"freshness" jsonschema:"live, unchecked or current"`
}

// LessonEntry is a lesson that bears on the work.
type LessonEntry struct {
	ID      event.ItemID   `json:"id"`
	Class   lesson.Class   `json:"class" jsonschema:"required, coactivated or advisory"`
	Reasons []string       `json:"reasons"`
	Title   string         `json:"title"`
	Rules   []event.ItemID `json:"rules,omitempty" jsonschema:"the rules that guard it"`
	Global  bool           `json:"global,omitempty" jsonschema:"it is from the user's global store"`
}

// Lessons declares `annals lessons`.
func Lessons() app.Capability {
	return app.Define(app.Capability{
		Name:    "lessons",
		Summary: "Give the lessons for some paths before a task, or for a diff after it",
		Details: "A lesson is a failure whose fix is known. It is required if a path or symbol routes to it, coactivated if it is related to " +
			"a required one, and advisory if its tags or words match. The budget cuts only advisory ones. With --refresh never it reads what " +
			"`annals refresh` published. With require-current it also runs the config's pins, and exits 1 unless they hold and the files are current.",
		Example: "annals lessons internal/billing/refund.go",
	}, func(ctx context.Context, env *app.Env, in lessonsInput) (out LessonsOutput, err error) {
		in.Refresh = cmp.Or(in.Refresh, lessons.Live)
		out.Freshness = map[string]string{lessons.Live: "live", lessons.Never: "unchecked", lessons.RequireCurrent: "current"}[in.Refresh]
		if out.Freshness == "" {
			return out, problem.Invalid("usage", "%q is not a refresh policy", in.Refresh).WithHint("give live, never or require-current")
		}
		if err := env.LoadConfig(ctx); err != nil {
			return out, err
		}
		req, err := lessonRequest(ctx, env, in)
		if err != nil {
			return out, err
		}
		program := lessons.Program{Version: app.Version(), MayRunPins: env.Transport != app.HTTP || env.MayRunStored}
		found, err := lessons.Resolve(ctx, env.Workspace, in.Refresh, program, &req)
		if err != nil {
			return out, err
		}
		env.WarnAll(found.Warnings)
		out.Text, out.Tokens, out.Omitted, out.Paths, out.Items = found.Text, found.Tokens, found.Omitted, app.OrEmpty(req.Paths), []LessonEntry{}
		out.Fingerprint = found.Fingerprint([]any{env.Config.Identity, in.Refresh, req.Work, req.Budget})
		for _, m := range found.Matches {
			entry := LessonEntry{ID: m.ID, Class: m.Class, Reasons: m.Reasons, Title: m.Title, Global: m.Global}
			for _, r := range m.Rules {
				entry.Rules = append(entry.Rules, r.ID)
			}
			out.Items = append(out.Items, entry)
		}
		return out, nil
	})
}

func lessonRequest(ctx context.Context, env *app.Env, in lessonsInput) (req memory.LessonRequest, err error) {
	req = memory.LessonRequest{Work: lesson.Work{Query: in.Query, Tags: slices.Sorted(slices.Values(in.Tags))}, Budget: env.Config.Lessons.Budget}
	if in.Budget != nil {
		req.Budget = *in.Budget
	}
	if req.Budget < 0 {
		return req, problem.Invalid("usage", "the budget is %d", req.Budget).WithHint("give a number of tokens, or 0 for no advisory lessons")
	}
	if req.Paths, err = env.Paths(in.Paths...); err != nil {
		return req, err
	}
	if in.Diff != "" {
		changed, err := lessons.ChangedSince(ctx, env.Project(), in.Diff)
		if err != nil {
			return req, err
		}
		req.Paths = append(app.OrEmpty(req.Paths), changed...) // an empty diff is still a request
	}
	slices.Sort(req.Paths)
	req.Paths = slices.Compact(req.Paths)
	if global, err := lesson.UserGlobal(); err == nil { // a user with no home has promoted nothing
		var warnings []string
		req.Global, warnings = global.All()
		env.WarnAll(warnings)
	}
	return req, nil
}

// Render prints the text as an agent gets it.
func (o LessonsOutput) Render(p *page.Page) {
	p.Document(o.Text)
	switch {
	case o.Omitted > 0:
		p.Line("%v", page.Faint("Left out: "+text.Plural(o.Omitted, "advisory lesson")+". A larger --budget gives more."))
	case len(o.Items) == 0 && len(o.Paths) == 0:
		p.Line("No lesson was found. `annals lessons PATH` gives those for a file, and --diff REV those for a change.")
	case len(o.Items) == 0:
		p.Line("No lesson bears on this work.")
	}
	if o.Freshness == "unchecked" {
		p.Line("%v", page.Faint("This is from the published snapshot, which may be out of date."))
	}
}
