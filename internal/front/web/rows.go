package web

import (
	"strconv"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/knowledge/passage"
	"annals/internal/provenance/session"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workflow/search"
)

// itemRows lists items, and the sessions and passages that a search finds among them.
func itemRows(items []itemcmd.Item, query string) g.Node {
	terms := text.SetOf(query)
	return Ul(Class("rows"), g.Map(items, func(it itemcmd.Item) g.Node {
		if it.Type == search.SessionType {
			return turnRow(it, terms)
		}
		if facts := passage.FactsOf(it.Item); facts != nil {
			return passageRow(it, facts, terms)
		}
		kind := it.Type
		if it.Extracted != nil {
			kind = string(it.Kind)
		}
		var times g.Node
		if it.Facts != nil && len(it.Occurrences) > 1 {
			times = muted(txtf("×%d", len(it.Occurrences)))
		}
		return Li(Span(Class("kind"), txt(words(kind))), A(Class("grow"), Href(itemURL(it.ID)), prose(it.Title)), times,
			g.If(it.Place == item.Unmerged, badge(string(it.Place))), g.If(len(it.Lost) > 0, badgeSaying("rejected", "lost a contradiction")), badge(it.Status), muted(day(it.UpdatedAt)))
	}))
}

// turnRow is the turn of a session that matched a search. It opens the timeline there.
func turnRow(it itemcmd.Item, terms text.Set) g.Node {
	step, _ := strconv.Atoi(it.Fields["step"])
	return Li(Span(Class("kind"), txt("session")),
		Div(Class("grow"), link(timelineURL(session.ID(it.ID), step), prose(nameOf(it.Title))), excerpt(it.Fields["answer"], terms)),
		muted(day(it.UpdatedAt)))
}

// passageRow is the part of a document that matched a search.
func passageRow(it itemcmd.Item, facts *passage.Facts, terms text.Set) g.Node {
	e := facts.Evidence[0]
	return Li(Span(Class("kind"), txt("document")),
		Div(Class("grow"), link(itemURL(it.ID), prose(it.Title)), txt(" "), place(e.Path, facts.Line, false), excerpt(e.Snippet, terms)))
}
