package web

import (
	"cmp"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/documentcmd"
	"annals/internal/app/itemcmd"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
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
		bar("tabs", "Knowledge", tab, entry{"Atoms", "/knowledge"}, entry{"Contradictions", "/knowledge/contradictions"}, entry{"Entities", "/knowledge/entities"},
			entry{"PRD", "/knowledge/views/prd"}, entry{"Features", "/knowledge/views/features"}, entry{"Tasks", "/knowledge/views/tasks"},
			entry{"Decisions", "/knowledge/views/decisions"}, entry{"Changes", "/knowledge/views/changes"}, entry{"Summary", "/knowledge/views/summary"}),
		g.Group(children),
	}}
}

func atomsPage(v *visit) (screen, error) { //nolint:unparam // every page has this shape
	l, err := call[itemcmd.ItemList](v, "list", v.paged(input{"type": atom.Type, "kind": v.param("kind"), "status": v.param("status"), "entity": v.param("entity")}))
	var nothing g.Node
	if err != nil { // such as an entity's name that is mistyped, which the filters should stay to mend
		nothing = v.failure(nil, err)
	} else if len(l.Items) == 0 {
		nothing = empty("There are no such atoms.", noAtoms)
	}
	kinds := []string{""}
	for _, kind := range atom.Kinds() {
		kinds = append(kinds, string(kind))
	}
	return v.knowledgeScreen("Atoms",
		filters("/knowledge", choice("Kind", "kind", v.param("kind"), kinds...),
			choice("Status", "status", v.param("status"), "", atom.Active, atom.Stale, atom.Proposed, atom.Rejected, atom.Superseded, atom.Merged, atom.Dismissed, atom.Obsolete),
			field("Entity", "entity", v.param("entity"))),
		card("", nothing, Ul(Class("atoms"), g.Map(l.Items, func(it itemcmd.Item) g.Node {
			e := it.Extracted.Evidence[0]
			return Li(Div(P(Span(Class("kind"), txt(words(string(it.Kind)))), g.If(it.Status != atom.Active, badge(it.Status)), g.If(it.Verified, badge("verified"))),
				link(itemURL(it.ID), prose(it.Body))), evidence(knowledge.Excerpt{Evidence: e}))
		}))), v.pager(len(l.Items), l.Total, l.Next)), nil
}

func evidence(x knowledge.Excerpt) g.Node {
	quote := Mark(txt(x.Snippet))
	if x.Stale {
		quote = Del(txt(x.Snippet))
	}
	return Figure(Class("evidence"), FigCaption(place(x.Path, x.Start, x.Outside || x.Stale), g.If(x.Stale, g.Group{badge(atom.Stale), muted(txt("the source no longer says this"))})),
		BlockQuote(txt(strings.TrimLeft(x.Before, "\n")), quote, txt(strings.TrimRight(x.After, "\n"))))
}

func (v *visit) atomDetail(it itemcmd.Item) (g.Node, error) {
	excerpts, err := call[documentcmd.ExcerptsOutput](v, "excerpts", input{"id": it.ID})
	review := func(verb, label string) g.Node {
		return action("review."+verb, input{"ids": it.ID, nextField: itemURL(it.ID)}, submit(label))
	}
	return g.Group{
		card("", Dl(Class("facts"), g.If(it.Body != it.Title, row("It says", prose(it.Body))),
			row("Kind", txt(words(string(it.Kind))+" "), badge(it.Severity)), row("Confidence", txtf("%.2f ", it.Confidence), g.If(it.Verified, badge("verified"))),
			g.If(it.Domain != "", row("Area", txt(it.Domain))),
			g.If(len(it.Entities) > 0, row("Names", g.Map(it.Entities, func(m atom.Mention) g.Node {
				return A(Class("cite"), Href(href("/knowledge", "entity", m.Name)), txt(m.Name))
			})))),
			Div(Class("buttons"), g.If(!it.Verified || it.Status != atom.Active, review(atom.Confirm, "Confirm")),
				g.If(it.Status != atom.Dismissed, review(atom.Dismiss, "Dismiss")), g.If(it.Status != atom.Obsolete, review(atom.MakeOld, "No longer true"))),
			fold("Edit", action("review.edit", input{"id": it.ID, nextField: itemURL(it.ID)}, longField("What it says", "body", it.Body, Required()), primary("Save")))),
		card("Evidence", g.Map(excerpts.Items, evidence)),
	}, err
}

func contradictionsPage(v *visit) (screen, error) {
	l, err := call[itemcmd.ItemList](v, "list", v.paged(input{"type": contradiction.Type}))
	return v.knowledgeScreen("Contradictions",
		g.If(l.Total == 0, card("", empty("No contradiction is known.", "Statements are compared whenever the documents are read, or a decision or requirement is recorded."))),
		g.Map(l.Items, func(it itemcmd.Item) g.Node { return contradictionCard(it, v.with()) }), v.pager(len(l.Items), l.Total, l.Next)), err
}

func contradictionCard(it itemcmd.Item, next string) g.Node {
	var sides g.Group
	bothAtoms := true // a merge cannot change a record's words
	for i, s := range it.Sides {
		where := muted(txt("recorded in the ledger"))
		if s.Path != "" {
			where = place(s.Path, s.Line, strings.HasPrefix(s.Path, "stdin:"))
		}
		bothAtoms = bothAtoms && s.Path != ""
		sides = append(sides, Div(Class("side"), P(Strong(txt("AB"[i:i+1])), Span(Class("kind"), txt(words(s.Kind))), g.If(s.Status != atom.Active, badge(s.Status))),
			P(link(itemURL(s.ID), prose(s.Text))), where))
	}
	a := it.Assessment
	verdict := P(txt(strings.Trim(words(it.Resolution)+": "+it.Rationale, ": ")))
	if it.Status == contradiction.Open || it.Status == contradiction.Investigating {
		keep := func(side, label string) g.Node {
			suggested := strings.TrimPrefix(a.Decision, "keep_") == side && a.Confidence > 0.5 // a weak guess should not lead the hand
			return submit(label, Name("keep"), Value(side), g.If(suggested, Class("primary")))
		}
		verdict = g.Group{
			P(Class("muted"), txtf("Suggested: %s (confidence %.2f; %s)", words(a.Decision), a.Confidence, words(strings.Join(a.ReasonCodes, ", ")))),
			// The first button is the one that Enter presses, and it is disabled so that Enter decides nothing.
			action("review.resolve", input{"id": it.ID, "ids": it.ID, nextField: next}, submit("", Disabled(), Hidden("")), field("Your rationale", "why", "", Required()),
				Div(Class("buttons"), keep("a", "Keep A"), keep("b", "Keep B"), keep("both", "Keep both"),
					submit("Dismiss: no conflict", FormAction("/do/review.dismiss"), FormNoValidate()))),
			g.If(bothAtoms, fold("Merge them into one statement", action("review.resolve", input{"id": it.ID, "keep": "merge", nextField: next},
				longField("The statement that replaces the two", "body", "", Required()), field("Your rationale", "why", "", Required()), primary("Merge")))),
		}
	}
	return Section(Class("card contradiction"), H2(link(itemURL(it.ID), txt(cmp.Or(it.Explanation, "These two disagree"))), badge(it.Severity), badge(it.Status)), Div(Class("sides"), sides), verdict)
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
	period := g.If(name == string(view.Changes), Div(P(Class("muted"), txt(out.Title)), filters(v.URL.Path, field("Since", "since", v.param("since"), Type("date")))))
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
		sections = append(sections, Section(heading(prose(s.Title), badge(s.State)), list(g.Map(s.Statements, func(st view.Statement) g.Node { return Li(statement(out.View, s, st)) })),
			g.If(len(s.Statements) == 0, P(Class("muted"), txt("What this section cited has changed. Read the documents again."))),
			g.If(s.LeftOut > 0, P(Class("muted"), prose(s.More())))))
	}
	tab := brief.Label(name)
	if name == string(view.PRD) {
		tab = "PRD"
	}
	return v.knowledgeScreen(tab, period, Article(Class("card document"), g.If(len(sections) == 0, empty("There is nothing to show yet.", noAtoms)), sections,
		g.If(out.LeftOut != "", P(Class("muted"), txt("Left out: "+out.LeftOut+"."))),
		g.If(len(out.Figures) > 0, Section(H2(txt("Coverage")), Dl(Class("facts"), g.Map(out.Figures, func(f view.Figure) g.Node { return row(f.Name, txtf("%d", f.Value)) })))))), nil
}

func statement(v view.View, s view.Section, st view.Statement) g.Node {
	var adoption g.Node
	switch {
	case st.Task != "":
		adoption = A(Class("cite"), Href(itemURL(st.Task)), txt("adopted as a task"))
	case st.ID != "":
		adoption = Div(Class("inline"), action("task.adopt", input{"id": st.ID}, submit("Adopt")))
	}
	after := s.Aside(view.Statement{After: st.After})
	return g.Group{badge(st.Label), g.If(st.Label != "", txt(" ")), Strong(prose(st.Topic)), prose(strings.TrimPrefix(st.Text, st.Topic)), g.If(after != "", muted(txt(after))),
		g.Map(st.Cites, func(id event.ItemID) g.Node { return A(Class("cite"), Href(itemURL(id)), txt(v.Place(id))) }), adoption}
}
