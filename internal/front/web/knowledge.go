package web

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/documentcmd"
	"annals/internal/app/itemcmd"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/entity"
	"annals/internal/knowledge/ingestion"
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
		card("", nothing, Ul(Class("rows"), g.Map(l.Items, atomRow))), v.pager(len(l.Items), l.Total, l.Next)), nil
}

// atomRow gives a statement and its place. It gives the quote too, unless the statement has all of its words.
func atomRow(it itemcmd.Item) g.Node {
	e := it.Extracted.Evidence[0]
	source, stated := Div(place(e.Path, e.Start, e.Outside)), text.SetOf(it.Body)
	if e.Stale || slices.ContainsFunc(slices.Collect(text.Terms(e.Snippet)), func(term string) bool { return !stated[term] }) {
		source = evidence(knowledge.Excerpt{Evidence: e})
	}
	return Li(Span(Class("kind"), txt(kindOf(it))), Div(Class("grow"), A(Class("quiet"), Href(itemURL(it.ID)), prose(it.Body)), source),
		g.If(it.Status != atom.Active, badge(it.Status)), g.If(it.Verified, badge("verified")))
}

func evidence(x knowledge.Excerpt) g.Node {
	quote, source := txt(x.Snippet), place(x.Path, x.Start, x.Outside)
	if x.Before+x.After != "" {
		quote = Mark(quote)
	}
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
			row("Severity", badge(it.Severity)), row("Confidence", txtf("%.2f ", it.Confidence), g.If(it.Verified, badge("verified"))),
			g.If(it.Domain != "", row("Area", txt(it.Domain))),
			g.If(len(it.Entities) > 0, row("Names", g.Map(it.Entities, func(m atom.Mention) g.Node { return entityChip(m.Name) })))),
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

func entityChip(name string) g.Node { return chip(href("/knowledge", "entity", name), name) }

func entityRow(term string, names []string) g.Node {
	return g.If(len(names) > 0, row(term, g.Map(names, entityChip)))
}

func entityDetail(it itemcmd.Item) g.Node {
	mentions := it.Mentions[:min(len(it.Mentions), pageSize)]
	return g.Group{
		g.If(len(it.Aliases) > 1 || len(it.ExternalIDs) > 0, card("", Dl(Class("facts"), row("Names", txt(strings.Join(it.Aliases, ", "))),
			g.If(len(it.ExternalIDs) > 0, row("Ids", Code(txt(strings.Join(it.ExternalIDs, ", ")))))))),
		g.If(len(it.UsedBy)+len(it.DependsOn) > 0, card("What uses it, and what it depends on", dependencyGraph(it.Title, it.UsedBy, it.DependsOn),
			Dl(Class("facts"), entityRow("Used by", it.UsedBy), entityRow("Depends on", it.DependsOn)))),
		card("What is known", Ul(Class("rows"), g.Map(mentions, func(m entity.Mention) g.Node {
			return Li(Span(Class("kind"), txt(words(string(m.Kind)))), A(Class("grow"), Href(itemURL(m.Atom)), prose(m.Body)), muted(place(m.Path, m.Line, false)))
		})), g.If(len(it.Mentions) > pageSize, P(link(href("/knowledge", "entity", it.Title), txt("All its atoms"))))),
	}
}
