// Package why gathers the chain behind some lines: the intent, the attempt, the
// step, the reasoning, the tests, what stood there before, and what was rejected.
// It only ever quotes what was recorded, and each part cites where.
package why

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"annals/internal/provenance/blame"
	"annals/internal/provenance/evidence"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/worktree"
	"annals/internal/workflow/rejection"
	"annals/internal/workspace"
)

// Band is a run of lines with one writer, and why they are there.
type Band struct {
	Start int `json:"start"`
	End   int `json:"end"`
	blame.Line
	Intent    *Quote          `json:"intent" jsonschema:"the task, else the prompt, else the commit's subject"`
	Attempt   *Attempt        `json:"attempt"`
	Reasoning []Quote         `json:"reasoning" jsonschema:"the writer's own words; empty if none were recorded"`
	Sources   []Source        `json:"sources" jsonschema:"what else in the repository explains the lines"`
	Read      []Quote         `json:"read" jsonschema:"the files that the agent read on its way to the step"`
	Tests     []Test          `json:"tests"`
	Commits   []Commit        `json:"commits" jsonschema:"those that changed these lines, newest first"`
	Earlier   []Version       `json:"earlier" jsonschema:"what stood here before, newest first"`
	Later     []Version       `json:"later" jsonschema:"what has since replaced other lines of the same step"`
	Rejected  []rejected.Path `json:"rejected"`
	Items     []Item          `json:"items"`

	lines   []blame.Line
	wroteIn string
	focused bool // the commit that wrote it did little else
}

// Quote is recorded words, and where they stand.
type Quote struct {
	Kind string `json:"kind" jsonschema:"task, prompt, think, say, read or commit"`
	Text string `json:"text"`
	// Citation is SESSION:STEP, a commit or an item's id.
	Citation string `json:"citation"`
}

// Attempt is one session's work on a task.
type Attempt struct {
	Number  int        `json:"number,omitempty" jsonschema:"for display only"`
	Session session.ID `json:"session"`
	Agent   string     `json:"agent"`
	// Whole says that the session is in this clone, and not only its summary.
	Whole bool `json:"whole" jsonschema:"the session is here, and not only its summary"`
}

// Commit is a commit in a band's history.
type Commit struct {
	ID      string    `json:"commit"`
	Author  string    `json:"author"`
	Time    time.Time `json:"time"`
	Subject string    `json:"subject"`
	Body    string    `json:"body,omitempty"`
	Tickets []string  `json:"tickets,omitempty"`
	Fix     bool      `json:"fix,omitempty"`
	Revert  bool      `json:"revert,omitempty"`
	// Mechanical says that it only moved or reformatted the lines, or renamed something in them.
	Mechanical bool `json:"mechanical,omitempty" jsonschema:"it only moved, reformatted or renamed"`

	reason string // what the body says beyond the subject
	small  bool   // it changed few files
	cutOff bool
}

// IsCutOff reports whether this clone lacks the history before the commit, so that its lines may be older.
func (c Commit) IsCutOff() bool { return c.cutOff }

// Version is other lines that stood, or stand, in a band's place.
type Version struct {
	blame.Writer
	Line   int     `json:"line,omitempty" jsonschema:"where a later one stands"`
	Text   string  `json:"text,omitempty"`
	Commit *Commit `json:"commit,omitempty"`
	Intent *Quote  `json:"intent,omitempty"`

	// outdated is the reasoning behind an earlier version. It is no reason for the present one, so only a question about the past gets it.
	outdated []Quote
}

// Item is a record, rule or atom that bears on a band.
type Item struct {
	ID     event.ItemID `json:"id"`
	Type   string       `json:"type"`
	Title  string       `json:"title"`
	Status string       `json:"status"`
	Text   string       `json:"text,omitempty" jsonschema:"the gist of what it says"`
	// Asked says that the band's task was adopted from it. Path and Line are then where a document says it.
	Asked bool   `json:"asked,omitempty" jsonschema:"the band's task was adopted from it"`
	Path  string `json:"path,omitempty"`
	Line  int    `json:"line,omitempty"`

	alternatives string // that a decision turned down
}

// explainer explains the lines of one file.
type explainer struct {
	ws       *workspace.Workspace
	repo     git.Repo
	file     *blame.File
	sessions *session.Reader
	objects  *git.Objects

	// What has been read so far.
	names     []string // that the file has had
	rejected  []rejected.Path
	loaded    map[session.ID]*story
	commits   map[string]git.Commit
	changed   map[string][]changedTest // by commit
	runs      []testRun
	entries   map[string][]evidence.Entry // by commit
	lineTexts []string
	comments  func() []evidence.Comment
	tracer    *evidence.Tracer
	merges    *evidence.Merges
}

// maxHops is how many times in one answer git is asked where a line stood before.
const maxHops = 60

// MaxBands is how many bands are explained at once.
const MaxBands = 40

// Explain returns the bands of a span of a file, up to MaxBands of them. It writes nothing,
// and so has only the rejected paths that have been noted: call [rejection.Refresh] first.
func Explain(ctx context.Context, ws *workspace.Workspace, f *blame.File, span mark.Span) ([]Band, error) {
	e, err := newExplainer(ctx, ws, f)
	if err != nil {
		return nil, err
	}
	defer e.objects.Close()
	return e.explain(ctx, span)
}

func newExplainer(ctx context.Context, ws *workspace.Workspace, f *blame.File) (*explainer, error) {
	p, err := ws.Provenance(ctx)
	if err != nil {
		return nil, err
	}
	repo := ws.Project().Repo
	e := &explainer{
		ws: ws, repo: repo, file: f, sessions: p.Sessions,
		objects: repo.LocalObjects(ctx, worktree.MaxFileBytes),
		names:   slices.Clone(f.Paths),
		loaded:  map[session.ID]*story{},
		changed: map[string][]changedTest{},
		commits: map[string]git.Commit{},
		entries: map[string][]evidence.Entry{},
		merges:  ws.Blames.Merges(),
	}
	e.comments = sync.OnceValue(func() []evidence.Comment { return evidence.Comments(f.Path, strings.Join(e.texts(), "\n")) })
	e.tracer = &evidence.Tracer{Repo: repo, Objects: e.objects, Commits: e.commits, Hops: maxHops}
	return e, nil
}

func (e *explainer) explain(ctx context.Context, span mark.Span) ([]Band, error) {
	runs := blame.Bands(e.file.Lines[span.Start:span.End])
	bands := make([]Band, min(len(runs), MaxBands))
	for i := range bands {
		bands[i] = newBand(runs[i])
	}
	if err := e.addHistory(ctx, bands); err != nil {
		return nil, err
	}
	e.rejected = nil
	for _, name := range e.names {
		paths, err := rejection.In(ctx, e.ws, name)
		if err != nil {
			return nil, err
		}
		e.rejected = append(e.rejected, paths...)
	}
	for i := range bands {
		for _, add := range []func(context.Context, *Band) error{e.addOrigin, e.addIntent, e.addEarlier, e.addLater, e.addSources, e.addTests, e.addRejected, e.addItems} {
			if err := add(ctx, &bands[i]); err != nil {
				return nil, err
			}
		}
	}
	return bands, nil
}

func newBand(lines []blame.Line) Band {
	b := Band{
		Start: lines[0].Line, End: lines[len(lines)-1].Line, Line: lines[0], lines: lines,
		Reasoning: []Quote{}, Sources: []Source{}, Read: []Quote{}, Tests: []Test{}, Commits: []Commit{}, Earlier: []Version{}, Later: []Version{}, Rejected: []rejected.Path{}, Items: []Item{},
	}
	for _, line := range lines[1:] {
		b.Text += "\n" + line.Text
		if line.Basis == blame.Matched {
			b.Basis = blame.Matched // a band is as sure as its least sure line
		}
	}
	return b
}

func (b *Band) span() mark.Span { return mark.Span{Start: b.Start - 1, End: b.End} }

// Cite returns the citation of a step.
func Cite(id session.ID, step int) string { return fmt.Sprintf("%s:%d", id, step) }

func (e *explainer) addItems(ctx context.Context, b *Band) error {
	items, err := bearingOn(ctx, e.ws, e.file.Paths, *b)
	b.Items = append(b.Items, items...)
	return err
}

// addRejected adds the paths that were rejected on the way to a band's lines, or at their place.
func (e *explainer) addRejected(_ context.Context, b *Band) error {
	const most = 5
	standing, around := e.file.Marks.Counts(), e.file.Marks.In(e.file.Marks.Around(b.span()))
	for _, p := range e.rejected {
		if len(b.Rejected) == most || p.IsBackIn(standing) {
			continue
		}
		patch := mark.ReadPatch(p.Diff)
		place := patch.Removed
		for _, hunk := range patch.Hunks {
			place = append(place, hunk.Lines...)
		}
		here := slices.ContainsFunc(place, func(m mark.Mark) bool { return standing[m] == 1 && !m.Trivial() && slices.Contains(around, m) })
		if len(p.Lines()) == 0 { // it only took lines out, so it is about those and not their neighbours
			here = patch.Removed.Significant().Share(e.file.Marks.In(b.span()).Counts()) > 0
		}
		if here || b.cameThrough(p) {
			b.Rejected = append(b.Rejected, p)
		}
	}
	return nil
}

// cameThrough reports whether a path was rejected by the work that wrote the band or an earlier version of it.
func (b *Band) cameThrough(p rejected.Path) bool {
	if slices.ContainsFunc(b.Commits, func(c Commit) bool { return c.ID == p.Commit }) {
		return true
	}
	wroteEarlier := slices.ContainsFunc(b.Earlier, func(v Version) bool { return v.Session == p.Session })
	return p.Session != "" && (p.Session == b.Session || wroteEarlier)
}
