package detect

import (
	"slices"
	"time"

	"annals/internal/provenance/session"
	"annals/internal/store/event"
)

// Sighting is the first time that a session met a complaint or tripped a rule.
type Sighting struct {
	// Subject is the same for every sighting of one complaint or rule, and ID for those that are one sighting in a session.
	Subject string    `json:"subject"`
	ID      string    `json:"id"`
	Step    int       `json:"step"`
	Time    time.Time `json:"time"`

	Complaint string    `json:"complaint,omitempty"`
	Commands  []Command `json:"commands,omitempty"`
	Fix       *Fix      `json:"fix,omitempty"`

	Finding *Finding `json:"finding,omitempty"`
}

// SubjectOf returns the Subject of a complaint's sightings.
func SubjectOf(complaint string) string { return event.Digest("complaint", complaint) }

// Success is the last time that a command worked in a session.
type Success struct {
	Command
	Step int       `json:"step"`
	Time time.Time `json:"time"`
}

// Reader takes in the steps of one session, in order. It can be stored as JSON, to go on later.
type Reader struct {
	// Sightings holds what has been found so far. A later step may add a Fix to one.
	Sightings []Sighting `json:"sightings,omitempty"`
	Successes []Success  `json:"successes,omitempty"`
	// Checks holds the checks of the whole project that were run, and whether each passed the last time.
	Checks map[string]bool `json:"checks,omitempty"`
	Edited []string        `json:"edited,omitempty"`
	// Linted says that it ran a linter, a type checker or a build, and so could have been seen to trip a rule.
	Linted bool `json:"linted,omitempty"`

	Unfixed []unfixed `json:"unfixed,omitempty"`
	// Unclaimed holds findings in files that the session has not edited. They were there before, unless it goes on to mend them.
	Unclaimed []Sighting `json:"unclaimed,omitempty"`
}

// unfixed is a recent failure whose fix may yet come.
type unfixed struct {
	Commands   []Command   `json:"commands"`
	Complaints []Complaint `json:"complaints"`
	Age        int         `json:"age"` // in command lines
	Edited     bool        `json:"edited,omitempty"`
	// Cure is a step since then that its complaint number Cured called for.
	Cure  *Fix `json:"cure,omitempty"`
	Cured int  `json:"cured,omitempty"`
}

// Bounds on what one session yields.
const (
	fixWindow    = 8 // command lines
	maxSightings = 100
	maxSuccesses = 200
	maxEdited    = 500
)

// Take reads the next step, and returns its run if it is one.
func (r *Reader) Take(step session.Step) *Run {
	if step.Kind == session.Edit && step.Path != "" {
		r.takeEdit(step)
	}
	run, ok := RunOf(step, nil)
	if !ok {
		return nil
	}
	for _, c := range run.Commands {
		r.Unfixed = slices.DeleteFunc(r.Unfixed, func(u unfixed) bool { return r.resolves(u, run, c, step.Number) })
		r.noteCures(run, c, step.Number)
		r.noteOutcome(run, c, step)
	}
	for i := range r.Unfixed {
		r.Unfixed[i].Age++
	}
	r.Unfixed = slices.DeleteFunc(r.Unfixed, func(u unfixed) bool { return u.Age >= fixWindow })
	if step.Dir != session.Elsewhere {
		r.noteComplaints(run, step)
		r.noteFindings(run, step)
	}
	return &run
}

func (r *Reader) takeEdit(step session.Step) {
	if step.Origin == session.ByAgent {
		for i := range r.Unfixed {
			r.Unfixed[i].Edited = true
		}
	}
	if slices.Contains(r.Edited, step.Path) || len(r.Edited) >= maxEdited {
		return
	}
	r.Edited = append(r.Edited, step.Path)
	waiting := r.Unclaimed
	r.Unclaimed = nil
	for _, s := range waiting {
		r.claim(s)
	}
}

func (r *Reader) noteFindings(run Run, step session.Step) {
	for _, f := range run.Findings() {
		r.claim(Sighting{Subject: event.Digest("rule", f.Rule, Language(f.File)), Step: step.Number, Time: step.Time, Finding: &f})
	}
}

// claim counts a finding as the session's if it has edited the file, and otherwise keeps it in case it does.
func (r *Reader) claim(s Sighting) {
	if known := r.find(s.Subject, ""); known != nil && !known.Finding.Unedited {
		return
	}
	i := slices.IndexFunc(r.Edited, func(path string) bool { return SameFile(path, s.Finding.File) })
	if i >= 0 {
		s.Finding = &Finding{Rule: s.Finding.Rule, File: r.Edited[i], Message: s.Finding.Message}
		r.addOwn(s)
		return
	}
	isWaiting := slices.ContainsFunc(r.Unclaimed, func(other Sighting) bool { return other.Subject == s.Subject && other.Finding.File == s.Finding.File })
	if !isWaiting && len(r.Unclaimed) < maxSightings {
		r.Unclaimed = append(r.Unclaimed, s)
	}
	if len(r.Edited) == 0 { // a transcript leaves out what commands and subagents edit
		s.Finding = &Finding{Rule: s.Finding.Rule, File: s.Finding.File, Message: s.Finding.Message, Unedited: true}
		r.add(s)
	}
}

// addOwn adds a finding that is the session's own, in place of one that may not be.
func (r *Reader) addOwn(s Sighting) {
	if known := r.find(s.Subject, ""); known != nil {
		*known = s
		return
	}
	r.add(s)
}

func (r *Reader) find(subject, id string) *Sighting {
	i := slices.IndexFunc(r.Sightings, func(s Sighting) bool { return s.Subject == subject && s.ID == id })
	if i < 0 {
		return nil
	}
	return &r.Sightings[i]
}

func (r *Reader) add(s Sighting) {
	if r.find(s.Subject, s.ID) == nil && len(r.Sightings) < maxSightings {
		r.Sightings = append(r.Sightings, s)
	}
}

// lineID tells apart the command lines that meet one complaint.
func lineID(commands []Command) string {
	var heads []string
	for _, c := range commands {
		heads = append(heads, c.Head()...)
	}
	return event.Digest(heads...)
}

func (r *Reader) noteComplaints(run Run, step session.Step) {
	if len(run.Complaints) == 0 {
		return
	}
	const mostCommands = 6
	commands := run.Commands[:min(len(run.Commands), mostCommands)]
	for _, c := range run.Complaints {
		r.add(Sighting{Subject: SubjectOf(c.Text), ID: lineID(commands), Step: step.Number, Time: step.Time, Complaint: c.Text, Commands: commands})
	}
	r.Unfixed = append(r.Unfixed, unfixed{Commands: commands, Complaints: run.Complaints})
}

// resolves reports whether c puts an end to a failure, and notes the fix if it shows one.
func (r *Reader) resolves(u unfixed, run Run, c Command, step int) bool {
	needsQuotes := u.Complaints[0].Text == unmatchedPattern
	if !needsQuotes && u.isRetriedBy(c) && run.gotPast(c, u.Complaints[u.Cured].Text) {
		if u.Cure != nil {
			r.fixed(u, u.Complaints[u.Cured], *u.Cure)
		}
		return true
	}
	for _, complaint := range u.Complaints {
		if !run.gotPast(c, complaint.Text) {
			continue
		}
		for _, failed := range u.Commands {
			fix, connected := pair{failed, c, complaint, run.Output, u.Edited}.variant()
			if connected {
				fix.Step = step
				r.fixed(u, complaint, fix)
				return true
			}
		}
	}
	return false
}

// isRetriedBy reports whether c is the failed command again. After a cure, it may be run on something else.
func (u unfixed) isRetriedBy(c Command) bool {
	failed := mainOf(u.Commands)
	if u.Cure != nil {
		return failed.task() == c.task() && slices.Equal(failed.Env, c.Env) && !weakens(failed, c)
	}
	return failed.String() == c.String() && slices.Equal(failed.Wrappers, c.Wrappers) && !failed.ReadOnly
}

func (r *Reader) noteCures(run Run, c Command, step int) {
	for i := range r.Unfixed {
		u := &r.Unfixed[i]
		failed := mainOf(u.Commands)
		if run.Failed || failed.task() == c.task() {
			continue
		}
		for n, complaint := range u.Complaints {
			// After an edit, only the error's own request shows that the step was what helped.
			if cures(complaint, c) && (!u.Edited || isAskedFor(complaint, c)) {
				u.Cure, u.Cured = &Fix{Failed: failed, Worked: c, Step: step, OneMachine: changesMachine(c)}, n
				break
			}
		}
	}
}

func (r *Reader) fixed(u unfixed, complaint Complaint, fix Fix) {
	s := r.find(SubjectOf(complaint.Text), lineID(u.Commands))
	if s != nil && s.Fix == nil {
		s.Fix = &fix
	}
}

func (r *Reader) noteOutcome(run Run, c Command, step session.Step) {
	if purpose := purposeOf(c); purpose == Lints || purpose == Builds || checksFormat(c) {
		r.Linted = true
	}
	passed := run.passed(c)
	isBlamed := !run.isClean() && len(run.Commands) == 1
	if Check(c) != "" && (passed || isBlamed || len(run.Report.Failures) > 0) {
		if r.Checks == nil {
			r.Checks = map[string]bool{}
		}
		r.Checks[c.String()] = passed
	}
	if c.Dir == session.Elsewhere || !run.gotPast(c, "") || len(run.Complaints) > 0 {
		return
	}
	if c.ReadOnly { // what it read has no bearing on whether it runs
		c.Words = slices.Concat(c.Head(), c.flags())
	}
	form := c.String()
	r.Successes = slices.DeleteFunc(r.Successes, func(s Success) bool {
		return s.Words[0] == c.Words[0] && slices.Equal(s.Wrappers, c.Wrappers) && s.String() == form
	})
	r.Successes = append(r.Successes[max(len(r.Successes)+1-maxSuccesses, 0):], Success{c, step.Number, step.Time})
}
