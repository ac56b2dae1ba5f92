package whycmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/session"
	"annals/internal/text"
)

// blameGiven is blame for a path as the caller gave it.
func blameGiven(ctx context.Context, env *app.Env, given, rev string) (*blame.File, error) {
	if _, err := env.OpenProject(ctx); err != nil {
		return nil, err
	}
	paths, err := env.Paths(given)
	if err != nil {
		return nil, err
	}
	return env.Blame(ctx, paths[0], rev)
}

type revInput struct {
	Rev string `json:"rev,omitempty" cli:",REV" jsonschema:"a commit (default: the work tree)"`
}

type blameInput struct {
	File string `json:"file" cli:"-" jsonschema:"a file of the project"`
	revInput
}

// BlameOutput is the answer of blame.
type BlameOutput struct{ blame.File }

// Blame declares `annals blame`.
func Blame() app.Capability {
	return app.Define(app.Capability{
		Name:    "blame",
		Summary: "Say who wrote each line of a file: which agent, session, step and task, or which person",
		Details: "It starts from git blame and then goes by content, so that an amend, rebase, squash or formatter changes no answer. " +
			"A line that nothing covers is unknown; it is never guessed from a time or a neighbour.",
		Example: "annals blame internal/billing/refund.go",
	}, func(ctx context.Context, env *app.Env, in blameInput) (BlameOutput, error) {
		f, err := blameGiven(ctx, env, in.File, in.Rev)
		if err != nil {
			return BlameOutput{}, err
		}
		return BlameOutput{*f}, nil
	})
}

// Render prints the file, and beside the first line of each band its commit, writer and label.
func (o BlameOutput) Render(p *page.Page) {
	if len(o.Lines) == 0 {
		p.Line("%v is empty.", o.Path)
		return
	}
	rows, width := make([][]any, 0, len(o.Lines)), len(fmt.Sprint(len(o.Lines)))
	for _, band := range blame.Bands(o.Lines) {
		for i, line := range band {
			row := []any{"", "", ""}
			if i == 0 {
				row = []any{page.Faint(shortCommit(line.Commit)), text.Line(writerOf(line), 40), labelOf(line)}
			}
			rows = append(rows, append(row, page.Faint(fmt.Sprintf("%*d", width, line.Line)), line.Text))
		}
	}
	p.Table("", rows)
	p.Line("")
	p.Next("annals why %s:LINE", p.Path(o.Path))
}

func shortCommit(commit string) string { return cmp.Or(commit[:min(len(commit), 7)], "-") }

func citeStep(id session.ID, step int) string { return fmt.Sprintf("%.8s:%d", id, step) }

// writerOf names a line's writer in a few words.
func writerOf(line blame.Line) string {
	switch {
	case !line.IsAgent():
		return cmp.Or(line.Author, "not committed")
	case line.Session == "":
		return fmt.Sprintf("%s (imported)", cmp.Or(line.Agent, "an agent"))
	}
	return fmt.Sprintf("%s %s", line.Agent, citeStep(line.Session, line.Step))
}

func labelOf(line blame.Line) any {
	words := strings.Replace(strings.Replace(line.Label, "tests_", "tests-", 1), "_", " ", 1)
	if line.Origin == session.ByAmbiguous {
		return page.Notice("ambiguous")
	}
	if line.Origin == session.ByCommand {
		words += ", by a command"
	}
	switch line.Label {
	case blame.TestsDerived:
		return page.Good(words)
	case blame.HumanEdit:
		return page.Strong(words)
	case blame.LaterFix:
		return page.Notice(words)
	}
	return words
}
