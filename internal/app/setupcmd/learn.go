package setupcmd

import (
	"context"
	"errors"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/app/scancmd"
	"annals/internal/knowledge/ingestion"
	"annals/internal/store"
	"annals/internal/text"
	"annals/internal/workflow/catchup"
	"annals/internal/workflow/hooklog"
)

// Learned says what was found out about the repository.
type Learned struct {
	Documents        ingestion.Counts `json:"documents"`
	Outdated         int              `json:"outdated" jsonschema:"how often the documents name something that is gone"`
	OutdatedCutShort bool             `json:"outdated_cut_short,omitempty" jsonschema:"there was no time to find them all"`
	Invitation       string           `json:"invitation,omitempty" jsonschema:"how to have your agent read the documents"`
	Sessions         int              `json:"sessions"`
	Steps            int              `json:"steps"`
	// SessionsLeft is how many older sessions were still unread when the answer was given.
	SessionsLeft int           `json:"sessions_left,omitempty" jsonschema:"older ones, which are being read in the background"`
	History      scancmd.Found `json:"history" jsonschema:"what scan found in git's history"`
	Verify       []string      `json:"verify" jsonschema:"the commands that finish will run"`
	Habits

	documentsLeft bool
}

// catchUp reads what is new, and says what that was.
func catchUp(ctx context.Context, env *app.Env, o catchup.Options) (Learned, error) {
	ctx, release := env.Interruptible(ctx)
	defer release()
	r, err := catchup.Run(ctx, env.Workspace, o)
	if err == nil && r.Unfinished {
		err = catchup.Start(env.Project())
	}
	var habits Habits
	if err == nil {
		habits, err = habitsOf(ctx, env)
	}
	return Learned{
		Habits: habits, documentsLeft: r.DocumentsLeft,
		Documents: r.Documents, History: scancmd.FoundIn(r.History), Verify: app.OrEmpty(env.Config.Gate.Verify),
		Outdated: r.Checked.Outdated, OutdatedCutShort: r.Checked.CutShort, Invitation: r.Checked.Invitation,
		Sessions: len(r.Transcripts.Sessions), Steps: r.Transcripts.Steps, SessionsLeft: r.Transcripts.Left,
	}, err
}

type learnInput struct {
	Background bool `json:"background,omitempty" jsonschema:"as hooks run it: do nothing if nothing is due, and note a fault where doctor finds it"`
}

// LearnOutput is the answer of learn.
type LearnOutput struct{ Learned }

// Learn declares `annals learn`.
func Learn() app.Capability {
	return app.Define(app.Capability{
		Name:    "learn",
		Summary: "Read what is new in the documents, the history and agents' transcripts",
		Details: "`init` does this, and so does the start of a session in a fresh clone or after HEAD has moved. It leaves the work tree as it is.",
		Writes:  true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in learnInput) (LearnOutput, error) {
		learned, err := catchUp(ctx, env, catchup.Options{Unasked: in.Background})
		if in.Background {
			err = errors.Join(err, hooklog.Faults(s.Project, "learn", env.Warnings(), err))
		}
		return LearnOutput{learned}, err
	}))
}

// Render says what was read.
func (o LearnOutput) Render(p *page.Page) {
	if o.Sessions+o.Documents.Read == 0 {
		p.Line("No document or transcript has changed.")
	}
	o.render(p, len(o.Mistakes))
}

// render says what was read and found, and shows some of the mistakes.
func (l Learned) render(p *page.Page, mistakesShown int) {
	if l.SessionsLeft > 0 {
		p.Line("%v the newest %v of %v past sessions, and the rest are being read; `annals learn` waits for them.", page.Good("Read"), l.Sessions, l.Sessions+l.SessionsLeft)
	} else if l.Sessions > 0 {
		p.Line("%v %v, with %v.", page.Good("Read"), text.Plural(l.Sessions, "past session"), text.Plural(l.Steps, "step"))
	}
	if l.documentsLeft {
		p.Line("The documents are still being read; `annals learn` waits for them.")
	}
	if c := l.Documents; c.NewAtoms > 0 {
		p.Line("%v %v for `annals search`, and quoted %v from them.", page.Good("Read"), text.Plural(c.Read, "file"), text.Plural(c.NewAtoms, "statement"))
	}
	if l.Invitation != "" && l.Documents.Read > 0 {
		p.Line("%v", page.Faint(l.Invitation))
	}
	if n := l.Documents.Contradictions; n > 0 {
		p.Line("%v %v between them; `annals list --type contradiction` shows where.", page.Notice("Found"), text.Plural(n, "contradiction"))
	}
	if l.Outdated > 0 && l.OutdatedCutShort {
		p.Line("%v at least %v to what is gone; `annals outdated` lists them all.", page.Notice("Found"), text.Plural(l.Outdated, "reference"))
	} else if l.Outdated > 0 {
		p.Line("%v %v in the documents to what is gone; `annals outdated` lists them.", page.Notice("Found"), text.Plural(l.Outdated, "reference"))
	}
	mends := l.History
	mends.Churn = 0 // no agent is told of it
	if mends.Any() {
		p.Line("%v %v; `annals scan` lists them.", page.Good("Found"), mends)
	}
	l.Habits.render(p, mistakesShown)
}
