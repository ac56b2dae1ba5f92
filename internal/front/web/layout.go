package web

import (
	"slices"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"
)

// entry is one of a bar's links.
type entry struct{ label, url string }

func bar(class, label, current string, entries ...entry) g.Node {
	return Nav(Class(class), Aria("label", label), g.Map(entries, func(e entry) g.Node {
		return A(Href(e.url), g.If(e.label == current, Aria("current", "page")), txt(e.label))
	}))
}

func (v *visit) layout(s screen) g.Node {
	class := "narrow"
	if s.wide {
		class = "wide"
	}
	head := g.Group{
		Link(Rel("icon"), Href("/static/icon.svg")),
		Link(Rel("stylesheet"), Href("/static/app.css")),
		Link(Rel("stylesheet"), Href("/static/code.css")),
		Script(Type("module"), Src("/static/app.js")),
	}
	return document(s.title, head,
		A(Class("skip"), Href("#main"), txt("Skip to the content")),
		v.topBar(s.area),
		P(ID("lost"), Class("notice"), Role("alert"), Hidden(""), prose("This page is no longer being refreshed. If the server was started again, open the URL that it printed.")),
		P(ID("working"), Class("notice"), Role("status"), Hidden(""), txt("Still working. Sessions and documents are indexed when they are first needed, which can take a while.")),
		Main(ID("main"), Class(class), g.If(s.live, Data("live", "")),
			g.Map(v.notices, func(notice string) g.Node { return P(Class("notice"), prose(sentence(notice))) }), s.body),
		Div(ID("done"), Role("status"), v.outcomeNote()))
}

func (v *visit) topBar(area string) g.Node {
	areas := []entry{{"Why", "/why"}, {"Sessions", "/sessions"}, {"Ledger", "/ledger"}, {"Knowledge", "/knowledge"}, {"Gate", "/gate"}}
	searchAt := "/search"
	if v.caller.Replica {
		areas = slices.DeleteFunc(areas, func(e entry) bool { return !onHub("GET " + e.url) })
		searchAt = "/ledger"
	}
	return Header(Class("top"), A(Class("brand"), Href("/"), Img(Src("/static/icon.svg"), Alt("")), txt("Annals")),
		bar("areas", "Areas", area, areas...),
		Form(Method("get"), Action(searchAt), Role("search"),
			Input(Type("search"), Name("q"), ID("search"), Placeholder("Search  /"), Aria("label", "Search"))))
}

func document(title string, head g.Node, body ...g.Node) g.Node {
	return Doctype(HTML(Lang("en"),
		Head(Meta(Charset("utf-8")), Meta(Name("viewport"), Content("width=device-width, initial-scale=1")), TitleEl(txt(title+" · Annals")), head), Body(body...)))
}
