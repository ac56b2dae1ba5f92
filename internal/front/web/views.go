package web

import (
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/documentcmd"
	"annals/internal/knowledge/view"
	"annals/internal/memory/brief"
	"annals/internal/store/event"
)

func viewPage(v *visit) (screen, error) {
	name := v.PathValue("name")
	out, err := call[documentcmd.ViewOutput](v, "view", input{"name": name, "since": v.param("since"), "stored": true})
	if err != nil {
		return screen{area: "Knowledge"}, err
	}
	tab := brief.Label(name)
	if name == string(view.PRD) {
		tab = "PRD"
	}
	return v.knowledgeScreen(tab,
		g.If(name == string(view.Changes), Div(P(Class("muted"), txt(out.Title)), v.filters(v.filter("Since", "since", Type("date"))))),
		Article(Class("card document"),
			g.If(len(out.Sections) == 0, empty("", out.Nothing())),
			viewSections(out.View),
			g.If(len(out.Figures) > 0, Section(H2(txt("Coverage")), Ul(g.Map(out.Figures, func(f view.Figure) g.Node { return Li(txtf("%s: %d", f.Name, f.Value)) })))),
			Footer(
				g.If(out.LeftOut != "", P(txt("Left out: "+out.LeftOut+"."))),
				g.If(len(out.Notes) > 0, g.Group{P(txt("Not in this view:")), Ul(g.Map(out.Notes, func(note string) g.Node { return Li(withPages(note)) }))}),
				g.If(out.Invitation != "", P(prose(out.Invitation)))))), nil
}

func viewSections(v view.View) (sections g.Group) {
	for _, group := range runsOf(v.Sections, func(s view.Section) string { return s.Group }) {
		heading := H2
		if group[0].Group != "" {
			heading = H3
			sections = append(sections, H2(txt(group[0].Group)))
		}
		for _, s := range group {
			list := Ul
			if s.Numbered() {
				list = Ol
			}
			sections = append(sections, Section(
				heading(prose(s.Title), g.If(s.State != view.Stable, badgeSaying(s.State, view.InWords(s.State)))),
				list(g.Map(s.Statements, func(st view.Statement) g.Node { return Li(statement(v, s, st)) })),
				g.If(len(s.Statements) == 0, P(Class("muted"), txt("What this section cited has changed. Read the documents again."))),
				g.If(s.LeftOut > 0, P(Class("muted"), withPages(s.More())))))
		}
	}
	return sections
}

// withPages is prose in which a command that gives a view or a list leads to the page that gives the same.
func withPages(s string) g.Node {
	return proseWith(s, func(command string) g.Node {
		if name, isView := strings.CutPrefix(command, "annals view "); isView {
			return link(href("/knowledge/views/"+name), txt("the "+name))
		}
		flags, isList := strings.CutPrefix(command, "annals list --type ")
		typ, status, _ := strings.Cut(flags, " --status ")
		if isList && !strings.Contains(typ+status, " ") {
			return link(href("/ledger", "type", typ, "status", status), txt("the list"))
		}
		return Code(txt(command))
	})
}

func statement(v view.View, s view.Section, st view.Statement) g.Node {
	var adoption g.Node
	switch {
	case st.Task != "":
		adoption = chip(itemURL(st.Task), "adopted as a task")
	case st.ID != "":
		adoption = Div(Class("inline"), action("task.adopt", input{"id": st.ID}, submit("Adopt")))
	}
	after := s.Aside(view.Statement{After: st.After})
	return g.Group{badge(st.Label), g.If(st.Label != "", txt(" ")), Strong(prose(st.Topic)), prose(strings.TrimPrefix(st.Text, st.Topic)), g.If(after != "", muted(txt(after))),
		g.Map(st.Cites, func(id event.ItemID) g.Node { return chip(itemURL(id), v.Place(id)) }), adoption}
}
