package app

import (
	"context"
	"strings"

	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/memory/exchange"
	"annals/internal/problem"
	"annals/internal/store"
)

type exportInput struct {
	Format string `json:"format,omitempty" cli:",F" jsonschema:"jsonl (the default) or csv"`
}

// ExportOutput is the answer of export.
type ExportOutput struct {
	Exported int    `json:"exported"`
	Text     string `json:"text" jsonschema:"the file's content"`
}

func exportCapability() Capability {
	return define(Capability{
		Name:    "export",
		Summary: "Print the records as JSON Lines or CSV",
		Details: "Importing the result gives the same records, with their ids, links and occurrences, but not their histories.",
	}, withStore(func(ctx context.Context, _ *Call, s *store.Store, in exportInput) (ExportOutput, error) {
		format, err := exchange.ParseFormat(in.Format)
		if err != nil || format == exchange.Akinator || format == exchange.AKMS {
			return ExportOutput{}, problem.Invalid("usage", "records cannot be exported as %q", in.Format).WithHint("the formats are jsonl and csv")
		}
		var content strings.Builder
		n, err := memory.New(s).Export(ctx, &content, format)
		return ExportOutput{n, content.String()}, err
	}))
}

// Render prints the file.
func (o ExportOutput) Render(p *page.Page) { p.Document(o.Text) }
