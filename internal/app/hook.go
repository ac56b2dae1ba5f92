package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/gate"
	"annals/internal/memory"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/project"
	"annals/internal/text"
)

const (
	// maxContext is the most that a hook tells at once, in bytes: under every agent's own limit.
	maxContext = 7900
	// memoryPatience is how long a hook waits for the memory. Steps are recorded first, and do not depend on it.
	memoryPatience = 1500 * time.Millisecond
	// stopReading is how much of a transcript a stop reads. The rest waits for the next stop or the first reader.
	stopReading = 4 << 20
)

// notes is what the hooks of one session remember.
type notes struct {
	Briefed bool `json:"briefed,omitempty"`
	// Owed says that the model has lost its context, and is to be briefed at the first chance.
	Owed bool `json:"owed,omitempty"`
	// Waiting is what was to be told at an event whose answer the model never sees.
	Waiting string       `json:"waiting,omitempty"`
	Told    memory.Told  `json:"told"`
	Vigil   memory.Vigil `json:"vigil"`
	// Changed says that the session has changed a file in this turn.
	Changed    bool           `json:"changed,omitempty"`
	FailedTest *gate.LastTest `json:"failed_test,omitempty"`
	Retries    retries        `json:"retries,omitzero"`
	// Forgot says that the model has lost its context at some point.
	Forgot bool `json:"forgot,omitempty"`
}

// hook is the handling of one event.
type hook struct {
	agent.Event
	project  *project.Project
	recorder *session.Recorder
	notes    notes
	// turnChanged says that this is the stop of a turn in which the session changed files.
	turnChanged bool
	// deny is the reason to refuse the call that is about to be made.
	deny string
}

// Hook records an agent's event in a checkout, and returns what the agent should
// be told. The reply is sound even with an error, which says what was left undone.
// If it needs longer than ctx gives, it first calls extend with how much.
func Hook(ctx context.Context, p *project.Project, e agent.Event, extend func(time.Duration)) (agent.Reply, error) {
	h := &hook{Event: e, project: p}
	reply, err := h.handle(ctx)
	if !h.turnChanged {
		return reply, err
	}
	const slack = 15 * time.Second // for the doctrines, in a very large repository
	extend(gate.QuickLimit + slack)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), gate.QuickLimit+slack)
	defer cancel()
	err = errors.Join(err, h.forecast(ctx, &reply))
	return reply, err
}

// handle does all that needs the session's lock.
func (h *hook) handle(ctx context.Context) (reply agent.Reply, err error) {
	r, err := session.Open(h.project).Record(ctx, h.Agent, h.Session)
	if err != nil {
		return reply, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	// Some agents hand a stop's reason back as a prompt.
	if r.Repeats(h.Event) || h.Kind == agent.EventPrompt && strings.HasPrefix(h.Text, agent.SentBack) {
		return reply, nil
	}
	h.recorder = r
	r.LoadNotes(&h.notes)
	r.Follow(h.Event)
	outcome, recordErr := h.record(ctx)
	tellErr := h.tell(ctx, outcome)
	if h.CanTell {
		reply.Context, h.notes.Waiting = strings.TrimSpace(h.notes.Waiting), ""
	}
	reply.Deny = h.deny
	h.notes.Changed = h.notes.Changed || len(outcome.Changed) > 0
	if h.Subagent == "" && (h.Kind == agent.EventStop || h.Kind == agent.EventPrompt) {
		h.turnChanged, h.notes.Changed = h.Kind == agent.EventStop && h.notes.Changed, false
	}
	return reply, errors.Join(recordErr, tellErr, r.SaveNotes(h.notes))
}

// call returns a call made in the session's name.
func (h *hook) call() *Call {
	actor := event.Actor{Kind: event.Agent, Name: string(h.Agent), Session: string(h.recorder.ID())}
	return &Call{Caller: Caller{Dir: h.project.Root, Actor: actor}, project: h.project, hurried: true}
}

func (h *hook) record(ctx context.Context) (outcome session.Outcome, err error) {
	r := h.recorder
	switch h.Kind {
	case agent.EventPrompt:
		if h.Subagent == "" {
			err = errors.Join(r.Rest(ctx), r.Words(ctx, session.Prompt, "", h.Text))
		}
	case agent.EventThink:
		err = r.Words(ctx, session.Think, h.Subagent, h.Text)
	case agent.EventSay:
		err = r.Words(ctx, session.Say, h.Subagent, h.Text)
	case agent.EventPreTool:
		return r.Before(ctx, h.Event)
	case agent.EventPostTool:
		return r.After(ctx, h.Event)
	case agent.EventStop, agent.EventEnd:
		err = errors.Join(r.Rest(ctx), r.Words(ctx, session.Say, h.Subagent, h.Text))
		// Sealing fixes the steps' numbers, so it waits for the thoughts that belong between them.
		done, readErr := r.CatchUp(ctx, stopReading)
		if err = errors.Join(err, readErr); done || readErr != nil {
			err = errors.Join(err, r.Seal(ctx))
		}
	case agent.EventStart, agent.EventCompact:
	}
	return outcome, err
}

// tell adds what the event calls for to what is waiting to be told. Most events call for nothing, and open no store.
func (h *hook) tell(ctx context.Context, outcome session.Outcome) error {
	n, main := &h.notes, h.Subagent == ""
	if main && (h.Kind == agent.EventCompact || h.Kind == agent.EventStart && h.Forgot) {
		n.Owed, n.Forgot, n.Told, n.Retries.Told, n.Waiting = true, true, memory.Told{}, nil, ""
	}
	brief := main && (h.Kind == agent.EventStart && !n.Briefed || n.Owed && h.CanTell)
	paths := n.Told.Unasked(outcome.Paths)
	// A task may have been started before a prompt, or by a command.
	attach := h.Kind == agent.EventPrompt || outcome.Run != nil
	n.Retries.count(outcome)
	reworked := h.Kind == agent.EventStop && n.Retries.Reworked
	due := brief || attach || reworked
	if !due && len(paths)+len(outcome.Planned) == 0 {
		return nil
	}
	stamp := index.StampOf(h.project)
	planned, asked := n.Retries.unchecked(stamp, outcome.Planned), slices.Clone(paths)
	for _, e := range planned {
		asked = append(asked, e.Path)
	}
	silent, current := index.Silent(h.project, stamp, asked)
	if !due && (silent || len(asked) == 0) {
		n.Told.Files = append(n.Told.Files, paths...)
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, memoryPatience)
	defer cancel()
	c := h.call()
	if run := outcome.Run; run != nil && run.Root != c.Dir {
		c.Dir, c.project = run.Root, nil
	}
	s, err := c.Store(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	m := memory.New(s)
	var failures []error
	switch run := outcome.Run; {
	case run == nil:
	case !strings.HasPrefix(run.Command, "annals "): // its answer quotes failures that it has counted itself
		h.noteTests(c, *run)
		failures = append(failures, h.tellFailures(ctx, m, *run))
	case strings.HasPrefix(run.Command, "annals finish") && !run.Failed:
		h.notes.FailedTest = nil
	}
	if attach {
		failures = append(failures, c.gate().Attach(ctx, c.Actor.Session, c.Actor.Name))
	}
	if brief {
		failures = append(failures, h.tellBrief(ctx, c))
	}
	if h.Kind == agent.EventStart {
		failures = append(failures, rejected.Keeper{Store: s}.NoteReverts(ctx, hurriedRevertDepth))
	}
	if reworked {
		n.Retries.Reworked, failures = false, append(failures, h.noticeReworked(ctx, c))
	}
	failures = append(failures, h.tellRetries(ctx, c, planned))
	about, err := m.AboutFiles(ctx, &n.Told, paths)
	h.say(about)
	if !current && c.project == h.project {
		failures = append(failures, s.Index.LeaveGist(ctx, stamp))
	}
	return errors.Join(append(failures, err)...)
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
	return m.Keep(ctx, &h.notes.Vigil, run, observed, memory.Witness{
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

// HookProject returns the checkout that a hook is about: the first of dirs that
// lies in one with a memory. It is nil if none does, and then a hook has nothing to do.
func HookProject(ctx context.Context, dirs ...string) *project.Project {
	for _, dir := range dirs {
		if p, err := project.Find(ctx, dir); dir != "" && err == nil {
			return p
		}
	}
	return nil
}
