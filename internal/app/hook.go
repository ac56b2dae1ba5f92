package app

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/gate"
	"annals/internal/memory"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/project"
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
	Waiting   string           `json:"waiting,omitempty"`
	Told      memory.Told      `json:"told"`
	Watchlist memory.Watchlist `json:"vigil"`
	// Changed says that the session has changed a file in this turn.
	Changed    bool           `json:"changed,omitempty"`
	FailedTest *gate.LastTest `json:"failed_test,omitempty"`
	Retries    retries        `json:"retries,omitzero"`
	Forbidden  forbidden      `json:"forbidden,omitzero"`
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
	h.recorder = r
	r.LoadNotes(&h.notes)
	// Some agents hand a stop's reason back as a prompt.
	if r.Repeats(h.Event) || h.Kind == agent.EventPrompt && strings.HasPrefix(h.Text, agent.SentBack) {
		return agent.Reply{Deny: h.refusal()}, nil
	}
	r.Follow(h.Event)
	outcome, recordErr := h.record(ctx)
	tellErr := h.tell(ctx, outcome)
	if h.CanTell {
		reply.Context, h.notes.Waiting = strings.TrimSpace(h.notes.Waiting), ""
	}
	reply.Deny = cmp.Or(h.deny, h.refusal())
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
		err = errors.Join(r.Rest(ctx), r.LastWords(ctx, h.Subagent, h.Text))
		// Sealing fixes the steps' numbers, so it waits for the thoughts that belong between them.
		done, readErr := r.CatchUp(ctx, stopReading)
		if err = errors.Join(err, readErr); done || readErr != nil {
			err = errors.Join(err, r.Seal(ctx))
		}
	case agent.EventStart, agent.EventCompact:
	}
	return outcome, err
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
