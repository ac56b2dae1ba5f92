package web

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
)

func contradictionsPage(v *visit) (screen, error) {
	l, err := call[itemcmd.ItemList](v, "list", v.paged(input{"type": contradiction.Type, "status": v.param("status")}))
	nothing := empty("No contradiction is known.", "Statements are compared whenever the documents are read, or a decision or requirement is recorded.")
	if v.filtered("status") {
		nothing = v.nothingMatches()
	}
	return v.knowledgeScreen("Contradictions",
		v.statusPills(entry{"All", ""}, entry{"Open", contradiction.Open}, entry{"Being looked into", contradiction.Investigating},
			entry{"Resolved", contradiction.Resolved}, entry{"Dismissed", contradiction.Dismissed}),
		g.If(l.Total == 0, card("", nothing)),
		g.Map(l.Items, func(it itemcmd.Item) g.Node { return contradictionCard(it, v.with()) }), v.pager(len(l.Items), l.Total, l.Next)), err
}

// contradictionCard shows the two sides, and what was decided or can be. Next is the page to come back to.
func contradictionCard(it itemcmd.Item, next string) g.Node {
	var sides g.Group
	for i, s := range it.Sides {
		where := muted(txt("recorded in the ledger"))
		if s.Path != "" {
			where = place(s.Path, s.Line, false)
		}
		sides = append(sides, Div(Class("side"), P(Strong(txt("AB"[i:i+1])), Span(Class("kind"), txt(words(s.Kind))), g.If(s.Status != atom.Active, badge(s.Status))),
			P(link(itemURL(s.ID), prose(s.Text))), where))
	}
	var verdict g.Node
	switch it.Status {
	case contradiction.Open, contradiction.Investigating:
		verdict = resolutionForms(it, next)
	case contradiction.Resolved, contradiction.Dismissed:
		verdict = Div(Class("heading"), Span(Class("grow"), txt(strings.Trim(resolutionWords(it.Resolution)+": "+it.Rationale, ": "))),
			action("reopen", about(it, nextField, next), submit("Reopen")))
	}
	return Section(Class("card contradiction"), ID("item-"+string(it.ID)),
		H2(link(itemURL(it.ID), txt(cmp.Or(it.Explanation, "These two disagree"))), badgeSaying(it.Severity, it.Severity+" severity"), badge(it.Status)), Div(Class("sides"), sides), verdict)
}

func resolutionWords(resolution string) string {
	return map[string]string{contradiction.KeepA: "Keep A", contradiction.KeepB: "Keep B", contradiction.KeepBoth: "Keep both", contradiction.Merge: "Merge"}[resolution]
}

func resolutionForms(it itemcmd.Item, next string) g.Node {
	a, suggestion := it.Assessment, ""
	if a.Confidence > 0.5 { // a weak guess should not lead the hand
		suggestion = a.Decision
	}
	keep := func(resolution string) g.Node {
		return submit(resolutionWords(resolution), Name("keep"), Value(strings.TrimPrefix(resolution, "keep_")), g.If(resolution == suggestion, Class("primary")))
	}
	// A merge cannot change a record's words.
	hasRecord := slices.ContainsFunc(it.Sides, func(s contradiction.Side) bool { return s.Path == "" })
	return g.Group{
		g.If(suggestion != "", P(Class("muted"), txtf("Suggested: %s (%s)", resolutionWords(suggestion), words(strings.Join(a.ReasonCodes, ", "))))),
		// The first button is the one that Enter presses, and it is disabled so that Enter decides nothing.
		action("review.resolve", about(it, nextField, next), submit("", Disabled(), Hidden("")), box("why", "", "", Required()),
			Div(Class("buttons"), keep(contradiction.KeepA), keep(contradiction.KeepB), keep(contradiction.KeepBoth),
				submit("Dismiss: no conflict", FormAction("/do/review.dismiss"), FormNoValidate()),
				g.If(it.Status == contradiction.Open, submit("Look into it", FormAction("/do/review.investigate"), FormNoValidate())))),
		g.If(!hasRecord, fold("Merge them into one statement", action("review.resolve", about(it, "keep", "merge", nextField, next),
			longBox("body", "the one that replaces the two", "", Required()), box("why", "", "", Required()), primary("Merge")))),
	}
}
