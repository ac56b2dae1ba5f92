package documentcmd

import (
	"context"
	"fmt"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/knowledge/outdated"
	"annals/internal/store"
	"annals/internal/text"
	"annals/internal/workspace"
)

type outdatedInput struct {
	Check bool   `json:"check,omitempty" jsonschema:"exit 1 if there is any"`
	Base  string `json:"base,omitempty" cli:",REV" jsonschema:"only what this branch has removed since it left REV"`
}

// OutdatedOutput is the answer of outdated.
type OutdatedOutput struct {
	Items      []outdated.Item `json:"items"`
	Total      int             `json:"total"`
	Incomplete string          `json:"incomplete,omitempty" jsonschema:"why some of the history could not be read"`

	checked bool
}

// Outdated declares `annals outdated`.
func Outdated() app.Capability {
	return app.Define(app.Capability{
		Name:    "outdated",
		Summary: "List what the documents name and the code no longer has",
		Details: "It looks for files, folders, symbols, scripts and make targets, flags and environment variables, and reports only what the history shows to have existed. " +
			"Agents' instruction files come first. Changelogs, plans and decision records describe the past, and are left out.",
		Example: "annals outdated\nannals outdated --check --base origin/main",
	}, app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in outdatedInput) (out OutdatedOutput, err error) {
		base := ""
		if in.Base != "" {
			if base, err = env.Project().MergeBase(ctx, in.Base); err != nil {
				return out, err
			}
		}
		_, stop := workspace.Steady(env.Report, "reading the history", workspace.LongestSilence)
		defer stop()
		report, err := env.Knowledge().Outdated(ctx, base)
		if report.Incomplete != "" {
			env.Warn("%s", report.Incomplete)
		}
		return OutdatedOutput{Items: report.Items, Total: len(report.Items), Incomplete: report.Incomplete, checked: in.Check}, err
	}))
}

// ExitCode is 1 if a check finds any.
func (o OutdatedOutput) ExitCode() int {
	if o.checked && o.Total > 0 {
		return 1
	}
	return 0
}

// Render prints a line for each reference.
func (o OutdatedOutput) Render(p *page.Page) {
	if o.Total == 0 {
		p.Line("The documents name nothing that has been removed.")
		return
	}
	var rows [][]any
	for _, it := range o.Items {
		commit := "not committed yet"
		if it.Commit != "" {
			commit = fmt.Sprintf("%.8s %s", it.Commit, text.Line(it.Subject, 50))
		}
		rows = append(rows, []any{fmt.Sprintf("%s:%d", it.Path, it.Line), page.Strong(it.Reference), it.Fate(), page.Faint(commit)})
	}
	p.Table("", rows)
}
