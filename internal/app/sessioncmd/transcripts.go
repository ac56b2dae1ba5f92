package sessioncmd

import (
	"context"
	"errors"
	"io"
	"os"

	"annals/internal/agent/transcript"
	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/problem"
	"annals/internal/provenance/session"
	"annals/internal/text"
	"annals/internal/workflow/catchup"
)

type sessionImportInput struct {
	Paths []string `json:"paths,omitempty" cli:"-,PATH" jsonschema:"transcripts, folders of them, or - for standard input, to take as this repository's wherever they were recorded; over HTTP and MCP they must be inside it"`
}

// TranscriptsOutput is the answer of session import.
type TranscriptsOutput struct {
	Imported int          `json:"imported" jsonschema:"sessions that are new or gained steps"`
	Skipped  int          `json:"skipped" jsonschema:"transcripts that held nothing new"`
	Steps    int          `json:"steps"`
	Sessions []session.ID `json:"sessions"`
	Errors   []Fault      `json:"errors"`
}

// Fault is something that could not be read, while the rest went on.
type Fault struct {
	Message string `json:"message"`
}

// Import declares `annals session import`.
func Import() app.Capability {
	return app.Define(app.Capability{
		Name:    "session.import",
		Summary: "Read the transcripts that agents have left",
		Details: "With no path, it looks where each agent keeps its own, for those of this repository's checkouts. " +
			"It goes on from where it stopped, and never doubles what hooks have recorded.",
		Writes: true,
	}, WithSessions(func(ctx context.Context, env *app.Env, _ *session.Store, in sessionImportInput) (TranscriptsOutput, error) {
		if len(in.Paths) == 0 {
			return transcriptsOutput(catchup.ImportPast(ctx, env.Workspace, session.ImportOptions{}))
		}
		var sources []transcript.Source
		for _, given := range in.Paths {
			path, err := env.Readable(given)
			if given == "-" && env.Stdin != nil {
				path, err = spool(env.Stdin)
				defer os.Remove(path)
			}
			if err != nil {
				return TranscriptsOutput{}, err
			}
			found, err := transcript.Open(ctx, path)
			if err != nil {
				return TranscriptsOutput{}, problem.Invalid("unreadable_transcript", "%w", err).
					WithHint("name a transcript of an agent that `annals init` can wire, or a folder of them")
			}
			sources = append(sources, found...)
		}
		return transcriptsOutput(catchup.Import(ctx, env.Workspace, sources, session.ImportOptions{}))
	}))
}

// spool copies a stream to a file that only this user can read, since a transcript is read more than once. The caller removes it.
func spool(r io.Reader) (name string, err error) {
	f, err := os.CreateTemp("", "annals-*.jsonl")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(f, r)
	return f.Name(), errors.Join(err, f.Close())
}

func transcriptsOutput(result session.Imported, err error) (TranscriptsOutput, error) {
	out := TranscriptsOutput{len(result.Sessions), result.Skipped, result.Steps, app.OrEmpty(result.Sessions), []Fault{}}
	for _, fault := range result.Faults {
		out.Errors = append(out.Errors, Fault{fault.Error()})
	}
	return out, err
}

// ExitCode is 1 if a transcript could not be read.
func (o TranscriptsOutput) ExitCode() int { return min(len(o.Errors), 1) }

// Render prints the counts.
func (o TranscriptsOutput) Render(p *page.Page) {
	for _, fault := range o.Errors {
		p.Line("%v %v", page.Bad("Not read:"), fault.Message)
	}
	switch {
	case o.Imported > 0:
		p.Line("%v %v of %v.", page.Good("Imported"), text.Plural(o.Steps, "step"), text.Plural(o.Imported, "session"))
		p.Next("annals session list")
	case o.Skipped > 0:
		p.Line("Nothing is new in %v.", text.Plural(o.Skipped, "transcript"))
	case len(o.Errors) == 0:
		p.Line("No transcript of this repository was found.")
	}
}
