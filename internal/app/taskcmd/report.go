package taskcmd

import (
	"context"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/workflow/report"
)

type reportInput struct {
	Base string `json:"base" cli:",REV" jsonschema:"the branch that the pull request goes into"`
}

// ReportOutput is the answer of report.
type ReportOutput struct {
	Markdown string `json:"markdown"`
}

// Report declares `annals report`.
func Report() app.Capability {
	return app.Define(app.Capability{
		Name:    "report",
		Summary: "Write Markdown for a pull request's reviewer",
		Details: "It gives the gate's results, the commands run, tests that went from red to green, were removed or expect other values, what was not checked, " +
			"waivers, what an agent did that is a person's to do, rules proven or retired, the records added, " +
			"and the decisions that concern the changed files. It runs no stored command.",
		Example: `annals report --base origin/main >> "$GITHUB_STEP_SUMMARY"`,
	}, app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in reportInput) (ReportOutput, error) {
		if in.Base == "" {
			return ReportOutput{}, problem.Invalid("usage", "a report needs a base").WithHint("name the target branch, as in --base origin/main")
		}
		markdown, err := report.Markdown(ctx, env.Workspace, in.Base)
		return ReportOutput{markdown}, err
	}))
}

// Render prints the Markdown.
func (o ReportOutput) Render(p *page.Page) { p.Document(o.Markdown) }
