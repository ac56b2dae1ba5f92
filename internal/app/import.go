package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/memory/exchange"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/project"
	"annals/internal/text"
)

type importInput struct {
	Path   string `json:"path,omitempty" cli:"-" jsonschema:"a file or folder; over HTTP and MCP it must be inside the repository"`
	Text   string `json:"text,omitempty" cli:",remote" jsonschema:"the content itself, in place of a path"`
	Format string `json:"format,omitempty" cli:",F" jsonschema:"jsonl, csv, akinator or akms (default: detected)"`
}

// ImportOutput is the answer of import.
type ImportOutput struct {
	Imported int              `json:"imported"`
	Skipped  int              `json:"skipped" jsonschema:"rows that were there already"`
	Errors   []exchange.Fault `json:"errors"`
}

func importCapability() Capability {
	return define(Capability{
		Name:    "import",
		Summary: "Import records from JSON Lines, CSV, or an Akinator or AKMS ledger",
		Details: "Importing twice adds nothing. If any row is bad, each is named by its line and nothing is imported.",
		Writes:  true,
	}, withStore(func(ctx context.Context, c *Call, s *store.Store, in importInput) (ImportOutput, error) {
		batch, err := in.read(c)
		if err != nil {
			return ImportOutput{}, problem.Invalid("unreadable_import", "%w", err).
				WithHint("give a JSON Lines or CSV file, or the folder of an Akinator or AKMS ledger")
		}
		if len(batch.Rows) > 5000 && c.Progress != nil {
			c.Progress("importing " + text.Plural(len(batch.Rows), "row"))
		}
		result, err := memory.New(s).Import(ctx, batch)
		out := ImportOutput{result.Imported, result.Skipped, orEmpty(result.Faults)}
		if err == nil && len(out.Errors) > 0 {
			bad := problem.Invalid("bad_rows", "nothing was imported, because of %s", text.Plural(len(out.Errors), "bad row")).
				WithHint("correct them and import the whole file again")
			bad.Answer, err = out, bad
		}
		return out, err
	}))
}

func (in importInput) read(c *Call) (exchange.Batch, error) {
	format, err := exchange.ParseFormat(in.Format)
	switch {
	case err != nil:
		return exchange.Batch{}, err
	case (in.Path == "") == (in.Text == ""):
		return exchange.Batch{}, errors.New("give one path to import from, or - for standard input")
	case in.Text != "":
		return exchange.Read([]byte(in.Text), format)
	case in.Path == "-" && c.Stdin != nil:
		data, err := io.ReadAll(io.LimitReader(c.Stdin, exchange.MaxBytes+1))
		if err != nil {
			return exchange.Batch{}, err
		}
		return exchange.Read(data, format)
	}
	path, err := c.readable(in.Path)
	if err != nil {
		return exchange.Batch{}, err
	}
	return exchange.ReadPath(path, format)
}

// Render prints the counts, or the bad rows.
func (o ImportOutput) Render(p *page.Page) {
	const shown = 50
	for i, f := range o.Errors {
		if i == shown {
			p.Line("and %v more; --json gives them all", len(o.Errors)-shown)
			break
		}
		p.Line("%v: %v", page.Strong(strings.TrimSpace(fmt.Sprintf("%s line %d", f.File, f.Line))), f.Message)
	}
	if len(o.Errors) > 0 {
		return
	}
	skipped := ""
	if o.Skipped > 0 {
		skipped = fmt.Sprintf("; %d there already", o.Skipped)
	}
	p.Line("%v %v%v.", page.Good("Imported"), text.Plural(o.Imported, "record"), skipped)
	if o.Imported > 0 {
		p.Next("commit %s", project.Dir)
	}
}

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
