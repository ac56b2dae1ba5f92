package web

import (
	"time"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/documentcmd"
	"annals/internal/knowledge/outdated"
)

const outdatedAbout = "They name what the code no longer has."

func outdatedPage(v *visit) (screen, error) {
	out, err := call[documentcmd.OutdatedOutput](v, "outdated", input{})
	shown, pager := partOf(v, out.Items, pageSize)
	rows := outdatedRows(shown)
	if out.Total == 0 {
		rows = empty("The documents name nothing that has been removed.", "")
	}
	s := v.knowledgeScreen("Outdated", g.If(out.Total > 0, P(Class("muted"), txt("These documents name what the code no longer has."))), card("", rows), pager)
	s.live = false // it reads the history
	return s, err
}

// outdatedRows gives each reference with the line that makes it, and the commit that removed what it names.
func outdatedRows(all []outdated.Item) g.Node {
	return Ul(Class("rows"), g.Map(all, func(it outdated.Item) g.Node {
		removal := txt("That is not committed yet.")
		if it.Commit != "" {
			removal = g.Group{txt("Gone since: " + it.Subject), citation(it.Commit)}
		}
		return Li(Span(Class("kind"), txt(string(it.Kind))),
			Div(Class("grow"), Code(txt(it.Reference)), txt(" in "), place(it.Path, it.Line, false),
				g.If(it.NewName != "", g.Group{txt(" is now "), Code(txt(it.NewName))}), Div(Class("muted small"), removal)),
			g.If(it.ForAgents, Span(Class("badge warn"), txt("agents read this"))))
	}))
}

func (v *visit) outdatedWorth(deadline time.Time) worth {
	w := worth{url: "/knowledge/outdated", heading: "Outdated documents", about: outdatedAbout, one: "outdated reference in a document", many: "outdated references in documents"}
	out, ready, err := callSlow[documentcmd.OutdatedOutput](v, "outdated", "{}", deadline)
	if !w.pending(ready, err) {
		w.count, w.rows = out.Total, outdatedRows(out.Items[:min(out.Total, few)])
	}
	return w
}
