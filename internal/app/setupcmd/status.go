package setupcmd

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/app/page"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/entity"
	"annals/internal/knowledge/ingestion"
	"annals/internal/knowledge/regress"
	"annals/internal/knowledge/view"
	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/provenance/attempt"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/index"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/workflow/judge"
	"annals/internal/workflow/learn"
	"annals/internal/workflow/wiring"
)

// StatusOutput is the answer of status.
type StatusOutput struct {
	RepositoryID string          `json:"repository_id"`
	Branch       string          `json:"branch" jsonschema:"empty on a detached HEAD"`
	ActiveTask   *itemcmd.Item   `json:"active_task,omitempty"`
	Items        map[string]int  `json:"items" jsonschema:"how many there are of each type"`
	Unsaved      int             `json:"unsaved" jsonschema:"events of this checkout and branch that its ledger lacks"`
	Mistakes     int             `json:"unsaved_mistakes,omitempty" jsonschema:"mistakes learnt from sessions that the ledger lacks, or lacks sightings of"`
	Uncommitted  int             `json:"uncommitted" jsonschema:"ledger files that git does not track yet"`
	Awaiting     []Awaiting      `json:"awaiting" jsonschema:"what awaits a person"`
	Invitation   string          `json:"invitation,omitempty" jsonschema:"how to have your agent read the documents"`
	Private      bool            `json:"private,omitempty" jsonschema:"the memory is kept in the git directory, until init shares it"`
	Silent       []wiring.Silent `json:"silent,omitempty" jsonschema:"the agents that have left new transcripts while no hook of theirs has run"`

	sessions, learnt int // how many were recorded, and how many mistakes they show
}

// Awaiting is a kind of thing that awaits a person.
type Awaiting struct {
	What    string `json:"what"`
	Count   int    `json:"count"`
	Command string `json:"command"`
}

// Status declares `annals status`.
func Status() app.Capability {
	return app.Define(app.Capability{
		Name: "status", Summary: "Say what is recorded, what is unsaved, and what awaits a person", Everyday: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, _ app.NoInput) (StatusOutput, error) {
		out := StatusOutput{RepositoryID: env.Config.RepositoryID, Branch: s.Branch, Items: map[string]int{}, Awaiting: []Awaiting{}}
		out.Private, out.Silent = s.Project.Private(), wiring.SilentAgents(ctx, s.Project)
		tallies, err := s.Index.Tallies(ctx)
		if err != nil {
			return out, err
		}
		learnt, mistakes, err := learn.Tally(ctx, s)
		if err != nil {
			return out, err
		}
		out.Mistakes = mistakes
		if env.Transport == app.CLI { // only the text shows these, and the home page asks at each load
			if out.learnt, err = learn.Count(ctx, s); err != nil {
				return out, err
			}
			sessions, _ := session.Open(s.Project).ListCurrent(ctx, func(error) {}) // doctor reports a fault
			out.sessions = len(sessions)
		}
		for _, t := range tallies {
			out.Items[t.Type] += t.Items
			if t.Status == failure.StatusRecurring && t.Items <= learnt {
				continue // agents are warned of those, whether or not anyone answers for them
			}
			unresolved := contradiction.AwaitsReview(t.Status)
			if t.Type == contradiction.Type && unresolved { // some may be so no longer
				open, err := env.Knowledge().List(ctx, knowledge.Filter{Type: t.Type, Status: t.Status}, index.Window{Limit: 1})
				t.Items = open.Total
				if err != nil {
					return out, err
				} else if t.Items == 0 {
					continue
				}
			}
			if unresolved || t.Status == record.StatusOpen || t.Status == failure.StatusRecurring || t.Status == failure.StatusBreached || t.Status == rule.Unproven {
				out.Awaiting = append(out.Awaiting, Awaiting{t.Status + " " + t.Type, t.Items, "annals list --type " + t.Type + " --status " + t.Status})
			}
		}
		// What Annals only noticed comes after what people or their documents said.
		slices.SortStableFunc(out.Awaiting, func(a, b Awaiting) int {
			return strings.Count(a.What, candidate.Type) - strings.Count(b.What, candidate.Type)
		})
		if out.ActiveTask, err = activeTask(ctx, env); err != nil {
			return out, err
		}
		survey, err := env.Knowledge().Survey(ctx)
		if err != nil {
			return out, err
		}
		out.Invitation = survey.Invitation()
		unsaved, err := s.Index.Unsaved(ctx)
		if err != nil {
			return out, err
		}
		untracked, err := s.Project.Fields(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--", project.LedgerDir)
		out.Unsaved, out.Uncommitted = len(unsaved), len(untracked)
		return out, err
	}))
}

func activeTask(ctx context.Context, env *app.Env) (*itemcmd.Item, error) {
	id, err := judge.Gate(env.Workspace).Active(ctx)
	if err != nil || id == "" {
		return nil, err
	}
	h, err := env.Store().Index.History(ctx, id)
	if err != nil {
		return nil, err
	}
	views, err := itemcmd.Views(ctx, env, h.Item)
	return &views[0], err
}

// Render prints the counts, and a command for whatever needs one.
func (o StatusOutput) Render(p *page.Page) {
	p.Line("On %v: %v", page.Strong(cmp.Or(o.Branch, "a detached HEAD")), cmp.Or(strings.Join(o.counts(), ", "), "no records yet"))
	if t := o.ActiveTask; t != nil {
		p.Line("Task %v is %v: %v", page.Strong(t.ID), t.Status, text.Line(t.Title, 100))
	}
	if o.Private {
		p.Line("%v", page.Faint("This memory is private to this clone; `annals init` shares it."))
	}
	var rows [][]any
	for _, s := range o.Silent {
		unheard := text.Plural(s.Sessions, string(s.Agent)+" session") + " in which no hook ran"
		rows = append(rows, []any{page.Notice(unheard), page.Faint(p.Commands("annals doctor"))})
	}
	add := func(n int, what, command string) {
		if n > 0 {
			rows = append(rows, []any{page.Notice(text.Plural(n, what)), page.Faint(p.Commands(command))})
		}
	}
	add(o.Unsaved, "unsaved event", "annals save")
	add(o.Mistakes, "unshared mistake", "annals save")
	add(o.Uncommitted, "untracked ledger file", "git add "+p.Path(project.Dir))
	for _, a := range o.Awaiting {
		if !strings.HasSuffix(a.What, candidate.Type) { // those serve agents whether or not anyone accepts them
			add(a.Count, a.What, a.Command)
		}
	}
	p.Table("  ", rows)
	if len(rows) == 0 {
		p.Line("Nothing needs you.")
	}
	if o.Invitation != "" {
		p.Line("%v", page.Faint(o.Invitation))
	}
}

// counts says how much is known, beginning with what nobody had to write down.
func (o StatusOutput) counts() (counts []string) {
	add := func(n int, noun string) {
		if n > 0 && noun != "" {
			counts = append(counts, text.Plural(n, noun))
		}
	}
	add(o.sessions, "session")
	add(o.learnt, "learnt mistake")
	for _, typ := range slices.Sorted(maps.Keys(o.Items)) {
		n := o.Items[typ]
		if typ == record.Failure {
			n -= o.learnt
		}
		add(n, nounFor(typ))
	}
	return counts
}

// nounFor returns what a person calls an item of a type, or "" if the type is only Annals' own bookkeeping.
func nounFor(typ string) string {
	switch typ {
	case rejected.Type:
		return "rejected path"
	case atom.Type:
		return "quoted statement"
	case ingestion.Type, entity.Type, attempt.Type, regress.Type, view.ProseType:
		return ""
	}
	return typ
}
