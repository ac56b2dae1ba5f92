package web

import (
	"cmp"
	"fmt"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/gate/task"
	"annals/internal/memory/brief"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/text"
)

func gateScreen(tab string, children ...g.Node) screen {
	// Counting what was caught reads every event, so that page does not look again by itself.
	return screen{title: tab, area: "Gate", live: tab == "Tasks", body: g.Group{H1(txt("Gate")),
		bar("tabs", "Gate", tab, entry{"Tasks", "/gate"}, entry{"What it caught", "/gate/caught"}), g.Group(children)}}
}

const noTasks = "`annals task start --title TITLE` begins one, and `annals finish` checks whether it is really done."

func tasksPage(v *visit) (screen, error) {
	const each = 10
	statuses, limit := []string{task.Active, task.Verified, task.Ready, task.Blocked, task.Done, task.Cancelled}, each
	if only := v.param("status"); only != "" {
		statuses, limit = []string{only}, pageSize
	}
	var cards g.Group
	for _, status := range statuses {
		l, err := call[itemcmd.ItemList](v, "list", input{"type": task.Type, "status": status, "limit": limit, "cursor": v.param("cursor")})
		if err != nil {
			return screen{area: "Gate"}, err
		}
		more := v.pager(len(l.Items), l.Total, l.Next)
		if len(statuses) > 1 {
			more = g.If(l.Next != nil, P(link(href("/gate", "status", status), txtf("All %d", l.Total))))
		}
		if l.Total > 0 {
			rows := g.Map(l.Items, func(it itemcmd.Item) g.Node { return Li(v.taskCells(it)) })
			cards = append(cards, Section(Class("card"), H2(txt(brief.Label(status)), muted(txtf("%d", l.Total))), Ul(Class("rows"), rows), more))
		}
	}
	nothing := empty("There are no tasks.", noTasks)
	if v.filtered("status") {
		nothing = v.nothingMatches()
	}
	return gateScreen("Tasks", cards, g.If(len(cards) == 0, card("", nothing))), nil
}

func (v *visit) taskRow(it itemcmd.Item) g.Node { return Li(v.taskCells(it), badge(it.Status)) }

func (v *visit) taskCells(it itemcmd.Item) g.Node {
	const named = 3
	var waits g.Node
	if it.Standing != nil && it.Wave > 0 && len(it.WaitsOn) > 0 {
		waits = Div(Class("muted small"), txt("Waits for"), g.Map(it.WaitsOn[:min(len(it.WaitsOn), named)], func(id event.ItemID) g.Node {
			other, _ := call[itemcmd.ShowOutput](v, "show", input{"id": id}) // one that this branch lacks goes by its id
			return chip(itemURL(id), text.Line(cmp.Or(other.Title, string(id)), 60))
		}), g.If(len(it.WaitsOn) > named, txtf(" and %d more", len(it.WaitsOn)-named)))
	}
	var attempts g.Node
	if it.Standing != nil && len(it.Attempts) > 0 {
		attempts = muted(txt(text.Plural(len(it.Attempts), "attempt")))
	}
	return g.Group{Div(Class("grow"), g.If(it.Fields["ticket"] != "", muted(txt(it.Fields["ticket"]+" "))), link(itemURL(it.ID), prose(it.Title)), waits), attempts}
}

// causesOf returns why finish refused a task.
func causesOf(h itemcmd.Happening) (causes []string) {
	all, _ := h.Body["causes"].([]any)
	for _, cause := range all {
		causes = append(causes, fmt.Sprint(cause))
	}
	return causes
}

func (v *visit) taskDetail(out itemcmd.ShowOutput) g.Node {
	s := out.Standing
	var judged, handover g.Group
	for _, h := range out.History {
		if h.Op != task.OpRefused && h.Op != task.OpFinished {
			continue
		}
		verdict := "refused"
		if h.Op == task.OpFinished {
			verdict = fmt.Sprint(h.Body["outcome"])
		}
		judged = append(judged, Li(badge(verdict), Div(Class("grow"), g.Map(causesOf(h), func(cause string) g.Node { return Div(prose(cause)) })), muted(day(h.Time))))
	}
	if s.Handover != nil {
		handover = g.Group{card("Left for the next attempt", P(badge(s.Handover.Outcome), txt(" "+s.Handover.Note)))}
	}
	return g.Group{handover,
		g.If(len(s.Attempts) > 0, card("Attempts", Ul(Class("rows"), g.Map(s.Attempts, func(a task.Attempt) g.Node {
			name := txtf("%s %.4s", agentName(a.Agent), a.Session)
			if title := v.sessionTitle(session.ID(a.Session)); title != "" {
				name = g.Group{A(Class("grow"), Href(sessionURL(session.ID(a.Session))), prose(title)), muted(name)}
			}
			return Li(Span(Class("kind"), txtf("#%d", a.Number)), name)
		})))),
		g.If(len(judged) > 0, card("What finish said", Ul(Class("rows"), judged))),
	}
}
