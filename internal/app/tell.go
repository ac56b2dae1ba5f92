package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/memory"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store/index"
	"annals/internal/text"
)

// agenda is what an event calls for from the stores.
type agenda struct {
	brief, attach, reworked, patterns bool

	run     *session.Run
	paths   []string // met for the first time
	planned []session.Planned

	stamp           index.Stamp
	filterIsCurrent bool
}

// plan works out, without opening a store, what an event calls for. It reports false if that is nothing, as it mostly is.
func (h *hook) plan(ctx context.Context, outcome session.Outcome) (a agenda, due bool) {
	n, main := &h.notes, h.Subagent == ""
	if main && (h.Kind == agent.EventCompact || h.Kind == agent.EventStart && h.Forgot) {
		n.Owed, n.Forgot, n.Told, n.Retries.Told, n.Waiting = true, true, memory.Told{}, nil, ""
	}
	n.Retries.count(outcome)
	a = agenda{
		brief:    main && (h.Kind == agent.EventStart && !n.Briefed || n.Owed && h.CanTell),
		attach:   h.Kind == agent.EventPrompt || outcome.Run != nil, // a task may have been started before a prompt, or by a command
		reworked: h.Kind == agent.EventStop && n.Retries.Reworked,
		run:      outcome.Run, paths: n.Told.Unasked(outcome.Paths),
	}
	if due = a.brief || a.attach || a.reworked; !due && len(a.paths)+len(outcome.Planned) == 0 && !h.beforeCommand() {
		return a, false
	}
	a.stamp = index.StampOf(h.project)
	a.patterns, a.planned = h.beforeCommand() && !n.Forbidden.current(a.stamp), n.Retries.unchecked(a.stamp, outcome.Planned)
	asked := slices.Clone(a.paths)
	for _, e := range a.planned {
		asked = append(asked, e.Path)
	}
	silent, current := index.Silent(h.project, a.stamp, memory.WithFormerNames(ctx, h.project, asked))
	if a.filterIsCurrent = current; due || a.patterns || !silent && len(asked) > 0 {
		return a, true
	}
	n.Told.Files = append(n.Told.Files, a.paths...)
	return a, false
}

// tell adds what the event calls for to what is waiting to be told.
func (h *hook) tell(ctx context.Context, outcome session.Outcome) error {
	a, due := h.plan(ctx, outcome)
	if !due {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, memoryPatience)
	defer cancel()
	c := h.call()
	if a.run != nil && a.run.Root != c.Dir {
		c.Dir, c.project = a.run.Root, nil
	}
	s, err := c.Store(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	m, n := memory.New(s), &h.notes
	var failures []error
	when := func(due bool, do func() error) {
		if due {
			failures = append(failures, do())
		}
	}
	when(a.patterns, func() error { return n.Forbidden.load(ctx, m, a.stamp) })
	when(a.run != nil, func() error { return h.tellRun(ctx, c, *a.run) })
	when(a.attach, func() error { return c.gate().Attach(ctx, c.Actor.Session, c.Actor.Name) })
	when(a.brief, func() error { return h.tellBrief(ctx, c) })
	when(len(a.planned) > 0, func() error { return h.tellRetries(ctx, c, a.planned) })
	when(len(a.paths) > 0, func() error {
		about, err := m.AboutFiles(ctx, &n.Told, a.paths)
		h.say(about)
		return err
	})
	when(h.Kind == agent.EventStart, func() error { return rejected.Keeper{Store: s}.NoteReverts(ctx, hurriedRevertDepth) })
	when(a.reworked, func() error { return h.noticeReworked(ctx, c) })
	when(!a.filterIsCurrent && c.project == h.project, func() error { return s.Index.WriteFilter(ctx, a.stamp) })
	return errors.Join(failures...)
}

func (h *hook) tellRun(ctx context.Context, c *Call, run session.Run) error {
	if !strings.HasPrefix(run.Command, "annals ") { // its answer quotes failures that it has counted itself
		h.noteTests(c, run)
		return h.tellFailures(ctx, memory.New(c.store), run)
	}
	if strings.HasPrefix(run.Command, "annals finish") && !run.Failed {
		h.notes.FailedTest = nil
	}
	return nil
}

// say adds a note to what is waiting, as far as whole lines of it fit.
func (h *hook) say(note string) {
	if room := maxContext - len(h.notes.Waiting); len(note) > room {
		note = text.Cut(note, room)
		note = note[:strings.LastIndexByte(note, '\n')+1]
	}
	h.notes.Waiting += note
}

func (h *hook) tellBrief(ctx context.Context, c *Call) error {
	const bytesPerToken = 4 // at most, by text.Tokens
	b, err := c.brief(ctx, "", memory.Focus{}, min(c.Config.Brief.Budget, (maxContext-len(h.notes.Waiting))/bytesPerToken))
	if errors.Is(err, index.ErrBehind) {
		b.Text = "Annals has not indexed this repository's ledger yet. `annals brief` does, and gives what is most worth knowing here.\n"
	} else if err != nil {
		h.notes.Owed = true
		return err
	}
	h.notes.Briefed, h.notes.Owed = true, false
	h.say(b.Text)
	return err
}

func (h *hook) tellFailures(ctx context.Context, m memory.Memory, ran session.Run) error {
	run := memory.Run{Command: ran.Command, Content: ran.Content, Failed: ran.Failed, Unproven: ran.Unproven, Report: ran.Report}
	observed, err := m.Observe(ctx, run)
	if err != nil {
		return err
	}
	id := string(h.recorder.ID())
	h.say(memory.AboutFailures(&h.notes.Told, observed, id, h.Call.Result.Output))
	return m.Keep(ctx, &h.notes.Watchlist, run, observed, memory.RunOrigin{
		Session: id, Moment: ran.Moment, Touched: h.recorder.Touched(), Tests: ran.Tests,
		EditsSince: func(moment int64) ([]memory.FileEdit, error) {
			changes, err := h.recorder.ChangesSince(ctx, moment)
			edits := make([]memory.FileEdit, len(changes))
			for i, c := range changes {
				edits[i] = memory.FileEdit(c)
			}
			return edits, err
		},
	})
}
