// Package blame says who wrote each line of a file. It starts from git blame and
// then goes by content alone, so that an amend, a rebase or a squash changes no
// answer. It never guesses from a time or from who wrote a neighbouring line.
package blame

import (
	"context"
	"time"

	"annals/internal/agent"
	"annals/internal/provenance/foreign"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/project"
)

// Unknown is the origin of a line that nothing here covers.
const Unknown session.Origin = "unknown"

// What an answer rests on.
const (
	Exact    = "exact"    // an unbroken chain of blobs from the commit back to the step
	Matched  = "matched"  // the step's lines and their context, found in the file
	Imported = "imported" // another tool's word
	Git      = "git"      // git blame alone
)

// The labels.
const (
	Attempt      = "attempt"
	TestsDerived = "tests_derived" // written to turn a red test green
	HumanEdit    = "human_edit"
	LaterFix     = "later_fix"
)

// Writer is who wrote a line, as far as sessions tell.
type Writer struct {
	Origin       session.Origin `json:"origin" jsonschema:"agent, command, outside, ambiguous or unknown"`
	Agent        agent.Name     `json:"agent,omitempty"`
	Session      session.ID     `json:"session"`
	AgentSession string         `json:"agent_session" jsonschema:"the agent's own id"`
	Model        string         `json:"model,omitempty" jsonschema:"where another tool has recorded it"`
	Step         int            `json:"step"`
	Task         event.ItemID   `json:"task"`

	Time time.Time `json:"-"`
	Path string    `json:"-"` // the file that it wrote to
	// Tests are those that a summary names. Prompt is what another tool recorded.
	Tests  []trail.Test `json:"-"`
	Prompt string       `json:"-"`

	base string // the commit that was checked out
	// turnedGreen says that the step made a failing test pass, and fixRequested that its prompt or task asked for a fix.
	turnedGreen, fixRequested bool
}

// IsAgent reports whether an agent wrote the line, with a tool or a command.
func (w *Writer) IsAgent() bool { return w.Origin == session.ByAgent || w.Origin == session.ByCommand }

// Line is one line's provenance.
type Line struct {
	Line int `json:"line"`
	Writer
	Basis   string   `json:"basis" jsonschema:"exact, matched, imported or git"`
	Label   string   `json:"label" jsonschema:"attempt, tests_derived, human_edit, later_fix or empty"`
	Commit  string   `json:"commit" jsonschema:"empty if it is not committed"`
	Author  string   `json:"author"`
	Earlier []Writer `json:"earlier,omitempty" jsonschema:"the steps that wrote what stood here before, latest first"`
	Text    string   `json:"text"`

	// PathThen and LineThen say where it stood in its commit. The line counts from 0.
	PathThen string `json:"-"`
	LineThen int    `json:"-"`
}

// Commit is what git blame tells of a commit.
type Commit struct {
	ID, Author, Subject string
	Time                time.Time
	// Path is the file's name in it.
	Path string
	// First says that the file began with it, as far as this clone can see.
	First bool
	// CutOff says that the history before it cannot be read, so that it seems to have written all the older lines.
	CutOff bool
}

// File is a file with the provenance of each line.
type File struct {
	Path string `json:"path"`
	// Rev is the commit that was asked about, or "" for the work tree.
	Rev   string `json:"rev,omitempty"`
	Lines []Line `json:"lines"`

	Marks   mark.Marks         `json:"-"`
	Commits map[string]*Commit `json:"-"`
	// Paths are the names that the file has had, the present one first.
	Paths []string `json:"-"`
}

// Task is a task that a step was work on.
type Task struct {
	ID     event.ItemID
	Fixing bool // its title asks for a fix
}

// Blamer blames the files of one checkout.
type Blamer struct {
	Project  *project.Project
	Sessions *session.Reader
	Trails   *trail.Index
	Ledger   *index.Index // for summaries
	// TaskAt returns the task that a session was working on at a time, or the zero Task.
	TaskAt func(context.Context, session.ID, time.Time) (Task, error)
	// Warn is told of what had to be passed over.
	Warn func(format string, args ...any)
}

// File blames a file as a revision has it, or with no revision as it is in the work tree.
func (b Blamer) File(ctx context.Context, path, rev string) (*File, error) {
	f, content, err := b.open(ctx, path, rev)
	if err != nil {
		return nil, err
	}
	others := foreign.Open(ctx, b.Project.Repo)
	defer others.Close()
	places, err := b.gitBlame(ctx, f, content)
	if err != nil {
		return nil, err
	}
	r := newResolver(b, f, places)
	if err := r.resolve(ctx, content); err != nil {
		return nil, err
	}
	r.importClaims(ctx, others)
	if err := r.findOutside(); err != nil {
		return nil, err
	}
	if err := r.confirmOutside(); err != nil {
		return nil, err
	}
	return f, r.label(ctx)
}

// Bands splits lines into the runs that have one writer and one commit.
func Bands(lines []Line) (bands [][]Line) {
	start := 0
	for i := range lines {
		if i+1 == len(lines) || !lines[i].sameBand(lines[i+1]) {
			bands, start = append(bands, lines[start:i+1]), i+1
		}
	}
	return bands
}

func (l Line) sameBand(next Line) bool {
	return l.Commit == next.Commit && l.Origin == next.Origin && l.Label == next.Label &&
		l.AgentSession == next.AgentSession && l.Step == next.Step && l.Prompt == next.Prompt
}
