// Package whycmd declares the capabilities that say who wrote a line, why, and what was tried.
package whycmd

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"annals/internal/app"
	"annals/internal/llm"
	"annals/internal/problem"
	"annals/internal/provenance/ask"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/mark"
	"annals/internal/text"
	"annals/internal/workflow/rejection"
	"annals/internal/workflow/why"
)

type whyInput struct {
	Target string `json:"target" cli:"-,FILE:LINE[-LINE]" jsonschema:"FILE:LINE or FILE:LINE-LINE"`
	revInput
	Ask string `json:"ask,omitempty" cli:",QUESTION" jsonschema:"a question to answer"`
}

// WhyOutput is the answer of why.
type WhyOutput struct {
	Path   string         `json:"path"`
	Bands  []why.Band     `json:"bands"`
	Answer []ask.Sentence `json:"answer" jsonschema:"empty if nothing recorded answers the question"`
	About  *why.Lines     `json:"about,omitempty" jsonschema:"the lines that the answer is about"`
	// Rest is what to ask for next, if there were more bands than one answer holds.
	Rest  string     `json:"rest,omitempty" jsonschema:"the lines that were left out, as a target"`
	Model string     `json:"model,omitempty" jsonschema:"the model that wrote the answer; without one it is quoted"`
	Usage *llm.Usage `json:"usage,omitempty"`

	question, aboutText string
}

// Why declares `annals why`.
func Why() app.Capability {
	return app.Define(app.Capability{
		Name:    "why",
		Summary: "Say why lines are there, and what was already tried",
		Details: "With --ask it answers a question from that evidence: in quotes, or in prose if you have configured a model. " +
			"Each citation is a step (`annals session show`), a commit (`git show`) or an item (`annals show`). Without a line, it explains the whole file.",
		Example:  "annals why refund.go:23-27\nannals why refund.go:23 --ask \"why does card get the odd cent?\"",
		Everyday: true,
	}, func(ctx context.Context, env *app.Env, in whyInput) (WhyOutput, error) {
		name, lines := splitTarget(in.Target)
		f, err := blameGiven(ctx, env, name, in.Rev)
		if err != nil {
			return WhyOutput{}, err
		}
		span, err := spanOf(f, lines)
		if err != nil {
			return WhyOutput{}, err
		}
		out := WhyOutput{Path: f.Path, Answer: []ask.Sentence{}, question: strings.TrimSpace(in.Ask)}
		if err := rejection.Refresh(ctx, env.Workspace, f.Paths...); err != nil {
			env.Warn("some rejected paths may be missing: %v", err)
		}
		if out.question == "" {
			out.Bands, err = why.Explain(ctx, env.Workspace, f, span)
		} else {
			err = out.ask(ctx, env, f, span)
		}
		if err != nil {
			return out, err
		}
		if last := out.Bands[len(out.Bands)-1]; last.End < span.End {
			out.Rest = f.Path + ":" + strconv.Itoa(last.End+1) + "-" + strconv.Itoa(span.End)
		}
		return out, nil
	})
}

func (o *WhyOutput) ask(ctx context.Context, env *app.Env, f *blame.File, span mark.Span) error {
	bands, answer, err := why.Ask(ctx, env.Workspace, f, span, o.question)
	o.Bands, o.Answer, o.Model, o.Usage = bands, append(o.Answer, answer.Sentences...), answer.Model, answer.Usage
	if len(o.Answer) > 0 {
		o.About, o.aboutText = &answer.About, f.Lines[answer.About.Start-1].Text
	}
	return err
}

// splitTarget parts a file's name from its lines. An editor's FILE:LINE:COLUMN and a forge's FILE#L1-L2 are understood too.
func splitTarget(target string) (name, lines string) {
	isLines := func(s string) bool { return s != "" && strings.Trim(s, "0123456789-,L") == "" }
	for range 2 {
		if i := strings.LastIndexAny(target, ":#"); i > 0 && isLines(target[i+1:]) {
			target, lines = target[:i], target[i+1:]
		}
	}
	return target, strings.NewReplacer("L", "", ",", "-").Replace(lines)
}

func spanOf(f *blame.File, lines string) (mark.Span, error) {
	if len(f.Lines) == 0 {
		return mark.Span{}, problem.Invalid("no_such_line", "%s is empty", f.Path).WithHint("`git log -- FILE` gives its history")
	}
	if lines == "" {
		return mark.Span{End: len(f.Lines)}, nil
	}
	from, to, isRange := strings.Cut(lines, "-")
	if !isRange {
		to = from
	}
	start, startErr := strconv.Atoi(from)
	end, endErr := strconv.Atoi(to)
	switch {
	case errors.Join(startErr, endErr) != nil || start < 1 || end < start:
		return mark.Span{}, problem.Invalid("usage", "%q is no line or range of lines", lines).WithHint("give FILE:LINE or FILE:FIRST-LAST, counting from 1")
	case start > len(f.Lines):
		return mark.Span{}, problem.Invalid("no_such_line", "%s has %s, and no line %d", f.Path, text.Plural(len(f.Lines), "line"), start).
			WithHint("for a line of an older version, give its commit with --rev")
	}
	return mark.Span{Start: start - 1, End: min(end, len(f.Lines))}, nil
}
