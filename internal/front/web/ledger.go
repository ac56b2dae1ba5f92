package web

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/gate/task"
	"annals/internal/knowledge/atom"
	"annals/internal/memory/brief"
	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/provenance/rejected"
	"annals/internal/store/item"
)

func (v *visit) ledgerScreen(tab string, children ...g.Node) screen {
	tabs := []entry{{"Records", "/ledger"}, {"Recurring failures", "/ledger/recurring"}, {"Candidates", href("/ledger", "type", candidate.Type)}, {"Rejected paths", href("/ledger", "type", rejected.Type)}}
	if v.offers("add") {
		tabs = append(tabs, entry{"Add a record", "/ledger/new"})
	}
	return screen{title: tab, area: "Ledger", body: g.Group{H1(txt("Ledger")), bar("tabs", "Ledger", tab, tabs...), g.Group(children)}}
}

func ledgerPage(v *visit) (screen, error) { //nolint:unparam // every page has this shape
	capability, in := "list", input{"type": v.param("type"), "status": v.param("status"), "path": strings.TrimSpace(v.param("path"))}
	if v.filtered("q") {
		capability, in["query"] = "search", v.param("q")
		in["records"] = !v.caller.Replica // a hub has no other search
	}
	l, err := call[itemcmd.ItemList](v, capability, v.paged(in))
	rows := itemRows(l.Items, v.param("q"))
	switch {
	case err != nil: // such as a path outside the repository, which the filters should stay to mend
		rows = v.failure(nil, err)
	case l.Total == 0 && v.filtered("q", "status", "path"):
		rows = v.nothingMatches()
	case l.Total == 0 && v.filtered("type"):
		rows = empty("There is none of this type.", "")
	case l.Total == 0:
		rows = empty("There are no records yet.", "A failure with its fix, a decision or a surprise is worth writing down: add a record here, or with `annals add`.")
	}
	types := slices.Concat([]string{""}, record.Types(), []string{rule.Type, candidate.Type, rejected.Type, task.Type, atom.Type})
	statuses := slices.Concat([]string{
		"", record.StatusActive, record.StatusOpen, record.StatusAnswered, failure.StatusSeen, failure.StatusRecurring, failure.StatusSettled,
		failure.StatusBreached, failure.StatusFlaky, failure.StatusLapsed, rule.Unproven, rule.Proven, rule.Retired,
		rejected.Noticed, candidate.StatusShelved, candidate.StatusAccepted, candidate.StatusDismissed, item.StatusRetracted,
	}, record.RequirementStatuses())
	tab := map[string]string{candidate.Type: "Candidates", rejected.Type: "Rejected paths"}[v.param("type")]
	s := v.ledgerScreen(cmp.Or(tab, "Records"),
		v.filters(v.filter("Words", "q", Type("search")), choice("Type", "type", v.param("type"), types...),
			choice("Status", "status", v.param("status"), statuses...), v.filter("Path", "path")),
		g.If(v.param("type") == rejected.Type, P(Class("muted"), txt("These have been noticed so far. More may be, as you open files and sessions."))),
		card("", rows), v.pager(len(l.Items), l.Total, l.Next),
		g.If(v.filtered("q") && !v.caller.Replica, P(link(href("/search", "q", v.param("q")), txt("Look for these words in documents and sessions too")))))
	s.live = true
	return s, nil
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
		box("title", "", "", Required()),
		g.Map(record.Required(typ), func(name string) g.Node {
			return recordBox(typ, name, "", g.If(typ != record.Question || name == "asked", Required()))
		}),
		g.If(typ == record.Failure, longBox("output", "of the failing command, by which it is recognised next time (optional)", "")),
		longBox("paths", "the files or folders that it concerns, one a line (optional)", ""), primary("Record it")))), nil
}

func recurringPage(v *visit) (screen, error) {
	l, err := call[itemcmd.ItemList](v, "list", v.paged(input{"recurring": true, "status": v.param("status")}))
	nothing := empty("No failure has been seen twice.", "Once is an incident. Twice is a pattern, and then this page asks: rule, skill or neither?")
	if v.filtered("status") {
		nothing = v.nothingMatches()
	}
	return v.ledgerScreen("Recurring failures",
		v.statusPills(entry{"All", ""}, entry{"Undecided", failure.StatusRecurring}, entry{"The rule did not hold", failure.StatusBreached}, entry{"Settled", failure.StatusSettled}),
		g.If(l.Total == 0, card("", nothing)),
		g.Map(l.Items, func(it itemcmd.Item) g.Node {
			return Section(Class("card"), H2(link(itemURL(it.ID), prose(it.Title)), badge(it.Status)),
				P(Class("muted"), prose(brief.Gist(it.Item, brief.FullDetail))), occurrenceChart(it.Occurrences), v.distilQuestion(it))
		}), v.pager(len(l.Items), l.Total, l.Next)), err
}

// statusPills filters this page by status. Each entry is a label and a status, which is "" for any.
func (v *visit) statusPills(statuses ...entry) g.Node {
	current := ""
	for i, e := range statuses {
		if e.url == v.param("status") {
			current = e.label
		}
		statuses[i].url = href(v.URL.Path, "status", e.url)
	}
	return bar("pills", "Status", current, statuses...)
}
