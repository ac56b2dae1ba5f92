package main

import (
	"strings"
	"testing"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
)

// A running `annals mcp` is the older version here, and the test plays a newer
// one that writes an operation which it does not know.
func TestServerOutlivesAnUpgrade(t *testing.T) {
	t.Parallel()
	dir := initialized(t)
	agent := connect(t, dir)
	id := at(callTool(t, agent, "add", object{"type": "question", "title": "Before?", "fields": object{"asked": "before"}}), "id")

	p, err := project.Find(t.Context(), dir)
	must(t, err)
	head := event.Head{Op: "record.starred", Item: event.ItemID(id), Time: time.Now().UTC(), Key: project.RandomHex(8), Actor: event.Actor{Kind: event.Person}}
	newer, err := event.Seal(head, []byte(`{"stars":5}`))
	must(t, err)
	_, err = ledger.Open(p).Append(head.Time, []event.Event{newer})
	must(t, err)
	annals(t, dir, addArgs("decision", "after")...)

	answered := callTool(t, agent, "amend", object{"id": id, "fields": object{"answer": "yes"}})
	expect(t, answered, "status", "answered")
	if !strings.Contains(at(answered, "warnings.0"), "record.starred") {
		t.Errorf("no warning names the unknown operation: %v", answered)
	}
	expect(t, callTool(t, agent, "list", nil), "total", 2)
	expect(t, annals(t, dir, "verify"), "events", 4)
}
