// Package exchangecmd declares import and export.
package exchangecmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/gate/majordomus"
	"annals/internal/memory/exchange"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/text/charset"
	"annals/internal/workspace"
)

type importInput struct {
	Path     string `json:"path,omitempty" cli:"-" jsonschema:"a file or folder; over HTTP and MCP it must be inside the repository"`
	Text     string `json:"text,omitempty" cli:",remote" jsonschema:"the content itself, in place of a path"`
	Format   string `json:"format,omitempty" cli:",F" jsonschema:"jsonl, csv, akinator, akms or majordomus (default: detected)"`
	Encoding string `json:"encoding,omitempty" cli:",NAME" jsonschema:"the file's, such as windows-1251 or shift_jis, if it is not Unicode"`
}

// ImportOutput is the answer of import.
type ImportOutput struct {
	Imported int              `json:"imported"`
	Skipped  int              `json:"skipped" jsonschema:"rows that were there already, or are of no use here"`
	Errors   []exchange.Fault `json:"errors"`

	what string
}

// Import declares `annals import`.
func Import() app.Capability {
	return app.Define(app.Capability{
		Name:    "import",
		Summary: "Import records from JSON Lines, CSV, or an Akinator, AKMS or Majordomus ledger",
		Details: "Importing twice adds nothing. If any row is bad, each is named by its line and nothing is imported.",
		Writes:  true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in importInput) (ImportOutput, error) {
		src, err := in.source(env)
		if err != nil {
			return ImportOutput{}, unreadableImport(err)
		}
		carryOut := importRecords
		looksLikeTasks := in.Format == "" && majordomus.Recognise(src.start())
		if looksLikeTasks || strings.EqualFold(in.Format, majordomus.Format) {
			carryOut = importTasks
		}
		out, err := carryOut(ctx, env, src, in)
		if err == nil && out.Imported+out.Skipped+len(out.Errors) == 0 {
			env.Warn("the file holds nothing to import")
		}
		if err == nil && len(out.Errors) > 0 {
			bad := problem.Invalid("bad_rows", "nothing was imported, because of %s", text.Plural(len(out.Errors), "bad row")).
				WithHint("correct them and import the whole file again")
			bad.Answer, err = out, bad
		}
		return out, err
	}))
}

func warnOfGuess(env *app.Env, guess string) {
	if guess != "" {
		env.Warn("%s", charset.Decoded{Guess: guess}.Warning("the file"))
	}
}

func unreadableImport(err error) error {
	if problem.From(err).Code == charset.Unknown {
		return err
	}
	return problem.Invalid("unreadable_import", "%w", err).
		WithHint("give a JSON Lines or CSV file, a Majordomus ledger, or the folder of an Akinator or AKMS ledger")
}

// importSource is a file or folder, or else the content itself.
type importSource struct {
	path string
	data []byte
}

func (in importInput) source(env *app.Env) (src importSource, err error) {
	switch {
	case (in.Path == "") == (in.Text == ""):
		err = errors.New("give one path to import from, or - for standard input")
	case in.Text != "":
		src.data = []byte(in.Text)
	case in.Path == "-" && env.Stdin != nil:
		src.data, err = io.ReadAll(io.LimitReader(env.Stdin, exchange.MaxBytes+1))
	default:
		src.path, err = env.Readable(in.Path)
	}
	return src, err
}

// read returns up to limit bytes of a single file's content.
func (src importSource) read(limit int64) ([]byte, error) {
	if src.path == "" {
		return src.data[:min(int64(len(src.data)), limit)], nil
	}
	if info, err := os.Stat(src.path); err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
		return nil, cmp.Or(err, fmt.Errorf("%s is no regular file", src.path))
	}
	f, err := os.Open(src.path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}

// start returns enough of the content to tell its format by.
func (src importSource) start() string {
	start, _ := src.read(64 << 10) // a folder has none
	return charset.Decode(start)
}

func importRecords(ctx context.Context, env *app.Env, src importSource, in importInput) (ImportOutput, error) {
	var batch exchange.Batch
	format, err := exchange.ParseFormat(in.Format)
	reader := exchange.Reader{Format: format, Encoding: in.Encoding}
	if err == nil && src.path != "" {
		batch, err = reader.ReadPath(src.path)
	} else if err == nil {
		batch, err = reader.Read(src.data)
	}
	if err != nil {
		return ImportOutput{}, unreadableImport(err)
	}
	warnOfGuess(env, batch.Guess)
	if len(batch.Rows) > 5000 && env.Progress != nil {
		env.Progress("importing " + text.Plural(len(batch.Rows), "row"))
	}
	result, err := env.Memory().Import(ctx, batch)
	return ImportOutput{result.Imported, result.Skipped, app.OrEmpty(result.Faults), "record"}, err
}

func importTasks(ctx context.Context, env *app.Env, src importSource, in importInput) (ImportOutput, error) {
	if src.path != "" && workspace.Exists(src.path, majordomus.File) && env.Transport == app.CLI {
		src.path = filepath.Join(src.path, majordomus.File)
	}
	content, err := src.read(majordomus.MaxBytes + 1)
	if len(content) > majordomus.MaxBytes {
		err = fmt.Errorf("over the limit of %d MB: split it and import each part", majordomus.MaxBytes>>20)
	}
	if err != nil {
		return ImportOutput{}, unreadableImport(err)
	}
	decoded, err := charset.ReadToKeep(content, in.Encoding)
	if err != nil {
		return ImportOutput{}, err
	}
	warnOfGuess(env, decoded.Guess)
	result, err := majordomus.Import(ctx, env.Store(), decoded.Text)
	out := ImportOutput{result.Imported, result.Skipped, []exchange.Fault{}, "task event"}
	for _, f := range result.Faults {
		out.Errors = append(out.Errors, exchange.Fault{Line: f.Line, Message: f.Message})
	}
	return out, err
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
		skipped = fmt.Sprintf("; %d skipped", o.Skipped)
	}
	p.Line("%v %v%v.", page.Good("Imported"), text.Plural(o.Imported, o.what), skipped)
	if o.Imported > 0 {
		p.NextCommit(project.Dir)
	}
}
