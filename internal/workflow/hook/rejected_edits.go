package hook

import (
	"context"
	"fmt"
	"slices"

	"annals/internal/agent"
	"annals/internal/memory/brief"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store/index"
	"annals/internal/text"
	"annals/internal/workflow/rejection"
	"annals/internal/workspace"
)

// rejectedEdits tells an agent that is about to make a rejected change why it was rejected.
// If a person has confirmed the rejection, it stops the edit once.
func rejectedEdits() adviser {
	return adviser{
		name:   "rejected",
		events: []agent.EventKind{agent.EventPreTool},
		due: func(ctx context.Context, m *moment) bool {
			var paths []string
			for _, edit := range m.uncheckedEdits() {
				paths = append(paths, edit.Path)
			}
			return m.mayHaveItemsAbout(ctx, paths)
		},
		advise: withStore(warnOfRejected),
	}
}

// clearFiles holds the files that had no rejected path when the stores were as Stamp says.
type clearFiles struct {
	Paths []string    `json:"paths,omitempty"`
	Stamp index.Stamp `json:"stamp,omitempty"`
}

func (m *moment) clearFiles() *clearFiles { return sessionNote[clearFiles](m, "clear_files") }

// uncheckedEdits returns the planned edits whose files may have rejected paths.
func (m *moment) uncheckedEdits() []session.Planned {
	if len(m.outcome.Planned) == 0 {
		return nil
	}
	known := m.clearFiles()
	if !m.storesAreAsAt(known.Stamp) {
		*known = clearFiles{Stamp: m.storeStamp()}
	}
	return slices.DeleteFunc(slices.Clone(m.outcome.Planned), func(e session.Planned) bool { return slices.Contains(known.Paths, e.Path) })
}

func warnOfRejected(ctx context.Context, m *moment, ws *workspace.Workspace) (given []advice, err error) {
	for _, planned := range m.uncheckedEdits() {
		paths, err := rejection.ForEdit(ctx, ws, planned.Path)
		if err != nil {
			return given, err
		}
		if len(paths) == 0 {
			m.clearFiles().Paths = append(m.clearFiles().Paths, planned.Path)
			continue
		}
		if repeated := m.repeatedBy(planned, paths); len(repeated) > 0 {
			given = append(given, m.adviceAgainst(repeated))
		}
	}
	return given, nil
}

// repeatedBy returns those of a file's rejected paths that an edit would repeat, and that are news to the model.
func (m *moment) repeatedBy(planned session.Planned, paths []rejected.Path) []rejected.Path {
	before := workspace.ReadSmall(planned.File)
	after, fits := planned.Edit.Apply(before)
	if !fits {
		return nil
	}
	edit := rejected.NewEdit(before, after)
	return slices.DeleteFunc(paths, func(p rejected.Path) bool {
		// The session needs no reminder of what it gave up itself, unless someone has confirmed it since.
		remembered := p.Session == m.session && !p.IsConfirmed() && !*m.hasEverLostContext()
		return remembered || m.wasTold(string(p.ID)) || !edit.Repeats(p)
	})
}

// adviceAgainst quotes one of the paths that an edit repeats: a confirmed one if there is any.
func (m *moment) adviceAgainst(paths []rejected.Path) advice {
	quoted := paths[max(slices.IndexFunc(paths, rejected.Path.IsConfirmed), 0)]
	a := advice{kind: kindNote}
	a.text = fmt.Sprintf("%s much the same change to %s was tried before and rejected (%s). The recorded reason: %s\n",
		brief.NotePrefix, text.Line(quoted.Path, 200), quoted.ID, text.Line(quoted.Reason, 700))
	for _, p := range paths {
		a.facts = append(a.facts, string(p.ID))
	}
	if quoted.IsConfirmed() && m.CanDeny {
		a.kind = kindRefusal
		a.text += "The edit was stopped once, so that this is known. The same edit will pass if it is made again."
	}
	return a
}
