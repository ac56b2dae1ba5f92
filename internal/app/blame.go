package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"annals/internal/app/page"
	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
	"annals/internal/text"
	"annals/internal/text/commitmsg"
)

// provenance is what a call has open to say where lines came from.
type provenance struct {
	blame.Blamer
	sessions *session.Store
	gate     *gate.Gate
	tasks    map[session.ID][]task.Assignment
}

// provenance seals what hooks have left, and opens the sessions with their index.
func (c *Call) provenance(ctx context.Context) (*provenance, error) {
	if c.lines != nil {
		return c.lines, nil
	}
	s, err := c.Store(ctx)
	if err != nil {
		return nil, err
	}
	p := &provenance{sessions: session.Open(s.Project), gate: c.gate(), tasks: map[session.ID][]task.Assignment{}}
	if err := p.sessions.SettleUnsealed(ctx); err != nil {
		c.warn("some steps cannot be read yet: %v", err)
	}
	trails, err := trail.Open(ctx, s.Project, p.sessions, p.gate.Progress)
	if err != nil {
		return nil, err
	}
	p.Blamer = blame.Blamer{Project: s.Project, Sessions: p.sessions.Reader(ctx), Trails: trails, Ledger: s.Index, TaskAt: p.taskAt, Warn: c.warn}
	c.lines = p
	faults, err := trails.Faults(ctx)
	if len(faults) > 0 {
		c.warn("%s could not be read: %s", text.Plural(len(faults), "session"), faults[0])
	}
	return p, err
}

func (p *provenance) close() error {
	if p == nil {
		return nil
	}
	p.Sessions.Close()
	return p.Trails.Close()
}

func (p *provenance) taskAt(ctx context.Context, id session.ID, at time.Time) (t blame.Task, err error) {
	tasks, known := p.tasks[id]
	if !known {
		if tasks, err = p.gate.Assignments(ctx, string(id)); err != nil {
			return t, err
		}
		p.tasks[id] = tasks
	}
	if i := task.AssignmentAt(tasks, at); i >= 0 {
		t = blame.Task{ID: tasks[i].Task, Fixing: commitmsg.IsFix(tasks[i].Title)}
	}
	return t, nil
}

// blame blames a repository-relative file at a revision, or with none in the work tree.
func (c *Call) blame(ctx context.Context, path, rev string) (*blame.File, error) {
	p, err := c.provenance(ctx)
	if err != nil {
		return nil, err
	}
	return p.File(ctx, path, rev)
}

// blameGiven is blame for a path as the caller gave it.
func (c *Call) blameGiven(ctx context.Context, given, rev string) (*blame.File, error) {
	if _, err := c.Project(ctx); err != nil {
		return nil, err
	}
	paths, err := c.paths(given)
	if err != nil {
		return nil, err
	}
	return c.blame(ctx, paths[0], rev)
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

func blameCapability() Capability {
	return define(Capability{
		Name:    "blame",
		Summary: "Say who wrote each line of a file: which agent, session, step and task, or which person",
		Details: "It starts from git blame and then goes by content, so that an amend, rebase, squash or formatter changes no answer. " +
			"A line that nothing covers is unknown; it is never guessed from a time or a neighbour.",
		Example: "annals blame internal/billing/refund.go",
	}, func(ctx context.Context, c *Call, in blameInput) (BlameOutput, error) {
		f, err := c.blameGiven(ctx, in.File, in.Rev)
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
	p.Next("annals why %s:LINE", o.Path)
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
