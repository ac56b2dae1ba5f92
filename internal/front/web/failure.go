package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/memory/failure"
	"annals/internal/memory/rule"
	"annals/internal/provenance/session"
	"annals/internal/store/item"
	"annals/internal/text"
)

func (v *visit) failureDetail(it itemcmd.Item) g.Node {
	const shown = 8
	isLearnt := failure.IsLearnt(it.Item)
	var rows g.Group
	for i, o := range slices.Backward(it.Occurrences) {
		canSplit := v.offers("split") && len(it.Occurrences) > 1 && it.Place != item.Unmerged && !isLearnt
		rows = append(rows, Li(Span(Class("kind"), txt(writtenOut(o.Date))),
			Div(Class("grow"), v.occurrenceNote(o), g.If(canSplit, splitForm(it, i+1))), g.If(o.Source != failure.SourceSession, badge(o.Source))))
	}
	latest := min(len(rows), shown)
	return card("Seen "+text.Plural(len(it.Occurrences), "time"), occurrenceChart(it.Occurrences),
		Ul(Class("rows"), rows[:latest]),
		g.If(len(rows) > latest, fold(text.Plural(len(rows)-latest, "earlier occurrence"), Ul(Class("rows"), rows[latest:]))),
		excerptOf(it.Signatures),
		g.If(v.offers("occurred"), fold("It happened again", action("occurred", about(it), box("note", "where, or what sets this time apart", "", Required()), submit("Count it")))),
		g.If(isLearnt && v.offers("dismiss"), fold("Stop telling agents of it", action("dismiss", about(it), box("why", "", "", Required()), submit("Dismiss")))),
		v.distilQuestion(it))
}

// occurrenceNote gives an occurrence's note. One that was seen in a session has its step for a note.
func (v *visit) occurrenceNote(o failure.Occurrence) g.Node {
	id, _, isStep := strings.Cut(o.Note, ":")
	if o.Source != failure.SourceSession || !isStep || !v.offers("session.show") {
		return Span(Class("kept"), txt(o.Note))
	}
	return g.Group{prose(cmp.Or(v.sessionTitle(session.ID(id)), "A session of another clone")), citation(o.Note)}
}

func splitForm(it itemcmd.Item, occurrence int) g.Node {
	return Div(Class("small"), fold("This was another failure", action("split", about(it, "occurrence", occurrence),
		box("title", "of the other failure", "", Required()), submit("Split it off"))))
}

func excerptOf(signatures []failure.Signature) g.Node {
	if len(signatures) == 0 || signatures[0].Excerpt == "" {
		return nil
	}
	return fold("As it was first seen", preformatted(signatures[0].Excerpt))
}

// distilQuestion asks "rule, skill or neither?", or gives the answer and a way to change it.
func (v *visit) distilQuestion(it itemcmd.Item) g.Node {
	var settled g.Node
	if d := it.Distilled; d != nil && it.Status != failure.StatusBreached {
		settled = P(txt("Settled as "), link(href("/items/"+d.Decision), txt(d.As)), txt(": "+d.Why))
	}
	answer := func(as, label, help string, boxes ...g.Node) g.Node {
		return fold(label, action("distil", about(it, "as", as), g.Group(boxes), longBox("why", help, "", Required()), primary("Record the answer")))
	}
	answers := Div(Class("answers"),
		answer(failure.AsRule, "A rule, which finish checks", "",
			box("command", "one that fails when the mistake is there", ""),
			longBox("paths", "those whose change runs the command, one a line", strings.Join(it.Paths, "\n")),
			box("forbid", "in place of a command: a regular expression for shell commands to refuse", "")),
		answer(failure.AsSkill, "A skill, which agents read", "and what to do"),
		answer(failure.AsNeither, "Neither", ""))
	switch {
	case !v.offers("distil"):
		return settled
	case it.Place == item.Unmerged:
		return Div(Class("question"), settled, P(Class("muted"), txt(unmergedNote(it)+`, so "rule, skill or neither?" can be answered only there, or after a merge.`)))
	case settled != nil:
		return Div(Class("question"), settled, fold("Change the answer", Div(Class("nested"), answers, action("reopen", about(it), submit("Take the answer back")))))
	}
	return Div(Class("question"), g.If(it.Status == failure.StatusBreached, P(Class("notice"), txt(failure.Question(it.Item)))), H3(txt("Rule, skill or neither?")), answers)
}

func (v *visit) ruleDetail(it itemcmd.Item) g.Node {
	var retire g.Node
	if v.offers("rule.retire") && it.Status != rule.Retired && it.Place != item.Unmerged {
		retire = fold("Retire it", action("rule.retire", about(it), box("why", "", "", Required()), submit("Retire")))
	}
	proof := it.Proof
	switch {
	case it.Status == rule.Retired:
		return nil
	case it.Status != rule.Proven || proof == nil:
		return card("Proof", g.If(it.Lapse != "", P(txt(sentence(it.Lapse)))), P(txt("It blocks nothing until it is proven able to fail.")), v.proofForm(it), retire)
	}
	return card("Proof", P(txt("Proven on "), day(it.ProvenAt), txt(".")),
		Dl(Class("facts"),
			g.If(proof.FailsAt != "", row("It failed at", citation(proof.FailsAt))),
			g.If(proof.FailsWith != "", row("It failed with", diff("", proof.FailsWith, ""))),
			g.If(proof.Output != "", row("It printed", preformatted(proof.Output))),
			g.If(proof.Matches != "", g.Group{row("It refuses", Code(txt(proof.Matches))), row("It allows", Code(txt(proof.Allows)))})),
		retire)
}

// proofForm proves a rule, or says why that cannot be done here.
func (v *visit) proofForm(it itemcmd.Item) g.Node {
	isPattern := it.Fields[rule.FieldForbid] != ""
	switch {
	case !v.offers("rule.prove"):
		return nil
	case it.Place == item.Unmerged:
		return P(Class("muted"), txt(unmergedNote(it)+", so it can be proven or retired only there, or after a merge."))
	case !v.caller.MayRunStored:
		how := "--fails-at COMMIT"
		if isPattern {
			how = "--matches COMMAND --allows COMMAND"
		}
		return P(Class("muted"), prose(fmt.Sprintf("This server may not prove rules, since a proof can run stored commands. "+
			"Start it with `annals serve --allow-commands`, or run `annals rule prove %.8s %s`.", it.ID, how)))
	case isPattern:
		return action("rule.prove", about(it), box("matches", "it is not run", "", Required()), box("allows", "nor is this", "", Required()), primary("Prove it"))
	}
	return action("rule.prove", about(it), box("fails_at", "the check must fail there, and pass here", ""), longBox("fails_with", "in place of a commit", ""), primary("Prove it"))
}
