package exchangecmd

import (
	"context"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/memory/exchange"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/index"
	"annals/internal/text"
)

type exportInput struct {
	Format string `json:"format,omitempty" cli:",F" jsonschema:"jsonl (the default) or csv for the records; agent-trace or git-ai for who wrote a commit's lines"`
	Rev    string `json:"rev,omitempty" cli:",REV" jsonschema:"the commit, or with base the last one; by default HEAD"`
	Base   string `json:"base,omitempty" cli:",REV" jsonschema:"export each commit after this one"`
	Write  bool   `json:"write,omitempty" cli:",person" jsonschema:"add git-ai notes to refs/notes/ai, replacing none; on the command line only"`
}

// ExportOutput is the answer of export.
type ExportOutput struct {
	Exported int           `json:"exported"`
	Text     string        `json:"text" jsonschema:"the file's content"`
	Notes    *NotesWritten `json:"notes,omitempty" jsonschema:"what write did"`
}

// NotesWritten counts the commits that were given a note, and those that had one.
type NotesWritten struct {
	Added int `json:"added"`
	Kept  int `json:"kept"`
}

// Export declares `annals export`.
func Export() app.Capability {
	return app.Define(app.Capability{
		Name:    "export",
		Summary: "Print the records as JSON Lines or CSV, or agents' lines as Agent Trace or git-ai notes",
		Details: "Importing exported records gives the same ones, with their ids, links and occurrences, but not their histories. " +
			"Rules and tasks are no records, and are left out. " +
			"agent-trace and git-ai give one record or note for each commit that has agents' lines, and no conversation.",
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in exportInput) (ExportOutput, error) {
		switch {
		case in.Write && env.Transport != app.CLI:
			return ExportOutput{}, problem.Forbidden("not_offered", "export with write is not offered over %s", env.Transport).
				WithHint("a person can run it with the annals command")
		case in.Write && in.Format != formatGitAI:
			return ExportOutput{}, problem.Invalid("usage", "only git-ai notes can be written").WithHint("add --format git-ai, or redirect the output to a file")
		case in.Format == formatAgentTrace || in.Format == formatGitAI:
			return exportLines(ctx, env, in)
		case in.Rev != "" || in.Base != "":
			return ExportOutput{}, problem.Invalid("usage", "records are not exported by commit").WithHint("--rev and --base go with --format agent-trace or git-ai")
		}
		format, err := exchange.ParseFormat(in.Format)
		if err != nil || format == exchange.Akinator || format == exchange.AKMS {
			return ExportOutput{}, problem.Invalid("usage", "records cannot be exported as %q", in.Format).WithHint("the formats are jsonl, csv, agent-trace and git-ai")
		}
		if _, rules, _ := s.Index.List(ctx, index.Filter{Types: []string{rule.Type}}, index.CountOnly); rules > 0 {
			env.Warn("the export leaves out %s; where it is imported, `annals distil ID --as rule` makes one again", text.Plural(rules, "rule"))
		}
		var content strings.Builder
		n, err := memory.New(s).Export(ctx, &content, format)
		return ExportOutput{Exported: n, Text: content.String()}, err
	}))
}

// Render prints the file, or says what was written.
func (o ExportOutput) Render(p *page.Page) {
	if o.Notes == nil {
		p.Document(o.Text)
		return
	}
	p.Line("Added %v to refs/notes/ai.", text.Plural(o.Notes.Added, "note"))
	if o.Notes.Kept > 0 {
		p.Line("Left %v as before.", text.Plural(o.Notes.Kept, "existing note"))
	}
	if o.Notes.Added > 0 {
		p.Next("git push origin refs/notes/ai")
	}
}
