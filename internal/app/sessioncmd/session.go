// Package sessioncmd declares the capabilities that read, import, share and forget sessions.
package sessioncmd

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/provenance/session"
	"annals/internal/text"
)

// WithSessions adapts a function that reads sessions to app.Define. What hooks have left unsealed is sealed first.
func WithSessions[In any, Out app.Output](do func(context.Context, *app.Env, *session.Store, In) (Out, error)) func(context.Context, *app.Env, In) (Out, error) {
	return func(ctx context.Context, env *app.Env, in In) (out Out, err error) {
		p, err := env.OpenProject(ctx)
		if err != nil {
			return out, err
		}
		sessions := session.Open(p)
		if err := sessions.SealAll(ctx); err != nil {
			env.Warn("some steps cannot be read yet: %v", err)
		}
		return do(ctx, env, sessions, in)
	}
}

// SessionInput names a session.
type SessionInput struct {
	ID string `json:"id" cli:"-" jsonschema:"a session's id or the agent's own, or any unique prefix of either"`
}

type sessionShowInput struct {
	SessionInput
	Step int `json:"step,omitempty" cli:",N" jsonschema:"give only this step, in full and with its diff"`
}

// SessionOutput is the answer of session show.
type SessionOutput struct {
	session.Session
	GitDir string `json:"git_dir" jsonschema:"the bare repository that holds the steps' commits"`
	Ref    string `json:"ref"`
	Diff   string `json:"diff,omitempty" jsonschema:"what the one step that was asked for changed"`

	one bool
}

// Show declares `annals session show`.
func Show() app.Capability {
	return app.Define(app.Capability{
		Name: "session.show", Summary: "Show a session's steps",
		Details: "A citation, SESSION:STEP, may stand for the id and --step.",
	}, WithSessions(func(ctx context.Context, env *app.Env, s *session.Store, in sessionShowInput) (SessionOutput, error) {
		if i := strings.LastIndexByte(in.ID, ':'); i > 0 && in.Step == 0 {
			if step, err := strconv.Atoi(in.ID[i+1:]); err == nil {
				in.ID, in.Step = in.ID[:i], step
			}
		}
		loaded, err := s.Load(ctx, in.ID)
		if err == nil && s.LostSteps(loaded.ID) {
			env.Warn("this session lacks at least one step, because its journal was damaged")
		}
		out := SessionOutput{Session: loaded, GitDir: s.GitDir(), Ref: loaded.ID.Ref(), one: in.Step != 0}
		if err != nil || !out.one {
			return out, err
		}
		steps, err := loaded.At(in.Step)
		if err != nil {
			return out, err
		}
		out.Steps = steps[len(steps)-1:]
		out.Diff, err = s.Diff(ctx, out.Steps[0])
		return out, err
	}))
}

// Render prints a line for each step, or all of one.
func (o SessionOutput) Render(p *page.Page) {
	p.Line("%v", page.Strong(session.Name(o.Title)))
	about := fmt.Sprintf("session %s, %s %s, %s, %s", o.ID, o.Agent, o.AgentSession, o.StartedAt.Format(app.MinuteLayout), text.Plural(o.StepCount, "step"))
	if o.Parent != nil {
		about += fmt.Sprintf(", forked from %s:%d", o.Parent.Session, o.Parent.Step)
	}
	p.Line("%v\n", page.Faint(about))
	var rows [][]any
	for _, step := range o.Steps {
		rows = append(rows, []any{page.Faint(step.Number), stepKind(step), stepLine(step)})
	}
	p.Table("  ", rows)
	if !o.one {
		p.Line("")
		p.Next("annals session show %s --step N", o.ID)
		return
	}
	step := o.Steps[0]
	for _, part := range []string{step.Text, step.Command, step.Output, o.Diff} {
		part = strings.TrimRight(part, "\n")
		if part != "" && part != step.Headline(stepWidth) {
			p.Line("\n%v", part)
		}
	}
}

func stepKind(step session.Step) any {
	switch step.Outcome() {
	case "":
	case "(passed)":
		return page.Good(step.Kind)
	default:
		return page.Bad(step.Kind)
	}
	if step.Kind == session.Prompt {
		return page.Strong(step.Kind)
	}
	return step.Kind
}

const stepWidth = 90

func stepLine(step session.Step) string {
	words := []string{step.Headline(stepWidth), step.Outcome()}
	note := func(when bool, format string, args ...any) {
		if when {
			words = append(words, "("+fmt.Sprintf(format, args...)+")")
		}
	}
	note(step.Origin == session.ByCommand, "by the command")
	note(step.Origin == session.ByAmbiguous, "by whom is not known")
	note(step.Captured() && step.After == "", "deleted")
	note(step.Uncaptured != "", "content not kept: %s", step.Uncaptured)
	note(step.Subagent != "", "subagent %.12s", step.Subagent)
	note(step.Follows != nil, "came after step %d", *cmp.Or(step.Follows, new(0)))
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

type sessionFileInput struct {
	SessionInput
	Path string `json:"path" cli:"-" jsonschema:"a file of the project"`
	Step int    `json:"step,omitempty" cli:",N" jsonschema:"the step (default: the last)"`
}

// FileOutput is the answer of session file.
type FileOutput struct {
	Path     string `json:"path"`
	Step     int    `json:"step"`
	Content  string `json:"content"`
	Encoding string `json:"encoding" jsonschema:"utf-8, or base64 for other bytes"`

	bytes []byte
}

// File declares `annals session file`.
func File() app.Capability {
	return app.Define(app.Capability{
		Name: "session.file", Summary: "Print a file as it stood at a step",
	}, WithSessions(func(ctx context.Context, env *app.Env, s *session.Store, in sessionFileInput) (FileOutput, error) {
		loaded, err := s.Load(ctx, in.ID)
		if err != nil {
			return FileOutput{}, err
		}
		paths, err := env.Paths(in.Path)
		if err != nil {
			return FileOutput{}, err
		}
		out := FileOutput{Path: paths[0], Step: cmp.Or(in.Step, len(loaded.Steps)), Encoding: "utf-8"}
		out.bytes, err = s.File(ctx, loaded, out.Path, out.Step)
		out.Content = string(out.bytes)
		if !utf8.Valid(out.bytes) {
			out.Content, out.Encoding = base64.StdEncoding.EncodeToString(out.bytes), "base64"
		}
		return out, err
	}))
}

// Render prints the file's bytes.
func (o FileOutput) Render(p *page.Page) { p.Document(string(o.bytes)) }
