package hook

import (
	"slices"
	"strings"

	"annals/internal/store/event"
	"annals/internal/text"
	"annals/internal/workflow/told"
)

// maxContext is the most that a hook tells at once, in bytes: under every agent's own limit.
const maxContext = 7900

// adviceKind says how advice reaches the agent.
type adviceKind string

const (
	kindNote     adviceKind = "note"            // a fact for the model, held until an event that can carry it
	kindRefusal  adviceKind = told.KindRefusal  // the call that is about to be made is refused
	kindSendBack adviceKind = told.KindSendBack // at a stop, the agent is to go on
	kindWarning  adviceKind = "warning"         // at a stop, a word for the user
)

// advice is one thing to say.
type advice struct {
	kind adviceKind
	text string
	// facts names what it says, such as items' ids. Advice is dropped if this model
	// context has been told all of its facts, by any adviser. With none it is always told.
	facts []string
	// items are those that it quotes, for the log.
	items []event.ItemID
	// asks says that it is a question, which the next run of the command does not answer.
	asks bool

	adviser string
}

// note returns text as a note, or no advice if it is empty.
func note(text string, facts ...string) []advice {
	if text == "" {
		return nil
	}
	return []advice{{kind: kindNote, text: text, facts: facts}}
}

// question returns a note that asks the agent something.
func question(text string, facts ...string) []advice {
	return []advice{{kind: kindNote, text: text, facts: facts, asks: true}}
}

// delivery is what one model context has been told, and is still to be told.
type delivery struct {
	Facts []string `json:"facts,omitempty"`
	// Waiting holds the notes from events whose answer the model never sees.
	Waiting string `json:"waiting,omitempty"`
}

func (m *moment) delivery() *delivery { return contextNote[delivery](m, "delivery") }

// wasTold reports whether this model context has been told a fact.
func (m *moment) wasTold(fact string) bool { return slices.Contains(m.delivery().Facts, fact) }

// room returns how many bytes of notes still fit.
func (m *moment) room() int {
	room := maxContext - len(m.delivery().Waiting)
	for _, a := range m.advice {
		if a.kind == kindNote {
			room -= len(a.text)
		}
	}
	return max(room, 0)
}

// deliver turns the advice into the reply, in order of rank. It tells each fact once, and holds the budget, and logs what was told.
func (m *moment) deliver() error {
	d := m.delivery()
	var entries []told.Entry
	for _, a := range m.advice {
		untold := slices.DeleteFunc(slices.Clone(a.facts), m.wasTold)
		if len(a.facts) > 0 && len(untold) == 0 {
			continue
		}
		switch a.kind {
		case kindNote:
			a.text = wholeLines(a.text, maxContext-len(d.Waiting))
			d.Waiting += a.text
		case kindRefusal:
			m.reply.Deny = joinLines(m.reply.Deny, a.text)
		case kindSendBack:
			m.reply.Block = joinLines(m.reply.Block, a.text)
		case kindWarning:
			m.reply.Warning = joinLines(m.reply.Warning, a.text)
		}
		if a.text != "" {
			d.Facts = append(d.Facts, untold...)
			entries = append(entries, m.logEntry(a))
		}
	}
	m.advice = nil
	if m.CanTell && !m.repeated {
		m.reply.Context = joinLines(m.reply.Context, d.Waiting)
		d.Waiting = ""
	}
	observations := m.observations
	m.observations = nil
	return told.Append(m.project, m.session, entries, observations)
}

// wholeLines returns as many whole lines of s as fit in room bytes.
func wholeLines(s string, room int) string {
	if len(s) <= room {
		return s
	}
	s = text.Cut(s, room)
	return s[:strings.LastIndexByte(s, '\n')+1]
}

func joinLines(a, b string) string { return strings.TrimSpace(a + "\n" + b) }
