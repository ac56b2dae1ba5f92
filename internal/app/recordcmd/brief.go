package recordcmd

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/memory/failure"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/text"
	"annals/internal/workflow/briefing"
)

type briefInput struct {
	Task    string   `json:"task,omitempty" cli:",ID" jsonschema:"the task to brief for (default: the active one)"`
	Paths   []string `json:"paths,omitempty" cli:"path,P" jsonschema:"files, folders or globs that the work concerns"`
	Query   string   `json:"query,omitempty" cli:",Q" jsonschema:"what the work is about"`
	Budget  *int     `json:"budget,omitempty" cli:",TOKENS" jsonschema:"the most tokens to give (default 1500)"`
	Explain bool     `json:"explain,omitempty" jsonschema:"say why each record was chosen"`
}

// BriefOutput is the answer of brief.
type BriefOutput struct {
	Text    string       `json:"text"`
	Tokens  int          `json:"tokens"`
	Items   []BriefEntry `json:"items"`
	Omitted int          `json:"omitted"`
}

// BriefEntry is a record that the brief quotes.
type BriefEntry struct {
	ID      event.ItemID `json:"id"`
	Type    string       `json:"type"`
	Score   int          `json:"score,omitempty"`
	Reasons []string     `json:"reasons,omitempty"`
}

// Brief declares `annals brief`.
func Brief() app.Capability {
	return app.Define(app.Capability{
		Name:    "brief",
		Summary: "Give what is most worth knowing before work starts, within a budget of tokens",
		Details: "Records are ranked by what it would cost to find them out again, by recurrence, and by relevance to the paths or query. " +
			"A record's priority or severity field (critical, high, low) and cost field (such as '3 hours') raise or lower it.",
		Example:  "annals brief --path internal/billing --query 'partial refunds'",
		Everyday: true,
		OnHub:    true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in briefInput) (BriefOutput, error) {
		budget := env.Config.Brief.Budget
		if in.Budget != nil {
			budget = *in.Budget
		}
		if budget <= 0 {
			return BriefOutput{}, problem.Invalid("usage", "the budget is %d", budget).WithHint("give a number of tokens above 0")
		}
		paths, err := env.FlagPaths(ctx, in.Paths...)
		if err != nil {
			return BriefOutput{}, err
		}
		b, err := briefing.Compose(ctx, env.Workspace, in.Task, memory.Focus{Paths: paths, Query: in.Query}, budget)
		if len(b.Entries) == 0 && b.Omitted > 0 {
			env.Warn("no record fits in %s; give a larger budget", text.Plural(budget, "token"))
		}
		if err == nil && !env.Replica {
			unread, _ := env.Knowledge().Unread(ctx) // the brief is sound without this
			env.WarnOfUnread(unread)
		}
		out := BriefOutput{Text: b.Text, Tokens: b.Tokens, Items: []BriefEntry{}, Omitted: b.Omitted}
		for _, e := range b.Entries {
			entry := BriefEntry{ID: e.Item.ID, Type: e.Item.Type}
			if in.Explain {
				entry.Score, entry.Reasons = e.Score, append([]string{fmt.Sprintf("worth %d", e.Worth)}, e.Reasons...)
				if facts := failure.FactsOf(e.Item); facts != nil && facts.Recurring {
					entry.Reasons = append(entry.Reasons, fmt.Sprintf("seen %d times", len(facts.Occurrences)))
				}
			}
			out.Items = append(out.Items, entry)
		}
		return out, err
	}))
}

// Render prints the brief as an agent gets it.
func (o BriefOutput) Render(p *page.Page) {
	if o.Text == "" && o.Omitted == 0 {
		p.Line("Nothing is recorded yet. `annals add --help` says how to start.")
	}
	p.Document(o.Text)
	var rows [][]any
	for _, e := range o.Items {
		if len(e.Reasons) > 0 {
			rows = append(rows, []any{page.Faint(e.ID), e.Type, e.Score, strings.Join(e.Reasons, "; ")})
		}
	}
	if len(rows) > 0 {
		p.Line("\n%v", page.Strong(fmt.Sprintf("Why these (%d tokens)", o.Tokens)))
		p.Table("  ", rows)
	}
}
