// Package hook handles an agent's event: it records the step, asks each adviser
// whether it has anything to say, and delivers their advice within one budget.
package hook

import (
	"context"
	"errors"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/provenance/session"
	"annals/internal/store/project"
)

// stopReading is how much of a transcript a stop reads. The rest waits for the next stop or the first reader.
const stopReading = 4 << 20

// Handle records an agent's event in a checkout, and returns what the agent should
// be told. The reply is sound even with an error, which says what was left undone.
// If it needs longer than ctx gives, it first calls extend with how much.
func Handle(ctx context.Context, p *project.Project, e agent.Event, extend func(time.Duration)) (agent.Reply, error) {
	return handle(ctx, advisers(), p, e, extend)
}

func handle(ctx context.Context, all []adviser, p *project.Project, e agent.Event, extend func(time.Duration)) (agent.Reply, error) {
	m := &moment{Event: e, project: p}
	var slow []adviser
	err := m.withSession(ctx, func() error {
		// Some agents hand a stop's reason back as a prompt.
		isEcho := e.Kind == agent.EventPrompt && strings.HasPrefix(e.Text, agent.SentBack)
		m.repeated = m.recorder.Repeats(e) || isEcho
		var recordErr error
		if !m.repeated {
			m.recorder.Follow(e)
			m.outcome, recordErr = m.record(ctx)
			m.followContext()
			m.followTurn()
		}
		var quick []adviser
		quick, slow = m.dueAdvisers(ctx, all)
		adviseErr := m.consult(ctx, quick, patience)
		return errors.Join(recordErr, adviseErr, m.deliver())
	})
	if len(slow) == 0 {
		return m.reply, err
	}

	extend(slowPatience)
	ctx = context.WithoutCancel(ctx)
	err = errors.Join(err, m.consult(ctx, slow, slowPatience))
	if len(m.advice) > 0 {
		err = errors.Join(err, m.withSession(ctx, m.deliver))
	}
	return m.reply, err
}

// withSession calls do with the session locked and its notes loaded, and then saves them.
func (m *moment) withSession(ctx context.Context, do func() error) error {
	r, err := session.Open(m.project).Record(ctx, m.Agent, m.Session)
	if err != nil {
		return err
	}
	m.recorder, m.session, m.notes = r, r.ID(), notes{}
	r.LoadNotes(&m.notes)
	err = do()
	err = errors.Join(err, r.SaveNotes(m.notes.withoutEmpty()), r.Close())
	m.recorder = nil
	return err
}

// record adds the event to the session's steps.
func (m *moment) record(ctx context.Context) (outcome session.Outcome, err error) {
	r := m.recorder
	switch m.Kind {
	case agent.EventPrompt:
		if m.Subagent == "" {
			err = errors.Join(r.NoteIdle(ctx), r.Words(ctx, session.Prompt, "", m.Text))
		}
	case agent.EventThink:
		err = r.Words(ctx, session.Think, m.Subagent, m.Text)
	case agent.EventSay:
		err = r.Words(ctx, session.Say, m.Subagent, m.Text)
	case agent.EventPreTool:
		return r.Before(ctx, m.Event)
	case agent.EventPostTool:
		return r.After(ctx, m.Event)
	case agent.EventStop, agent.EventEnd:
		err = m.endTurn(ctx)
	case agent.EventStart, agent.EventCompact:
	}
	return outcome, err
}

func (m *moment) endTurn(ctx context.Context) error {
	r := m.recorder
	err := errors.Join(r.NoteIdle(ctx), r.LastWords(ctx, m.Subagent, m.Text))
	caughtUp, readErr := r.CatchUp(ctx, stopReading)
	if !caughtUp && readErr == nil {
		return err // sealing fixes the steps' numbers, so it waits for the thoughts that belong between them
	}
	return errors.Join(err, readErr, r.Seal(ctx))
}
