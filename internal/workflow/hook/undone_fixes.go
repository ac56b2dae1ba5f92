package hook

import (
	"context"
	"errors"
	"slices"

	"annals/internal/agent"
	"annals/internal/provenance/fixes"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/workflow/fixguard"
	"annals/internal/workflow/told"
	"annals/internal/workspace"
)

// undoneFixes tells an agent, once, that its change undoes an old fix. It hears an
// edit tool before the edit is made, and a shell command once its changes are known.
func undoneFixes() adviser {
	var check fixCheck
	return adviser{
		name:   told.AboutUndoneFix,
		events: []agent.EventKind{agent.EventPreTool, agent.EventPostTool},
		due:    check.isDue,
		advise: withStore(check.advise),
	}
}

// fixCheck is what the cheap test has found out.
type fixCheck struct {
	changes  []fixes.Change
	suspects []fixguard.Suspect
	// recorded holds the changed files that may have failures recorded, whose fixes the index does not know yet.
	recorded []string
	err      error
}

// fixNotes is what a session's hooks remember for the check.
type fixNotes struct {
	// Announces says that this agent's edits are heard before they are made, and need no second look.
	Announces bool `json:"announces,omitempty"`
	// Indexed holds the files whose records were taken in when the stores were as Stamp says.
	Indexed []string    `json:"indexed,omitempty"`
	Stamp   index.Stamp `json:"stamp,omitempty"`
}

func (m *moment) fixNotes() *fixNotes { return sessionNote[fixNotes](m, "fixes") }

func (c *fixCheck) isDue(ctx context.Context, m *moment) bool {
	c.changes = m.changesToCode(ctx)
	if len(c.changes) == 0 {
		return false
	}
	c.findSuspects(m)
	notes := m.fixNotes()
	if !m.storesAreAsAt(notes.Stamp) {
		notes.Stamp, notes.Indexed = m.storeStamp(), nil
	}
	for _, change := range c.changes {
		if !slices.Contains(notes.Indexed, change.Path) {
			c.recorded = append(c.recorded, change.Path)
		}
	}
	if !m.mayHaveItemsAbout(ctx, c.recorded) {
		c.recorded = nil
	}
	return len(c.suspects)+len(c.recorded) > 0 || c.err != nil
}

func (c *fixCheck) findSuspects(m *moment) {
	c.suspects, c.err = fixguard.Suspects(m.project, c.changes)
	c.suspects = slices.DeleteFunc(c.suspects, func(s fixguard.Suspect) bool {
		// An agent may well take its own fix out again, to see the test fail.
		remembered := s.Session == string(m.session) && !*m.hasEverLostContext()
		return remembered || m.wasTold(undoneFact(s.Citation()))
	})
}

func undoneFact(citation string) string { return "undone " + citation }

// changesToCode returns what the call is about to do to guarded files, or has done to them unannounced.
func (m *moment) changesToCode(ctx context.Context) (changes []fixes.Change) {
	const maxFiles = 50
	for _, planned := range m.outcome.Planned {
		m.fixNotes().Announces = true
		if !fixes.IsGuarded(planned.Path) {
			continue
		}
		before := workspace.ReadSmall(planned.File)
		if after, fits := planned.Edit.Apply(before); fits {
			changes = append(changes, fixes.Change{Path: planned.Path, Before: before, After: after})
		}
	}
	steps := slices.DeleteFunc(slices.Clone(m.outcome.Changes), func(step session.Step) bool { return !fixes.IsGuarded(step.Path) })
	if len(steps) == 0 || m.wasAnnounced() {
		return changes
	}
	// Git may have put an old version back. That counts, unless HEAD has moved, as in a pull or a switch of branch.
	byGit := func(step session.Step) bool { return step.Kind == session.Outside }
	if m.Call.Kind == agent.CallEdit || fixes.Open(m.project).IsBehind(ctx) {
		steps = slices.DeleteFunc(steps, byGit)
	}
	m.recorder.Versions(ctx, steps[:min(len(steps), maxFiles)], func(step session.Step, before, after string) {
		changes = append(changes, fixes.Change{Path: step.Path, Before: before, After: after})
	})
	return changes
}

func (m *moment) wasAnnounced() bool { return m.Call.Kind == agent.CallEdit && m.fixNotes().Announces }

func (c *fixCheck) advise(ctx context.Context, m *moment, ws *workspace.Workspace) (given []advice, err error) {
	if len(c.recorded) > 0 {
		err = fixguard.UpdateRecords(ctx, ws, c.recorded)
		m.fixNotes().Indexed = append(m.fixNotes().Indexed, c.recorded...)
		c.findSuspects(m)
	}
	const most = 3
	suspects := fixguard.WithoutMoved(ctx, m.project, c.suspects, m.recorder.Touched())
	undone, describeErr := fixguard.Describe(ctx, ws, suspects[:min(len(suspects), most)])
	for _, u := range undone {
		a := advice{kind: kindNote, text: "Annals: the change at " + u.String() + "\n", facts: []string{undoneFact(u.Citation)}}
		if u.Source == fixguard.FromRecord {
			a.items = []event.ItemID{event.ItemID(u.Citation)}
		}
		given = append(given, a)
	}
	return given, errors.Join(c.err, err, describeErr)
}
