// Package payload reads what agents send to a hook, and writes what they accept in reply.
//
// It runs on every tool call, so it does no work at start-up and touches neither disk nor environment.
package payload

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/text/charset"
)

// ErrIgnored marks a sound event that is of no use, or that only repeats another.
var ErrIgnored = errors.New("event ignored")

// ErrEmpty says that a hook was given no input, as happens under Cursor's command line to those that the first release wrote.
var ErrEmpty = errors.New("the hook got no payload; `annals init` brings its command up to date, and `annals doctor` tries it")

// Parse reads the input of a hook that the settings of via hold.
//
// The event is an [agent.EventKind] or an agent's own name for one, in any spelling; a name
// in the payload overrides it. After a nil error the Event has a Kind and a Session, and it
// has a Call exactly if it is about a tool. Fields that are unknown or of an unexpected type
// are skipped, since no agent promises to keep its format.
func Parse(via agent.Name, event string, stdin []byte) (agent.Event, error) {
	if via != agent.Generic && !slices.Contains(agent.Known(), via) {
		return agent.Event{}, fmt.Errorf("unknown agent %q", via)
	}
	if len(bytes.TrimSpace(stdin)) == 0 {
		return agent.Event{}, ErrEmpty
	}
	var m message
	decoded, _ := charset.Read(stdin, charset.UTF8) // Windows PowerShell marks what it pipes to a program
	if err := json.Unmarshal([]byte(decoded.Text), &m); err != nil {
		if _, skipped := errors.AsType[*json.UnmarshalTypeError](err); !skipped {
			return agent.Event{}, fmt.Errorf("read %s payload: %w", via, err)
		}
	}
	e, err := m.event(via, cmp.Or(m.Event, event))
	if err != nil {
		return agent.Event{}, fmt.Errorf("read %s payload: %w", via, err)
	}
	return e, nil
}

// event translates the message, which came with the event of that name.
func (m *message) event(via agent.Name, name string) (agent.Event, error) {
	h := hookNamed(name)
	e := agent.Event{Kind: h.kind, Native: m.Event, Agent: m.sender(via), Via: via, Session: m.session(), Dir: m.dir(), Stamp: string(m.Timestamp)}
	e.Subagent, e.Transcript = m.subagent(h)
	e.Roots = m.roots()
	d := dialectOf(e.Agent)
	switch {
	case e.Session == "":
		return e, errors.New("no session id")
	case e.Kind == "", d.useless != nil && d.useless(m, e, h):
		return e, fmt.Errorf("%s: %w", name, ErrIgnored)
	}

	switch e.Kind {
	case agent.EventStart:
		e.Forgot = m.Source == "compact" || m.Source == "clear"
	case agent.EventPrompt:
		e.Text = withoutHookContext(cmp.Or(m.Prompt, m.Text))
	case agent.EventThink, agent.EventSay, agent.EventStop:
		e.Text = cmp.Or(m.LastMessage, m.Response, m.Summary, m.Text)
		if e.Transcript == "" {
			// Gemini CLI gives all of a turn's messages run together, which would repeat those in its transcript.
			e.Text = cmp.Or(e.Text, m.PromptResponse)
		}
	case agent.EventPreTool, agent.EventPostTool:
		e.Call = m.call(e.Agent, h)
		if e.Call == nil {
			return e, errors.New("no tool name")
		}
	}
	if e.Kind == agent.EventStop && e.Subagent != "" {
		e.Kind = agent.EventSay // the session goes on
	}
	e.CanTell, e.CanDeny = d.canTell(e, h), e.Kind == agent.EventPreTool
	return e, nil
}

// withoutHookContext returns the user's words in a prompt. Gemini CLI puts what the start hook told it before them.
func withoutHookContext(prompt string) string {
	if _, rest, closed := strings.Cut(prompt, "</hook_context>"); closed && strings.HasPrefix(prompt, "<hook_context>") {
		return strings.TrimSpace(rest)
	}
	return prompt
}
