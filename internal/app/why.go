package app

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"annals/internal/gate/task"
	"annals/internal/llm"
	"annals/internal/memory"
	"annals/internal/memory/brief"
	"annals/internal/problem"
	"annals/internal/provenance/ask"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/provenance/why"
	"annals/internal/store/event"
	"annals/internal/text"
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
	// Rest is what to ask for next, if there were more bands than one answer holds.
	Rest  string     `json:"rest,omitempty" jsonschema:"the lines that were left out, as a target"`
	Model string     `json:"model,omitempty" jsonschema:"the model that wrote the answer; without one it is quoted"`
	Usage *llm.Usage `json:"usage,omitempty"`

	question string
}

func whyCapability() Capability {
	return define(Capability{
		Name:    "why",
		Summary: "Say why lines are there, and what was already tried",
		Details: "With --ask it answers a question from that evidence: in quotes, or in prose if you have configured a model. " +
			"Each citation is a step (`annals session show`), a commit (`git show`) or an item (`annals show`). Without a line, it explains the whole file.",
		Example:  "annals why refund.go:23-27\nannals why refund.go:23 --ask \"why does card get the odd cent?\"",
		Everyday: true,
	}, func(ctx context.Context, c *Call, in whyInput) (WhyOutput, error) {
		name, lines := splitTarget(in.Target)
		f, err := c.blameGiven(ctx, name, in.Rev)
		if err != nil {
			return WhyOutput{}, err
		}
		span, err := spanOf(f, lines)
		if err != nil {
			return WhyOutput{}, err
		}
		out := WhyOutput{Path: f.Path, Answer: []ask.Sentence{}, question: strings.TrimSpace(in.Ask)}
		if out.Bands, err = c.explain(ctx, f, span); err != nil {
			return out, err
		}
		if last := out.Bands[len(out.Bands)-1]; last.End < span.End {
			out.Rest = f.Path + ":" + strconv.Itoa(last.End+1) + "-" + strconv.Itoa(span.End)
		}
		if out.question != "" {
			c.answer(ctx, &out)
		}
		return out, nil
	})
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

// explain joins what the other parts know to a file's provenance.
func (c *Call) explain(ctx context.Context, f *blame.File, span mark.Span) ([]why.Band, error) {
	e := why.Explainer{Repo: c.project.Repo, File: f, Sessions: c.lines.Sessions, Task: c.taskForWhy}
	e.Rejected = func(ctx context.Context, path string) ([]rejected.Path, error) {
		if err := c.noticeRejected(ctx, path); err != nil {
			c.warn("some rejected paths may be missing: %v", err)
		}
		return c.rejectedIn(ctx, path)
	}
	e.Items = func(ctx context.Context, b why.Band) ([]why.Item, error) { return c.bearingOn(ctx, f.Paths, b) }
	runs := sync.OnceValues(func() ([]why.Run, error) { return c.defaultBranchRuns(ctx) })
	e.Runs = func(context.Context) ([]why.Run, error) { return runs() }
	return e.Explain(ctx, span)
}

func (c *Call) taskForWhy(ctx context.Context, id event.ItemID) (t why.Task, found bool, err error) {
	h, err := c.store.Index.History(ctx, id)
	facts := task.FactsOf(h.Item)
	if err != nil || facts == nil || h.Item.Removed() {
		return t, false, err
	}
	t = why.Task{Title: h.Item.Title, Ticket: h.Item.Fields["ticket"], Why: h.Item.Fields["why"]}
	for _, a := range facts.Attempts {
		t.Attempts = append(t.Attempts, session.ID(a.Session))
	}
	return t, true, nil
}

func (c *Call) defaultBranchRuns(ctx context.Context) (runs []why.Run, err error) {
	branch := c.project.DefaultBranch(ctx)
	outcomes, err := memory.New(c.store).Outcomes(ctx, branch)
	for _, o := range outcomes {
		runs = append(runs, why.Run{Branch: branch, Outcome: o})
	}
	return runs, err
}

// bearingOn returns the items that bear on some lines of a file, the most fitting first.
func (c *Call) bearingOn(ctx context.Context, paths []string, b why.Band) (found []why.Item, err error) {
	items, err := memory.New(c.store).BearingOn(ctx, paths, b.Text, b.Task)
	if err != nil {
		return nil, err
	}
	for _, it := range items {
		found = append(found, why.Item{ID: it.ID, Type: it.Type, Title: it.Title, Status: it.Status, Text: brief.Gist(it, brief.FullDetail)})
	}
	atoms, err := c.atomsBearingOn(ctx, paths[0], b)
	if found = append(found, atoms...); err != nil || b.Task == "" {
		return found, err
	}
	asked, err := c.askedFor(ctx, b.Task)
	return append(asked, slices.DeleteFunc(found, func(it why.Item) bool {
		return slices.ContainsFunc(asked, func(other why.Item) bool { return other.ID == it.ID })
	})...), err
}

// answer answers the question with the user's model if there is one and it has something to say, and otherwise in quotes.
func (c *Call) answer(ctx context.Context, out *WhyOutput) {
	passages := why.Passages(out.Bands)
	var code strings.Builder
	for _, b := range out.Bands {
		code.WriteString(b.Text + "\n")
	}
	client, err := llm.FromSettings(c.store.Redactor().Text)
	if client != nil {
		var written []ask.Sentence
		written, err = ask.Write(ctx, client, out.question, code.String(), passages)
		if out.Usage = new(client.Spent()); len(written) > 0 {
			out.Answer, out.Model = written, client.Model(false)
			return
		}
	}
	if err != nil {
		c.warn("the model gave no answer, so the evidence is quoted: %s", problem.From(err).Message)
	}
	out.Answer = append(out.Answer, ask.Quote(out.question, code.String(), passages)...)
}
