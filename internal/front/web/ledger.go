package web

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/memory/brief"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store/item"
)

func (v *visit) ledgerScreen(tab string, children ...g.Node) screen {
	tabs := []entry{{"Records", "/ledger"}, {"Recurring failures", "/ledger/recurring"}}
	if v.offers("add") {
		tabs = append(tabs, entry{"Add a record", "/ledger/new"})
	}
	return screen{title: tab, area: "Ledger", body: g.Group{H1(txt("Ledger")), bar("tabs", "Ledger", tab, tabs...), g.Group(children)}}
}

func ledgerPage(v *visit) (screen, error) {
	capability, in := "list", input{"type": v.param("type"), "status": v.param("status"), "path": v.param("path")}
	if query := strings.TrimSpace(v.param("q")); query != "" {
		capability, in = "search", input{"query": query, "type": v.param("type")}
	}
	l, err := call[itemcmd.ItemList](v, capability, v.paged(in))
	rows := itemRows(l.Items)
	if len(l.Items) == 0 {
		rows = empty("Nothing matches.", "")
		if v.param("q")+v.param("type")+v.param("status")+v.param("path") == "" {
			rows = empty("Nothing is recorded yet.", "A failure with its fix, a decision or a surprise is worth writing down: use the form, or `annals add`.")
		}
	}
	s := v.ledgerScreen("Records",
		filters("/ledger", field("Words", "q", v.param("q"), Type("search")),
			choice("Type", "type", v.param("type"), slices.Concat([]string{""}, record.Types(), []string{"rule", "candidate", "rejected", "task", "atom"})...),
			g.If(capability == "list", g.Group{field("Status", "status", v.param("status")), field("Path", "path", v.param("path"))})),
		card("", rows), v.pager(len(l.Items), l.Total, l.Next))
	s.live = true
	return s, err
}

func newRecordPage(v *visit) (screen, error) { //nolint:unparam // every page has this shape
	typ := v.param("type")
	if record.Required(typ) == nil {
		typ = record.Failure
	}
	var types []entry
	for _, t := range record.Types() {
		types = append(types, entry{t, href("/ledger/new", "type", t)})
	}
	return v.ledgerScreen("Add a record", bar("pills", "Type", typ, types...), card("", action("add", input{"type": typ},
		field("Title", "title", "", Required()),
		g.Map(record.Required(typ), func(name string) g.Node {
			return recordField(typ, name, "", g.If(typ != record.Question || name == "asked", Required()))
		}),
		g.If(typ == record.Failure, longField("The failing command's output, by which it is recognised next time (optional)", "output", "")),
		longField("Files or folders that it concerns, one a line (optional)", "paths", ""), primary("Record it")))), nil
}

// recordField is the box for one of an item's fields.
func recordField(typ, name, value string, attributes ...g.Node) g.Node {
	if typ == record.Requirement && name == "status" {
		return choice("Status", "fields.status", value, record.RequirementStatuses()...)
	}
	return longField(brief.Label(name), "fields."+name, value, attributes...)
}

func amendForm(it itemcmd.Item) g.Node {
	return fold("Amend", action("amend", input{"id": it.ID}, field("Title", "title", it.Title, Required()),
		g.Map(record.FieldOrder(it.Item), func(name string) g.Node {
			switch value := it.Fields[name]; {
			case value == item.Unknown:
				return recordField(it.Type, name, "", Placeholder("unknown"))
			case it.Type == record.Failure && name == "symptom": // it stays as it was first seen
				return nil
			case slices.Contains(record.Required(it.Type), name):
				return g.Group{recordField(it.Type, name, value, Placeholder("unknown")), hidden(unknownField, "fields."+name)}
			default:
				return g.Group{recordField(it.Type, name, value), hidden(unsetField, "fields."+name)}
			}
		}),
		longField("Paths, one a line", "paths", strings.Join(it.Paths, "\n")), g.If(len(it.Paths) > 0, hidden(unsetField, item.PathsField)), primary("Save")))
}

func recurringPage(v *visit) (screen, error) {
	l, err := call[itemcmd.ItemList](v, "list", v.paged(input{"recurring": true}))
	return v.ledgerScreen("Recurring failures",
		g.If(l.Total == 0, card("", empty("No failure has been seen twice.", "Once is an incident. Twice is a pattern, and then this page asks: rule, skill or neither?"))),
		g.Map(l.Items, func(it itemcmd.Item) g.Node {
			return Section(Class("card"), H2(link(itemURL(it.ID), prose(it.Title)), badge(it.Status)),
				P(Class("muted"), prose(brief.Gist(it.Item, brief.FullDetail))), occurrenceChart(it.Occurrences), v.distilQuestion(it))
		}), v.pager(len(l.Items), l.Total, l.Next)), err
}

// distilQuestion asks "rule, skill or neither?", or gives the answer.
func (v *visit) distilQuestion(it itemcmd.Item) g.Node {
	if d := it.Distilled; d != nil && it.Status != failure.StatusBreached {
		return P(txt("Settled as "), link(href("/items/"+d.Decision), txt(d.As)), txt(": "+d.Why))
	}
	if !v.offers("distil") {
		return nil
	}
	answer := func(as, label, why string, fields ...g.Node) g.Node {
		return fold(label, action("distil", input{"id": it.ID, "as": as}, g.Group(fields), longField(why, "why", "", Required()), primary("Record the answer")))
	}
	return Div(Class("question"), g.If(it.Status == failure.StatusBreached, P(Class("notice"), txt(failure.Question(it.Item)))), H3(txt("Rule, skill or neither?")),
		answer(failure.AsRule, "A rule, which finish checks", "Why", field("A command that fails when the mistake is there", "command", ""),
			longField("The paths whose change runs it, one a line", "paths", strings.Join(it.Paths, "\n")), field("Or, in place of a command, a pattern of shell commands to refuse", "forbid", "")),
		answer(failure.AsSkill, "A skill, which agents read", "What to do"),
		answer(failure.AsNeither, "Neither", "Why not"))
}
