package hook

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"annals/internal/agent"
)

// notes is what a session's advisers remember between hooks, each under a key of its own.
// A note is decoded only when it is asked for. What is kept in one must be redacted already.
type notes map[string]*storedNote

// storedNote is a note's JSON until it is asked for, and then its value.
type storedNote struct {
	raw   json.RawMessage
	value any
}

// UnmarshalJSON keeps the bytes for later.
func (n *storedNote) UnmarshalJSON(data []byte) error {
	n.raw = slices.Clone(data)
	return nil
}

// MarshalJSON gives the value if it was asked for, and otherwise the bytes as they were.
func (n *storedNote) MarshalJSON() ([]byte, error) {
	if n.value == nil {
		return n.raw, nil
	}
	return json.Marshal(n.value)
}

// sessionNote returns the note under a key, which lasts as long as the session. Changes to it are saved.
func sessionNote[T any](m *moment, key string) *T {
	stored := m.notes[key]
	if stored == nil {
		stored = &storedNote{}
		m.notes[key] = stored
	}
	if stored.value == nil {
		stored.value = new(T)
		_ = json.Unmarshal(stored.raw, stored.value) // one that is absent or unreadable starts afresh
	}
	return stored.value.(*T)
}

// contextNote is sessionNote for what the model has been told. Each subagent has a context
// of its own, and the note is dropped when that context is lost.
func contextNote[T any](m *moment, key string) *T {
	return sessionNote[T](m, m.contextPrefix()+key)
}

func (m *moment) contextPrefix() string { return "context/" + m.Subagent + "/" }

// followContext drops the notes of a model context that is lost.
func (m *moment) followContext() {
	restarted := m.Kind == agent.EventStart && m.Forgot
	subagentEnded := m.Subagent != "" && m.Kind == agent.EventSay // it is heard from only as it ends
	if m.Kind != agent.EventCompact && !restarted && !subagentEnded {
		return
	}
	prefix := m.contextPrefix()
	maps.DeleteFunc(m.notes, func(key string, _ *storedNote) bool { return strings.HasPrefix(key, prefix) })
	if m.Subagent == "" {
		m.lostContext = true
		*m.hasEverLostContext() = true
	}
}

func (m *moment) hasEverLostContext() *bool { return sessionNote[bool](m, "forgot") }

// followTurn notes whether the turn has changed a file, and starts afresh at a prompt or a stop.
func (m *moment) followTurn() {
	changed := sessionNote[bool](m, "changed")
	if len(m.outcome.Changed) > 0 {
		*changed = true
	}
	m.turnChangedFiles = *changed
	turnIsOver := m.Kind == agent.EventStop || m.Kind == agent.EventPrompt
	if turnIsOver && m.Subagent == "" {
		*changed = false
	}
}

// withoutEmpty leaves out the notes that were asked for and hold nothing, so that looking at one writes nothing.
func (n notes) withoutEmpty() notes {
	maps.DeleteFunc(n, func(_ string, stored *storedNote) bool {
		if stored == nil {
			return true
		}
		return stored.value != nil && reflect.ValueOf(stored.value).Elem().IsZero()
	})
	return n
}
