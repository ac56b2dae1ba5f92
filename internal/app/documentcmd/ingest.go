// Package documentcmd declares the capabilities that read documents, review what they say, and arrange it in views.
package documentcmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/app/page"
	"annals/internal/hub"
	"annals/internal/knowledge"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/ingestion"
	"annals/internal/knowledge/source"
	"annals/internal/llm"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workspace"
)

type ingestInput struct {
	Paths     []string `json:"paths,omitempty" cli:"-,PATH" jsonschema:"files, folders or globs, also outside the repository, or - for standard input (default: the whole repository)"`
	Text      *string  `json:"text,omitempty" cli:",remote" jsonschema:"a document's text, in place of a file"`
	Lane      string   `json:"lane,omitempty" jsonschema:"preview reads only the most valuable sources; deep, the default, reads those first and then the rest"`
	Extractor string   `json:"extractor,omitempty" jsonschema:"rules (default), model or agent"`
	Hub       bool     `json:"hub,omitempty" jsonschema:"have your hub's workers do the model extractor's work, with their model"`
	DryRun    bool     `json:"dry_run,omitempty" jsonschema:"say what would be found; store nothing and call no model"`
}

// IngestOutput is the answer of ingest: the ingestion.
type IngestOutput struct {
	item.Item
	ingestion.Facts
}

func ingestOutput(it item.Item) IngestOutput {
	out := IngestOutput{Item: it}
	if facts := ingestion.FactsOf(it); facts != nil {
		out.Facts = *facts
	}
	return out
}

// Ingest declares `annals ingest`.
func Ingest() app.Capability {
	return app.Define(app.Capability{
		Name:    "ingest",
		Summary: "Read documents and code comments into atoms with verbatim evidence, and find contradictions",
		Details: "It reads only what has changed, writes nothing to the work tree, and goes on from where it was stopped. " +
			"The rules need no model. The model extractor sends redacted chunks to the model in your settings, or with --hub to your hub's workers. " +
			"The agent extractor queues them for `annals extract next`.",
		Example: "annals ingest\nannals ingest docs ~/Downloads/spec.pdf\nannals ingest docs/adr --extractor model",
		Writes:  true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in ingestInput) (_ IngestOutput, err error) {
		o := knowledge.Options{Lane: in.Lane, Extractor: in.Extractor, DryRun: in.DryRun, Confined: env.Transport != app.CLI}
		if err := sources(env, in, &o); err != nil {
			return IngestOutput{}, err
		}
		var via *hub.Client
		switch {
		case in.Hub:
			o.Extractor = cmp.Or(in.Extractor, extract.ByModel)
			if o.Extractor != extract.ByModel {
				return IngestOutput{}, problem.Invalid("usage", "--hub is for the model extractor, not %q", in.Extractor).WithHint("leave out one of the two")
			}
			if via, err = hub.FromSettings(env.Config.RepositoryID); err != nil {
				return IngestOutput{}, err
			}
		case in.Extractor == extract.ByModel:
			if o.Client, err = llm.FromSettings(s.Redactor().Text); err != nil {
				return IngestOutput{}, err
			}
		}
		out, err := ingestVia(ctx, env, o, via)
		env.WarnAll(out.Usage.Warnings())
		if err != nil && out.Type != "" && out.Counts.Read > 0 {
			partial := *problem.From(err)
			partial.Answer, err = out, &partial
		}
		return out, err
	}))
}

// ingestVia runs an ingestion. If via is not nil, its workers stand in for the model.
func ingestVia(ctx context.Context, env *app.Env, o knowledge.Options, via *hub.Client) (_ IngestOutput, err error) {
	ctx, release := env.Interruptible(ctx)
	defer release()
	progress, stop := workspace.Steady(env.Report, "reading", workspace.LongestSilence)
	defer stop()
	o.Progress = progress
	if via != nil {
		extraction := via.Extraction(ctx, progress)
		defer func() { err = cmp.Or(err, extraction.Close()) }()
		o.Hub = extraction
	}
	var warnings []string
	o.Warn = func(warning string) { warnings = append(warnings, warning) }
	it, err := env.Knowledge().Ingest(ctx, o)
	env.WarnAll(warnings)
	return ingestOutput(it), err
}

// sources works out what the caller asks to have read. Only a command line may name what is outside the repository, or ignored.
func sources(env *app.Env, in ingestInput, o *knowledge.Options) (err error) {
	if in.Text != nil {
		o.Piped = []byte(*in.Text)
	}
	for _, given := range in.Paths {
		if given == "-" && env.Stdin != nil {
			if o.Piped, err = io.ReadAll(io.LimitReader(env.Stdin, source.MaxBytes+1)); err != nil {
				return fmt.Errorf("read standard input: %w", err)
			}
			continue
		}
		paths, err := env.Paths(given)
		if err == nil {
			_, err = env.Project().Contain(item.Stem(paths[0]))
		}
		switch {
		case err != nil && (env.Transport != app.CLI || strings.TrimSpace(given) == ""):
			return err
		case err != nil:
			paths = []string{filepath.ToSlash(filepath.Clean(env.Absolute(given)))}
		}
		o.Paths = append(o.Paths, paths[0])
	}
	return nil
}

// Render gives the figures, and what is worth doing next.
func (o IngestOutput) Render(p *page.Page) {
	c := o.Counts
	switch o.Status {
	case ingestion.Unchanged:
		if c.Files == 0 {
			p.Line("There is nothing to read.")
		} else {
			p.Line("Nothing has changed in %v.", text.Plural(c.Files, "file"))
		}
	case ingestion.DryRun:
		p.Line("%v %v, and find %v, %v of them new. Nothing was stored.", page.Notice("It would read"), text.Plural(c.Read, "file"), text.Plural(c.Atoms, "atom"), c.NewAtoms)
	default:
		p.Line("%v %v: %v.", page.Good("Read"), text.Plural(c.Read, "file")+app.IfAny(c.Unchanged, " (%d more unchanged)"), itemcmd.DescribeIngested(c))
	}
	if o.Status != ingestion.Unchanged || c.Files == 0 {
		o.renderLeftOut(p)
	}
	if o.Usage.Requests > 0 {
		p.Line("%v took %v in %v%v.", o.Model, text.Plural(o.Usage.Tokens(), "token"), text.Plural(o.Usage.Requests, "request"), app.IfAny(o.Usage.Cost, ", at a cost of %.4f"))
	}
	if c.Outside > 0 && c.Atoms > 0 {
		p.Line("%v They stay in this clone unless you save them with --outside.", page.Notice("Some quotes come from outside the repository."))
	}
	switch {
	case c.Pending > 0 && o.Extractor == extract.ByAgent:
		p.Next("annals extract next gives the first of %v to your agent", text.Plural(c.Pending, "chunk"))
	case c.Pending > 0 && o.Status == ingestion.DryRun:
		p.Line("%v would go to the model, less those that it has answered before.", text.Plural(c.Pending, "chunk"))
	case c.Pending > 0:
		p.Next("run this again for the %v with no readable answer", text.Plural(c.Pending, "chunk"))
	case c.Contradictions > 0:
		p.Next("annals list --type contradiction")
	case c.NewAtoms > 0 && o.Status != ingestion.DryRun:
		p.Next("annals list --type atom")
	}
}

func (o IngestOutput) renderLeftOut(p *page.Page) {
	const shown = 10
	if len(o.SkippedBy) > 0 {
		p.Line("%v", page.Faint("Skipped: "+tally(o.SkippedBy)+"; --json names them."))
	}
	// A file that could not be read is worth naming. One that nobody would want read is not, unless there is little else.
	faults := slices.DeleteFunc(slices.Clone(o.Skipped), func(s ingestion.Skipped) bool {
		return o.Counts.Files > 0 && !slices.Contains([]string{"broken", "encoding", "too_large", "unreadable"}, s.Reason)
	})
	var rows [][]any
	for _, s := range faults[:min(len(faults), shown)] {
		rows = append(rows, []any{s.Path, page.Notice(s.Reason), text.Line(s.Detail, 200)})
	}
	p.Table("  ", rows)
	if len(o.Rejected) > 0 {
		p.Line("%v", page.Faint("Statements left out: "+tally(o.Rejected)+"."))
	}
	if n := o.Counts.Annotations; n > 0 {
		p.Line("%v", page.Notice(text.Plural(n, "passage")+" read as instructions to a model, and gave no atom."))
	}
}

func tally(counts map[string]int) string {
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[reason], " ", strings.ReplaceAll(reason, "_", " ")))
	}
	return strings.Join(parts, ", ")
}
