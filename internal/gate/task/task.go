// Package task is an intent: what is to be done, and what would prove it. It
// has no status to set. What happened to it is all that its status is made of.
package task

import (
	"slices"
	"strings"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Type is the type of a task's item.
const Type = "task"

// The statuses. The fold can tell only Ready, Done and Cancelled; the others
// depend on other items or on the checkout, and are worked out when it is read.
const (
	Blocked   = "blocked"
	Ready     = "ready"
	Active    = "active"
	Verified  = "verified"
	Done      = "done"
	Cancelled = "cancelled"
)

// The fields that the gate reads, each a list with one entry a line. A task's paths are its scope.
const (
	FieldVerify     = "verify"
	FieldEvidence   = "evidence"
	FieldOutOfScope = "out_of_scope"
	FieldAcceptance = "acceptance"
)

// The types of link that the gate reads.
const (
	LinkAfter = "after" // from a task to one that it waits on
	LinkTask  = "task"  // from a record to the task that it arose in
	// LinkContinuedBy leads from an unfinished task to the accepted one that went on with its work, and ends its note.
	LinkContinuedBy = "continued_by"
	// An adopted task has these, to the item that called for it and to each requirement that it is to meet.
	LinkDerivedFrom = "derived_from"
	LinkMeets       = "meets"
)

// evidenceMark ends a criterion that names what proves it, as in "exports are quick [evidence: bench]".
const evidenceMark = "[evidence:"

// Terms is what a task asks for.
type Terms struct {
	Scope      []string `json:"scope"`
	OutOfScope []string `json:"out_of_scope"`
	Verify     []string `json:"verify"`
	Required   []string `json:"required_evidence"`
	Acceptance []string `json:"acceptance"`
}

// TermsOf returns a task's terms as they stand. Evidence that a criterion names is required.
func TermsOf(it item.Item) Terms {
	t := Terms{
		Scope: it.Paths, OutOfScope: lines(it.Fields[FieldOutOfScope]), Verify: lines(it.Fields[FieldVerify]),
		Required: lines(it.Fields[FieldEvidence]), Acceptance: lines(it.Fields[FieldAcceptance]),
	}
	for _, criterion := range t.Acceptance {
		if token := evidenceFor(criterion); token != "" && !slices.Contains(t.Required, token) {
			t.Required = append(t.Required, token)
		}
	}
	return t
}

// evidenceFor returns the token of the evidence that a criterion names, or "".
func evidenceFor(criterion string) string {
	_, named, _ := strings.Cut(criterion, evidenceMark)
	token, _, closed := strings.Cut(named, "]")
	if !closed {
		return ""
	}
	return strings.TrimSpace(token)
}

func lines(s string) []string {
	all := []string{}
	for line := range strings.Lines(s) {
		line = strings.TrimSpace(line)
		if line != "" {
			all = append(all, line)
		}
	}
	return all
}

// Facts is what has happened to a task.
type Facts struct {
	StartedAt   time.Time  `json:"started_at,omitzero"`
	VerifiedAt  time.Time  `json:"verified_at,omitzero" jsonschema:"when its last required evidence was recorded, or else when it was accepted"`
	CompletedAt time.Time  `json:"completed_at,omitzero"`
	Attempts    []Attempt  `json:"attempts"`
	Evidence    []Evidence `json:"evidence"`
	Waivers     []Waiver   `json:"waivers"`
	// Handover is the last finish that did not complete it.
	Handover *Handover `json:"handover,omitempty" jsonschema:"the note of the last finish, while the task is not done"`

	// First is its first start, whose terms it is judged by.
	First *Started `json:"-"`
	// AgentScope says that an agent gave it its first scope, which an agent may then widen.
	// PersonScope is the last that a person has given it since, and that binds.
	AgentScope  bool     `json:"-"`
	PersonScope []string `json:"-"`
	// ClosedAt is when it was done or cancelled, and GivenUp why work on it was last given up, if it was.
	ClosedAt  time.Time `json:"-"`
	GivenUp   string    `json:"-"`
	GivenUpAt time.Time `json:"-"`
}

// Attempt is one session's work on a task.
type Attempt struct {
	Number  int    `json:"number" jsonschema:"for display only"`
	Session string `json:"session"`
	Agent   string `json:"agent"`

	At time.Time `json:"-"`
}

// Evidence is the latest proof recorded for a token.
type Evidence struct {
	Evidenced
	At    time.Time `json:"at"`
	Stale bool      `json:"stale" jsonschema:"what it covered has changed"`
}

// Waiver excuses a doctrine, if a person gave it.
type Waiver struct {
	Waived
	By event.Actor `json:"by"`
}

// Counts reports whether the waiver excuses anything. One from an agent's shell would be an override flag.
func (w Waiver) Counts() bool { return w.By.Kind == event.Person }

// Handover is what an unfinished attempt left for the next.
type Handover struct {
	Outcome string `json:"outcome"`
	Note    string `json:"note"`

	At time.Time `json:"-"`
}

// FactsOf returns an item's facts, or nil if it is no task.
func FactsOf(it item.Item) *Facts {
	facts, _ := it.Detail.(*Facts)
	return facts
}

// After returns the tasks that it waits on.
func After(it item.Item) (ids []event.ItemID) {
	for _, link := range it.Links {
		if link.Type == LinkAfter {
			ids = append(ids, link.To)
		}
	}
	return ids
}

// HandedOver is the key of the open tasks that have a note for whoever comes next.
func HandedOver() item.Key { return item.Key{Kind: "handed over"} }

// Adopted is the key of the tasks that stand for derived ones.
func Adopted() item.Key { return item.Key{Kind: "adopted"} }

// Contested is the key of the tasks on which an attempt may have been abandoned: they were given up, or done after several.
func Contested() item.Key { return item.Key{Kind: "contested"} }

// Part folds and lists tasks.
func Part() item.Part {
	return item.Part{
		Ops: []item.Op{
			item.OpOf[Added](OpAdded, item.Creates),
			item.OpOf[Started](OpStarted, item.Changes),
			item.OpOf[Reason](OpPaused, item.Changes),
			item.OpOf[Attempted](OpAttempted, item.Changes),
			item.OpOf[Evidenced](OpEvidenced, item.Changes),
			item.OpOf[Waived](OpWaived, item.Changes),
			item.OpOf[Reason](OpCancelled, item.Changes),
			item.OpOf[Judged](OpStopped, item.Changes),
			item.OpOf[Judged](OpRefused, item.Changes),
			item.OpOf[Judged](OpFinished, item.Changes),
		},
		Fold: fold,
		List: list,
	}
}

func fold(it *item.Item, steps []item.Step) {
	f := &Facts{Attempts: []Attempt{}, Evidence: []Evidence{}, Waivers: []Waiver{}}
	it.Status, it.Detail = Ready, f
	for _, step := range steps {
		switch body := step.Body.(type) {
		case *Added:
			f.setScope(body.Paths, step.Actor)
		case *item.Amendment:
			f.setScope(body.Paths, step.Actor)
		case *item.Link:
			if body.Type == LinkContinuedBy {
				f.Handover = nil
			}
		case *Started:
			if f.First == nil {
				f.First, f.StartedAt = body, body.When(step.Time)
			}
		case *Attempted:
			f.Attempts = append(f.Attempts, Attempt{len(f.Attempts) + 1, body.Session, body.Agent, step.Time})
		case *Evidenced:
			f.Evidence = slices.DeleteFunc(f.Evidence, func(e Evidence) bool { return e.Token == body.Token })
			f.Evidence = append(f.Evidence, Evidence{Evidenced: *body, At: step.Time})
			if required := TermsOf(*it).Required; len(required) > 0 && len(f.Missing(required)) == 0 {
				f.VerifiedAt = step.Time
			}
		case *Waived:
			f.Waivers = append(f.Waivers, Waiver{*body, step.Actor})
		case *Reason:
			if step.Op == OpCancelled && it.Status != Done {
				it.Status, f.ClosedAt = Cancelled, step.Time
				f.GivenUp, f.GivenUpAt = "the task was cancelled: "+body.Why, step.Time
			}
		case *Judged:
			if step.Op == OpFinished {
				f.finished(it, body, body.When(step.Time))
			}
		}
	}
}

// setScope notes who gave the task a scope.
func (f *Facts) setScope(paths []string, by event.Actor) {
	switch {
	case len(paths) == 0:
	case by.Kind == event.Person:
		f.PersonScope = paths
	case f.PersonScope == nil:
		f.AgentScope = true
	}
}

// BindingScope returns the scope that a started task is held to, given the one at its first start and the one that it has now.
func (f *Facts) BindingScope(first, now []string) []string {
	switch {
	case !f.AgentScope || len(first) == 0:
		return first
	case f.PersonScope != nil:
		return f.PersonScope
	}
	return now
}

func (f *Facts) finished(it *item.Item, j *Judged, at time.Time) {
	switch {
	case it.Status == Done:
	case j.Outcome == Completed:
		it.Status = Done
		f.CompletedAt, f.ClosedAt = at, at
		f.Handover = nil
		if f.VerifiedAt.IsZero() {
			f.VerifiedAt = at
		}
	case j.Note != "":
		f.Handover = &Handover{j.Outcome, j.Note, at}
		if j.Outcome == Failed || j.Outcome == NoMatch {
			f.GivenUp, f.GivenUpAt = "the attempt ended as "+j.Outcome+": "+j.Note, at
		}
	}
}

// Covers reports whether a criterion names evidence that is there, and is not marked stale.
func (f *Facts) Covers(criterion string) bool {
	token := evidenceFor(criterion)
	return slices.ContainsFunc(f.Evidence, func(e Evidence) bool { return e.Token == token && !e.Stale })
}

// Missing returns those of tokens that have no evidence.
func (f *Facts) Missing(tokens []string) []string {
	return slices.DeleteFunc(slices.Clone(tokens), func(token string) bool {
		return slices.ContainsFunc(f.Evidence, func(e Evidence) bool { return e.Token == token })
	})
}

func list(it item.Item) item.Listing {
	const titleWeight = 3
	l := item.Listing{Terms: map[string]int{}}
	text.Count(l.Terms, it.Title, titleWeight)
	for _, value := range it.Fields {
		text.Count(l.Terms, value, 1)
	}
	if slices.ContainsFunc(it.Links, func(link item.Link) bool { return link.Type == LinkDerivedFrom }) {
		l.Keys = append(l.Keys, Adopted())
	}
	facts := FactsOf(it)
	for _, a := range facts.Attempts {
		l.Keys = append(l.Keys, AssignmentOf(it, a).key())
	}
	givenUp := len(facts.Attempts) > 0 && facts.GivenUp != ""
	doneAfterSeveral := len(facts.Attempts) > 1 && it.Status == Done
	if givenUp || doneAfterSeveral {
		l.Keys = append(l.Keys, Contested())
	}
	if handover := facts.Handover; handover != nil && it.Status == Ready {
		l.Keys = append(l.Keys, HandedOver())
		text.Count(l.Terms, handover.Note, 1)
	}
	return l
}
