package sessioncmd

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/provenance/session"
	"annals/internal/text"
	"annals/internal/workflow/told"
)

type toldInput struct {
	Session string `json:"session,omitempty" cli:",ID" jsonschema:"only this session"`
	Since   string `json:"since,omitempty" cli:",DATE" jsonschema:"only from this date on"`
	Full    bool   `json:"full,omitempty" jsonschema:"print each text whole"`
	app.Paging
}

// ToldOutput is the answer of told.
type ToldOutput struct {
	app.Page[told.Told]
	Tokens   int `json:"tokens" jsonschema:"of all that were selected, on this page or not"`
	Sessions int `json:"sessions" jsonschema:"how many sessions were told them"`

	full bool
}

// Told declares `annals told`.
func Told() app.Capability {
	return app.Define(app.Capability{
		Name:    "told",
		Summary: "List what agents were told or refused, what it cost, and what they did next",
		Details: "The newest come first. The log is private to this clone. What followed is not observed unless a later step shows it.",
		Example: "annals told --since 2026-03-01",
	}, WithSessions(func(ctx context.Context, env *app.Env, sessions *session.Store, in toldInput) (ToldOutput, error) {
		filter, err := in.filter(ctx, sessions)
		if err != nil {
			return ToldOutput{}, err
		}
		all, err := told.List(env.Project(), filter)
		if err != nil {
			return ToldOutput{}, err
		}
		out := ToldOutput{full: in.Full}
		distinct := map[session.ID]bool{}
		for _, t := range all {
			out.Tokens += t.Tokens
			distinct[t.Session] = true
		}
		out.Sessions = len(distinct)
		out.Page, err = app.SlicePage(all, in.Paging)
		told.Follow(ctx, sessions, out.Items)
		return out, err
	}))
}

func (in toldInput) filter(ctx context.Context, sessions *session.Store) (f told.Filter, err error) {
	if in.Session != "" {
		loaded, err := sessions.Load(ctx, in.Session)
		if err != nil {
			return f, err
		}
		f.Session = loaded.ID
	}
	if in.Since != "" {
		f.Since, err = app.ParseDate(in.Since)
	}
	return f, err
}

// Render prints each entry with what followed it, and the cost of all.
func (o ToldOutput) Render(p *page.Page) {
	if o.Total == 0 {
		p.Line("No agent has been told anything. Annals speaks only when it knows something to the point; `annals doctor` says whether hooks run.")
		return
	}
	for _, t := range o.Items {
		about := fmt.Sprintf("%s, session %.8s, %s", t.Time.Format(app.MinuteLayout), t.Session, text.Plural(t.Tokens, "token"))
		p.Line("%v %v", page.Strong(strings.ReplaceAll(t.Kind, "_", " ")+" ("+t.About+")"), page.Faint(about))
		words := text.Line(t.Text, 300)
		if o.full {
			words = strings.TrimSpace(t.Text)
		}
		p.Table("  ", [][]any{{page.Faint("Told"), words}, {page.Faint("Then"), describeOutcome(t)}})
	}
	o.RenderRest(p)
	p.Line("In all, %v in %v.", text.Plural(o.Tokens, "token"), text.Plural(o.Sessions, "session"))
}

func describeOutcome(t told.Told) any {
	words := t.Followed
	if t.Step > 0 {
		words += fmt.Sprintf(" [%.8s:%d]", t.Session, t.Step)
	}
	switch t.Outcome {
	case told.MistakeMade:
		return page.Bad("mistake made: " + words)
	case told.MistakeAvoided:
		return page.Good(words)
	}
	if words == "" {
		return page.Faint("not observed")
	}
	return words
}
