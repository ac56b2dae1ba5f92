package hook

import (
	"time"

	"annals/internal/agent"
	"annals/internal/store/event"
	"annals/internal/text"
	"annals/internal/workflow/told"
)

// toldItems holds each item that the session has been told, and what it was last seen to do about it.
func (m *moment) toldItems() map[event.ItemID]told.Outcome {
	items := sessionNote[map[event.ItemID]told.Outcome](m, "told_items")
	if *items == nil {
		*items = map[event.ItemID]told.Outcome{}
	}
	return *items
}

// logEntry returns advice as the log keeps it, and starts to follow its items.
func (m *moment) logEntry(a advice) told.Entry {
	for _, id := range a.items {
		m.toldItems()[id] = told.NotObserved
	}
	entry := told.Entry{
		Time: time.Now().UTC(), Session: m.session, Subagent: m.Subagent,
		About: a.adviser, Kind: string(a.kind), Text: a.text, Tokens: text.Tokens(a.text), Items: a.items,
	}
	if m.Call != nil && m.Call.Kind == agent.CallCommand && !a.asks {
		entry.Command = m.Call.Command
	}
	return entry
}

// observe logs that the agent made or avoided the mistake that an item is about, if it had been told that item.
// What says what it did, in a few words. It opens no store, so an adviser's cheap test may call it.
func (m *moment) observe(id event.ItemID, outcome told.Outcome, what string) {
	last, wasTold := m.toldItems()[id]
	if !wasTold || last == outcome || last == told.MistakeMade {
		return
	}
	m.toldItems()[id] = outcome
	m.observations = append(m.observations, told.Observation{Time: time.Now().UTC(), Item: id, Made: outcome == told.MistakeMade, What: what})
}
