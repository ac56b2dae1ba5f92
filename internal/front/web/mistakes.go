package web

import (
	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/memory/failure"
	"annals/internal/store/item"
	"annals/internal/text"
)

func mistakesPage(v *visit) (screen, error) {
	l, err := call[itemcmd.ItemList](v, "list", v.paged(input{"learnt": true}))
	rows := mistakeRows(l.Items)
	if l.Total == 0 {
		rows = empty("No mistake is known to recur.", "One that two sessions make is learnt by itself. `annals learn` reads the transcripts that agents have left.")
	}
	return sessionsScreen("Mistakes", g.If(l.Total > 0, P(Class("muted"), txt(mistakesAbout))), card("", rows), v.pager(len(l.Items), l.Total, l.Next)), err
}

const mistakesAbout = "Agents are warned of them. They were learnt from sessions, and nobody has confirmed them."

// mistakeRows gives each mistake with what worked, and the latest step that shows it.
func mistakeRows(mistakes []itemcmd.Item) g.Node {
	return Ul(Class("rows"), g.Map(mistakes, func(it itemcmd.Item) g.Node {
		detail := it.Fields["fix"]
		if detail == item.Unknown || it.Fields[failure.FieldLearnt] == failure.LearntRule {
			detail = it.Fields["symptom"]
		}
		latest := it.Occurrences[len(it.Occurrences)-1]
		return Li(Span(Class("kind"), txt(text.Plural(len(it.Occurrences), "session"))),
			Div(Class("grow"), link(itemURL(it.ID), prose(it.Title)), Div(Class("muted small"), prose(detail), g.If(isStepCitation(latest.Note), citation(latest.Note)))),
			muted(txt("last on "+writtenOut(latest.Date))))
	}))
}

func (v *visit) mistakesWorth() worth {
	w := worth{url: "/mistakes", heading: "Mistakes that agents repeat", about: mistakesAbout, one: "mistake that agents repeat", many: "mistakes that agents repeat"}
	l, err := call[itemcmd.ItemList](v, "list", input{"learnt": true, "limit": few})
	if !w.pending(true, err) {
		w.count, w.rows = l.Total, mistakeRows(l.Items)
	}
	return w
}
