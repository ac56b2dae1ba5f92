// Package view arranges what is in force into documents: a PRD, features, tasks
// and the like. They are views and never a second truth, so it is pure: the same
// facts give the same bytes, and every statement cites the items that it rests on.
package view

import (
	"cmp"
	"slices"
	"time"

	"annals/internal/knowledge/atom"
	"annals/internal/store/event"
)

// Name names a view.
type Name string

// The views.
const (
	PRD       Name = "prd"
	Features  Name = "features"
	Tasks     Name = "tasks"
	Summary   Name = "summary"
	Decisions Name = "decisions"
	Changes   Name = "changes"
)

// Names lists the views.
func Names() []Name { return []Name{PRD, Features, Tasks, Summary, Decisions, Changes} }

// The states of a section, from the weakest.
const (
	Draft         = "draft"          // the most valuable sources have not all been read
	PreviewStable = "preview_stable" // they have, but not the rest; or its support has weakened
	Stable        = "stable"
)

// InWords returns a state as a person is told it.
func InWords(state string) string {
	if state == PreviewStable {
		return "provisional"
	}
	return state
}

func weaker(a, b string) string {
	order := []string{Draft, PreviewStable, Stable}
	return order[min(slices.Index(order, a), slices.Index(order, b))]
}

// Drift is the kind of a fact that says how another has moved. Only a record has it.
const Drift atom.Kind = "drift"

// Fact is an atom or a record, as a view needs it.
type Fact struct {
	ID    event.ItemID
	Kind  atom.Kind
	Title string
	Text  string
	// Document is its source's title, Area the part of the project that it is about, and Heading the nearest that tells anything.
	Document, Area, Heading string
	Entities                []string
	// Needs holds the entities that its own depend on.
	Needs    []string
	Severity string
	Worth    int
	Source   Source

	Recorded, Verified bool
	Main               bool // a decision record's own decision
	NonGoal            bool
	Missing            bool // a requirement that is not met yet
	InCode             bool
	// These say what part it plays. Feature says that its area is a feature's name, and Listed that it is an item of the README's list of them.
	Convention, Principle, Scenario, Feature, Listed bool
	// Gone is something that it names and the code no longer has.
	Gone string
	// Stale says that it is not in force only because its source has changed. It is never cited.
	Stale bool
	// New says that it is no older than the date that was asked about.
	New bool
	// Replaces holds the titles of what it supersedes, and After the items that it is linked to wait on.
	Replaces []string
	After    []event.ItemID
	// Task is the one that was adopted from it, and Done says that this is closed.
	Task event.ItemID
	Done bool
}

// Source is where a cited item stands. A record has no path.
type Source struct {
	Path    string `json:"path,omitempty"`
	Start   int    `json:"start,omitempty"`
	End     int    `json:"end,omitempty"`
	Outside bool   `json:"outside,omitempty"`
}

// Dispute is a contradiction.
type Dispute struct {
	ID, A, B    event.ItemID
	Explanation string
	// Kept is the side that a resolution kept, if it is new, and Rationale why. Neither is set while it is open.
	Kept      event.ItemID
	Rationale string
}

// Corpus is all that views are drawn from.
type Corpus struct {
	Facts    []Fact
	Disputes []Dispute // the most urgent first
	// Read says how far the sources have been read, as the best state that a section can have.
	Read string
	// Unread holds the documents that were added or changed since they were all read.
	Unread []string
	Since  time.Time
	Passed Passed
	// Invite says how to have an agent read what the rules could not. A thin view passes it on.
	Invite string
}

// Statement is a sentence or so, and the items that it rests on.
type Statement struct {
	Text  string         `json:"text"`
	Cites []event.ItemID `json:"cites"`
	// Label says what a statement is among those of other kinds.
	Label string `json:"label,omitempty"`
	Topic string `json:"topic,omitempty" jsonschema:"what it is about, where the section's title does not say; the text begins with it"`

	// A derived task has these.
	ID    event.ItemID   `json:"id,omitempty" jsonschema:"of a derived task: what task adopt takes"`
	After []event.ItemID `json:"after,omitempty" jsonschema:"the derived tasks that it waits on"`
	Task  event.ItemID   `json:"task,omitempty" jsonschema:"the real task, once it is adopted"`
}

// Section is a part of a view that is worked out, and worked out again, by itself.
type Section struct {
	Title      string      `json:"title"`
	Group      string      `json:"group,omitempty" jsonschema:"the heading that it stands under"`
	State      string      `json:"state" jsonschema:"draft, preview_stable or stable"`
	Statements []Statement `json:"statements"`
	LeftOut    int         `json:"omitted" jsonschema:"how many more statements there are than were worth the room"`
	// Digest changes when, and only when, what the section is made from does.
	Digest     string `json:"digest"`
	Recomputed bool   `json:"recomputed" jsonschema:"what it is made from has changed since this checkout last made the view"`
	Prose      bool   `json:"prose" jsonschema:"a model wrote it"`

	numbered bool
	// rest is the command that lists what it leaves out.
	rest string
	// written is how many of its statements, from the first, are prose.
	written int
	// topic is that of its last statement so far.
	topic string
	// verbatim says that it is a list or an index, which prose would only spoil.
	verbatim bool
}

// Figure is a count of coverage.
type Figure struct {
	Name  string `json:"name"`
	Value int    `json:"value"`
}

// View is a document.
type View struct {
	Name     Name      `json:"name"`
	Title    string    `json:"title"`
	State    string    `json:"state" jsonschema:"that of its weakest section"`
	Sections []Section `json:"sections"`
	Figures  []Figure  `json:"figures,omitempty"`
	// LeftOut says in words what the view as a whole leaves out.
	LeftOut    string                  `json:"left_out,omitempty"`
	Notes      []string                `json:"notes,omitempty" jsonschema:"what sorts of document and statement it leaves out, and why"`
	Invitation string                  `json:"invitation,omitempty" jsonschema:"of a thin view: how to have your agent read the documents"`
	Sources    map[event.ItemID]Source `json:"sources" jsonschema:"where each cited item stands"`

	// noFacts says that no fact of any kind is in force, and allRead that no ingestion would change that.
	noFacts, allRead bool
}

// builder makes one view.
type builder struct {
	Corpus
	View
	byID     map[event.ItemID]*Fact
	byKind   map[atom.Kind][]*Fact // each the most worth knowing first, stale ones included
	disputed map[event.ItemID]bool
}

// Build makes a view, with its statements quoted.
func Build(name Name, c Corpus) View {
	c.Facts = slices.Clone(c.Facts)
	addImportance(c.Facts)
	b := newBuilder(c)
	b.Name = name
	b.noFacts = !slices.ContainsFunc(c.Facts, func(f Fact) bool { return !f.Stale })
	b.allRead = c.Read == Stable && len(c.Unread) == 0
	map[Name]func(){PRD: b.prd, Features: b.features, Tasks: b.tasks, Summary: b.summary, Decisions: b.decisions, Changes: b.changes}[name]()
	b.State = c.Read
	if b.noFacts && len(b.Sections) == 0 {
		b.State = Draft
	}
	for _, s := range b.Sections {
		b.State = weaker(b.State, s.State)
	}
	b.addNotes()
	if b.isThin() || c.Passed.Foreign > 0 {
		b.Invitation = c.Invite
	}
	return b.View
}

func newBuilder(c Corpus) *builder {
	b := &builder{
		Corpus: c, View: View{Sections: []Section{}, Sources: map[event.ItemID]Source{}},
		byID: make(map[event.ItemID]*Fact, len(c.Facts)), byKind: map[atom.Kind][]*Fact{}, disputed: map[event.ItemID]bool{},
	}
	for i := range c.Facts {
		f := &c.Facts[i]
		b.byID[f.ID] = f
		b.byKind[f.Kind] = append(b.byKind[f.Kind], f)
	}
	for _, facts := range b.byKind {
		slices.SortFunc(facts, byWorth)
	}
	for _, d := range c.Disputes {
		if d.Kept == "" {
			b.disputed[d.A], b.disputed[d.B] = true, true
		}
	}
	return b
}

func byWorth(a, b *Fact) int { return cmp.Or(b.Worth-a.Worth, readingOrder(a, b)) }

// readingOrder puts records first, and atoms as their sources have them.
func readingOrder(a, b *Fact) int {
	return cmp.Or(cmp.Compare(a.Source.Path, b.Source.Path), a.Source.Start-b.Source.Start, cmp.Compare(a.ID, b.ID))
}
