package web

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/app/sessioncmd"
	"annals/internal/app/setupcmd"
	"annals/internal/gate/task"
	"annals/internal/knowledge/contradiction"
	"annals/internal/memory/record"
	"annals/internal/text"
)

func home(v *visit) (s screen, err error) {
	const few = 5
	s = screen{title: "What needs you", live: true}
	status, err := call[setupcmd.StatusOutput](v, "status", input{})
	if err != nil {
		return s, err
	}
	var needs g.Group
	for _, a := range status.Awaiting {
		state, typ, _ := strings.Cut(a.What, " ")
		l, err := call[itemcmd.ItemList](v, "list", input{"type": typ, "status": state, "limit": few})
		if err != nil {
			return s, err
		}
		all := href("/ledger", "type", typ, "status", state)
		if own := map[string]string{contradiction.Type: "/knowledge/contradictions", record.Failure: "/ledger/recurring"}[typ]; own != "" {
			all = href(own, "status", state)
		}
		heading := text.Plural(l.Total, a.What)
		if state == contradiction.Investigating {
			heading = text.Plural(l.Total, typ) + " being looked into"
		}
		needs = append(needs, Section(Class("card"), H2(link(all, txt(heading)), muted(txt(askOf(typ)))), itemRows(l.Items)))
	}
	if len(needs) == 0 {
		needs = g.Group{card("", empty("Nothing needs you now.", "Contradictions, failures that have come back, open questions and unconfirmed fixes will show here."))}
	}
	sessions, err := call[sessioncmd.SessionList](v, "session.list", input{"limit": few})
	if err != nil {
		return s, err
	}
	records := 0
	for _, typ := range record.Types() {
		records += status.Items[typ]
	}
	var active g.Node
	if status.ActiveTask != nil {
		active = card("The task in hand", Ul(Class("rows"), v.taskRow(*status.ActiveTask)))
	}
	s.body = g.Group{
		H1(txt("What needs you")), P(Class("muted"), txt(filepath.Base(v.caller.Dir)+" · "+cmp.Or(status.Branch, "a detached HEAD"))),
		Div(Class("tiles"), tile("/gate", strconv.Itoa(status.Items[task.Type]), "tasks"), tile("/sessions", strconv.Itoa(sessions.Total), "sessions"),
			tile("/ledger", strconv.Itoa(records), "records")),
		g.If(status.Unsaved > 0, Div(Class("notice heading"), Span(Class("grow"), txt("Not in the ledger yet: "+text.Plural(status.Unsaved, "event")+".")), action("save", nil, submit("Save")))),
		needs, active, card("The latest sessions", sessionRows(sessions.Items)),
	}
	return s, err
}

// askOf says what a person is asked about the items of a type that await one.
func askOf(typ string) string {
	return map[string]string{
		contradiction.Type: "Which is right?", record.Failure: "Rule, skill or neither?", record.Question: "Who can answer?", "candidate": "Worth recording?", "rule": "Can it be proven?",
	}[typ]
}
