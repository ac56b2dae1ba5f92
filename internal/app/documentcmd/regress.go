package documentcmd

import (
	"context"
	"fmt"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/knowledge"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/regress"
	"annals/internal/llm"
	"annals/internal/store"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/text"
)

type regressInput struct {
	Candidate *string `json:"candidate,omitempty" cli:",FILE,file" jsonschema:"the prompt and rule set to try, in TOML; an empty one is the built-in version (default: the one in use)"`
	Model     bool    `json:"model,omitempty" jsonschema:"try the prompt on your model even if it has not changed"`
}

// RegressOutput is the answer of regress run and regress promote: the run.
type RegressOutput struct {
	item.Item
	regress.Facts
}

func regressOutput(it item.Item, err error) (RegressOutput, error) {
	if err != nil {
		return RegressOutput{}, err
	}
	return RegressOutput{it, *regress.FactsOf(it)}, nil
}

// RegressRun declares `annals regress run`.
func RegressRun() app.Capability {
	return app.Define(app.Capability{
		Name:    "regress.run",
		Summary: "Compare a candidate prompt or rule set with the one in use, case by case",
		Details: "The cases are built in, or files in " + knowledge.CasesDir + ", or seeded by the atoms that a person has confirmed or dismissed. Exit 1 means that it is worse in one.\n\n" +
			"A candidate may have prompt (text), rules.skip (patterns), rules.min_confidence, and rules.add (each a kind and a pattern to match). " +
			"A case has path, text, expect and reject (each a quote, with a kind and status if they matter), and partial.",
		Example: "annals regress run --candidate tuning.toml",
		Writes:  true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in regressInput) (RegressOutput, error) {
		current, err := env.Knowledge().Tuning(ctx)
		candidate := current
		if err == nil && in.Candidate != nil {
			candidate = extract.Tuning{}
			err = regress.Decode("the candidate", []byte(*in.Candidate), &candidate)
		}
		var client *llm.Client
		if err == nil && (in.Model || candidate.Prompt != current.Prompt) {
			client, err = llm.FromSettings(s.Redactor().Text)
		}
		if err != nil {
			return RegressOutput{}, err
		}
		return regressOutput(env.Knowledge().Regress(ctx, candidate, client, in.Model, env.Report))
	}))
}

// RegressPromote declares `annals regress promote`.
func RegressPromote() app.Capability {
	return app.Define(app.Capability{
		Name: "regress.promote", Summary: "Make a run's candidate the version in use, if it is no worse", Writes: true, Audience: app.Person,
		Details: "It is refused if the version in use or the cases have changed since the run. The next ingestion reads every source again.",
	}, app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in app.IDInput) (RegressOutput, error) {
		return regressOutput(env.Knowledge().Promote(ctx, in.ID))
	}))
}

// ExitCode is 1 if the candidate is worse.
func (o RegressOutput) ExitCode() int {
	if o.NoWorse() {
		return 0
	}
	return 1
}

// Render gives each case's figures, and the verdict.
func (o RegressOutput) Render(p *page.Page) {
	if o.Status == regress.Promoted {
		p.Line("%v %v and %v are now in use.", page.Good("Promoted."), o.Candidate.Rules, o.Candidate.Prompt)
		p.Next("annals ingest, and commit %s", project.Dir)
		return
	}
	figure := func(was, now float64) string {
		if was == now {
			return fmt.Sprintf("%.2f", now)
		}
		return fmt.Sprintf("%.2f → %.2f", was, now)
	}
	rows := [][]any{{"", page.Faint("precision"), page.Faint("recall"), page.Faint("case")}}
	for _, r := range o.Cases {
		verdict, name := page.Good("pass"), r.Name
		if r.Worse {
			verdict = page.Bad("worse")
		} else if !r.Candidate.Pass {
			verdict = page.Notice("fail")
		}
		if r.Extractor == extract.ByModel {
			name += " (model)"
		}
		for _, quote := range r.Lost {
			name += "\n  lost: " + quote
		}
		for _, quote := range r.Wrong {
			name += "\n  wrong: " + quote
		}
		rows = append(rows, []any{verdict, figure(r.Current.Precision, r.Candidate.Precision), figure(r.Current.Recall, r.Candidate.Recall), name})
	}
	p.Table("  ", rows)
	switch {
	case o.Current == o.Candidate:
		p.Line("That is the version in use, %v with %v, on %v. --candidate FILE tries another.", o.Current.Rules, o.Current.Prompt, text.Plural(len(o.Cases), "case"))
	case o.NoWorse():
		p.Line("%v %v", page.Good("No worse:"), o.Title)
		p.Next("annals regress promote %.8s", o.ID)
	default:
		p.Line("%v %v. It cannot be promoted.", page.Bad("Worse:"), o.Title)
	}
}
