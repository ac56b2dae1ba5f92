package web

import (
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/documentcmd"
	"annals/internal/app/itemcmd"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/entity"
	"annals/internal/knowledge/ingestion"
	"annals/internal/knowledge/view"
	"annals/internal/memory/brief"
	"annals/internal/store/event"
	"annals/internal/text"
)

const noAtoms = "Reading the documents finds their decisions, requirements and risks, each with its quote."

// knowledgeScreen is a page that fills in while an ingestion runs.
func (v *visit) knowledgeScreen(tab string, children ...g.Node) screen {
	var running g.Node
	if l, err := call[itemcmd.ItemList](v, "list", input{"type": ingestion.Type, "limit": 1}); err == nil && len(l.Items) > 0 && l.Items[0].Status == ingestion.Running {
		c := l.Items[0].Ingested.Counts
		running = Span(Class("muted"), Role("status"), txtf("Reading: %d of %s, %s", c.Read+c.Unchanged, text.Plural(c.Files, "file"), text.Plural(c.Atoms, "atom")))
	}
	return screen{title: tab, area: "Knowledge", live: true, body: g.Group{
		Div(Class("heading"), H1(Class("grow"), txt("Knowledge")), running, action("ingest", input{nextField: v.with()}, submit("Read the documents"))),
		bar("tabs", "Knowledge", tab, entry{"Atoms", "/knowledge"}, entry{"Contradictions", "/knowledge/contradictions"}, entry{"Outdated", "/knowledge/outdated"}, entry{"Entities", "/knowledge/entities"},
			entry{"PRD", "/knowledge/views/prd"}, entry{"Features", "/knowledge/views/features"}, entry{"Tasks", "/knowledge/views/tasks"},
			entry{"Decisions", "/knowledge/views/decisions"}, entry{"Changes", "/knowledge/views/changes"}, entry{"Summary", "/knowledge/views/summary"}),
		g.Group(children),
	}}
}

func atomsPage(v *visit) (screen, error) { //nolint:unparam // every page has this shape
	l, err := call[itemcmd.ItemList](v, "list", v.paged(input{"type": atom.Type, "kind": v.param("kind"), "status": v.param("status"), "entity": v.param("entity")}))
	var nothing g.Node
	switch {
	case err != nil: // such as an entity's name that is mistyped, which the filters should stay to mend
		nothing = v.failure(nil, err)
	case l.Total == 0 && v.filtered("kind", "status", "entity"):
		nothing = v.nothingMatches()
	case l.Total == 0:
		nothing = empty("There are no atoms yet.", noAtoms)
	}
	kinds := []string{""}
	for _, kind := range atom.Kinds() {
		kinds = append(kinds, string(kind))
	}
	return v.knowledgeScreen("Atoms",
		v.filters(choice("Kind", "kind", v.param("kind"), kinds...),
			choice("Status", "status", v.param("status"), "", atom.Active, atom.Stale, atom.Proposed, atom.Rejected, atom.Superseded, atom.Merged, atom.Dismissed, atom.Obsolete),
			v.filter("Entity", "entity")),
		card("", nothing, Ul(Class("atoms"), g.Map(l.Items, func(it itemcmd.Item) g.Node {
			e := it.Extracted.Evidence[0]
			return Li(Div(P(Span(Class("kind"), txt(words(string(it.Kind)))), g.If(it.Status != atom.Active, badge(it.Status)), g.If(it.Verified, badge("verified"))),
				link(itemURL(it.ID), prose(it.Body))), evidence(knowledge.Excerpt{Evidence: e}))
		}))), v.pager(len(l.Items), l.Total, l.Next)), nil
}

func evidence(x knowledge.Excerpt) g.Node {
	quote, source := Mark(txt(x.Snippet)), place(x.Path, x.Start, x.Outside)
	if x.Stale {
		quote = Del(txt(x.Snippet))
		source = g.Group{Span(Class("place"), txtf("%s:%d", x.Path, x.Start)), badge(atom.Stale), muted(txt("the source no longer says this"))}
	}
	return Figure(Class("evidence"), FigCaption(source),
		BlockQuote(txt(strings.TrimLeft(x.Before, "\n")), quote, txt(strings.TrimRight(x.After, "\n"))))
}

func (v *visit) atomDetail(it itemcmd.Item) (g.Node, error) {
	excerpts, err := call[documentcmd.ExcerptsOutput](v, "excerpts", input{"id": it.ID})
	review := func(verb, label string) g.Node {
		return action("review."+verb, about(it), submit(label))
	}
	return g.Group{
		card("", Dl(Class("facts"), g.If(it.Body != it.Title, row("It says", prose(it.Body))),
			row("Kind", txt(words(string(it.Kind))+" "), badge(it.Severity)), row("Confidence", txtf("%.2f ", it.Confidence), g.If(it.Verified, badge("verified"))),
			g.If(it.Domain != "", row("Area", txt(it.Domain))),
			g.If(len(it.Entities) > 0, row("Names", g.Map(it.Entities, func(m atom.Mention) g.Node {
				return chip(href("/knowledge", "entity", m.Name), m.Name)
			})))),
			Div(Class("buttons"), g.If(!it.Verified || it.Status != atom.Active, review(atom.Confirm, "Confirm")),
				g.If(it.Status != atom.Dismissed, review(atom.Dismiss, "Dismiss")), g.If(it.Status != atom.Obsolete, review(atom.MakeOld, "No longer true"))),
			fold("Edit", action("review.edit", about(it), longBox("body", "", it.Body, Required()), primary("Save")))),
		card("Evidence", g.Map(excerpts.Items, evidence)),
	}, err
}

func entitiesPage(v *visit) (screen, error) {
	l, err := call[itemcmd.ItemList](v, "list", v.paged(input{"type": entity.Type}))
	return v.knowledgeScreen("Entities", card("", g.If(l.Total == 0, empty("No entity is known.", "Systems, services and teams appear here once the documents name them.")),
		Ul(Class("rows"), g.Map(l.Items, func(it itemcmd.Item) g.Node {
			return Li(A(Class("grow"), Href(itemURL(it.ID)), txt(it.Title)), g.If(len(it.DependsOn) > 0, muted(txt("depends on "+text.Line(strings.Join(it.DependsOn, ", "), 60)))),
				muted(txt(text.Plural(len(it.Mentions), "mention"))))
		}))), v.pager(len(l.Items), l.Total, l.Next)), err
}

func entityDetail(it itemcmd.Item) g.Node {
	mentions := it.Mentions[:min(len(it.Mentions), pageSize)]
	return g.Group{
		g.If(len(it.Aliases) > 1 || len(it.ExternalIDs) > 0, card("", Dl(Class("facts"), row("Names", txt(strings.Join(it.Aliases, ", "))),
			g.If(len(it.ExternalIDs) > 0, row("Ids", Code(txt(strings.Join(it.ExternalIDs, ", ")))))))),
		g.If(len(it.UsedBy)+len(it.DependsOn) > 0, card("What uses it, and what it depends on", dependencyGraph(it.Title, it.UsedBy, it.DependsOn))),
		card("What is known", Ul(Class("rows"), g.Map(mentions, func(m entity.Mention) g.Node {
			return Li(Span(Class("kind"), txt(words(string(m.Kind)))), A(Class("grow"), Href(itemURL(m.Atom)), prose(m.Body)), muted(txtf("%s:%d", m.Path, m.Line)))
		})), g.If(len(it.Mentions) > pageSize, P(link(href("/knowledge", "entity", it.Title), txt("All its atoms"))))),
	}
}

func viewPage(v *visit) (screen, error) {
	name := v.PathValue("name")
	out, err := call[documentcmd.ViewOutput](v, "view", input{"name": name, "since": v.param("since"), "stored": true})
	if err != nil {
		return screen{area: "Knowledge"}, err
	}
	period := g.If(name == string(view.Changes), Div(P(Class("muted"), txt(out.Title)), v.filters(v.filter("Since", "since", Type("date")))))
	var sections g.Group
	group := ""
	for _, s := range out.Sections {
		heading := H2
		if s.Group != "" {
			if heading = H3; s.Group != group {
				sections = append(sections, H2(txt(s.Group)))
			}
		}
		list := Ul
		if group = s.Group; s.Numbered() {
			list = Ol
		}
		sections = append(sections, Section(heading(prose(s.Title), badgeSaying(s.State, view.InWords(s.State))), list(g.Map(s.Statements, func(st view.Statement) g.Node { return Li(statement(out.View, s, st)) })),
			g.If(len(s.Statements) == 0, P(Class("muted"), txt("What this section cited has changed. Read the documents again."))),
			g.If(s.LeftOut > 0, P(Class("muted"), prose(s.More())))))
	}
	tab := brief.Label(name)
	if name == string(view.PRD) {
		tab = "PRD"
	}
	return v.knowledgeScreen(tab, period, Article(Class("card document"), g.If(len(sections) == 0, empty("There is nothing to show yet.", noAtoms)), sections,
		g.If(out.LeftOut != "", P(Class("muted"), txt("Left out: "+out.LeftOut+"."))),
		g.Map(out.Notes, func(note string) g.Node { return P(Class("muted"), prose(note)) }),
		g.If(out.Invitation != "", P(Class("notice"), prose(out.Invitation))),
		g.If(len(out.Figures) > 0, Section(H2(txt("Coverage")), Dl(Class("facts"), g.Map(out.Figures, func(f view.Figure) g.Node { return row(f.Name, txtf("%d", f.Value)) })))))), nil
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
