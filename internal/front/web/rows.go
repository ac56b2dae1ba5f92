package web

import (
	"strconv"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/knowledge/passage"
	"annals/internal/memory/failure"
	"annals/internal/provenance/rejected"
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
		return Li(Span(Class("kind"), txt(kindOf(it))), itemTitle(it), badge(it.Status), muted(day(it.CreatedAt)))
	}))
}

// kindOf returns what the glossary calls an item, or for an atom its kind.
func kindOf(it itemcmd.Item) string {
	switch {
	case it.Extracted != nil:
		return words(string(it.Kind))
	case failure.IsLearnt(it.Item):
		return "mistake"
	case it.Type == rejected.Type:
		return "rejected path"
	}
	return words(it.Type)
}

// itemTitle is the middle of an item's row: its title, and whatever sets it apart from others of its type and status.
func itemTitle(it itemcmd.Item) g.Node {
	var times g.Node
	if it.Facts != nil && len(it.Occurrences) > 1 {
		times = muted(txtf("%d times", len(it.Occurrences)))
	}
	var reason g.Node
	if tried, isRejected := rejected.Of(it.Item); isRejected {
		reason = Div(Class("muted small"), prose(text.Line(tried.Reason, 200)))
	}
	return g.Group{
		Div(Class("grow"), link(itemURL(it.ID), prose(it.Title)), reason), times,
		g.If(it.Place == item.Unmerged, badge(string(it.Place))), g.If(len(it.Lost) > 0, badgeSaying("rejected", "lost a contradiction")),
	}
}

// turnRow is the turn of a session that matched a search. It opens the timeline there.
func turnRow(it itemcmd.Item, terms text.Set) g.Node {
	step, _ := strconv.Atoi(it.Fields["step"])
	return Li(Span(Class("kind"), txt("session")),
		Div(Class("grow"), link(timelineURL(session.ID(it.ID), step), prose(session.Name(it.Title))), excerpt(it.Fields["answer"], terms)),
		muted(day(it.UpdatedAt)))
}

// passageRow is the part of a document that matched a search.
func passageRow(it itemcmd.Item, facts *passage.Facts, terms text.Set) g.Node {
	e := facts.Evidence[0]
	return Li(Span(Class("kind"), txt("document")),
		Div(Class("grow"), link(itemURL(it.ID), prose(it.Title)), txt(" "), place(e.Path, facts.Line, false), excerpt(e.Snippet, terms)))
}
