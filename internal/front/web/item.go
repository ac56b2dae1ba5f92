package web

import (
	"encoding/json"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/gate/task"
	"annals/internal/knowledge"
	"annals/internal/memory/brief"
	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/provenance/rejected"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

func itemPage(v *visit) (screen, error) {
	out, err := call[itemcmd.ShowOutput](v, "show", input{"id": v.PathValue("id")})
	if err != nil {
		return screen{area: "Ledger"}, err
	}
	it, s := out.Item, screen{title: out.Title, area: "Ledger"}
	var own g.Node
	switch {
	case it.Removed():
	case knowledge.Owns(it.Type) && !v.offers("excerpts"): // whether it still stands is for a checkout to say
	case it.Extracted != nil:
		own, err = v.atomDetail(it)
	case it.Disputed != nil:
		own = contradictionCard(it, itemURL(it.ID))
	case it.Named != nil:
		own = entityDetail(it)
	case it.Standing != nil:
		own, s.area = v.taskDetail(out), "Gate"
	case it.Facts != nil:
		own = v.failureDetail(it)
	case it.Guarding != nil:
		own = ruleDetail(it)
	case !v.offers("amend"): // what follows are forms
	case it.Type == record.Question && it.Status == record.StatusOpen:
		own = card("Can you answer it?", action("answer", input{"id": it.ID},
			longField("The answer", "text", "", Required()), field("Who gave it, if not you", "by", ""), primary("Record the answer")))
	case it.Type == candidate.Type && it.Status == candidate.StatusOpen, it.Type == rejected.Type && (it.Status == rejected.Noticed || it.Status == rejected.Confirmed):
		own = card("Is it worth recording?", action("accept", input{"id": it.ID}, primary("Accept it as a record")),
			fold("Dismiss it", action("dismiss", input{"id": it.ID}, field("Why", "why", "", Required()), submit("Dismiss"))))
	}
	if knowledge.Owns(it.Type) {
		s.area = "Knowledge"
	}
	s.body = g.Group{
		H1(prose(it.Title)),
		P(Class("about"), badge(it.Status), muted(txtf("%s %s · %s · ", it.Type, it.ID, it.Place), day(it.CreatedAt))),
		v.fieldsCard(it), own, linksCard(out), historyCard(out.History),
	}
	return s, err
}

func (v *visit) fieldsCard(it itemcmd.Item) g.Node {
	amendable := v.offers("amend") && !it.Removed() && (record.Required(it.Type) != nil || it.Type == task.Type && it.Wave > 0 || it.Guarding != nil)
	if len(it.Fields) == 0 && !amendable {
		return nil
	}
	return card("", Dl(Class("facts"),
		g.Map(record.FieldOrder(it.Item), func(name string) g.Node { return row(brief.Label(name), fieldValue(name, it.Fields[name])) }),
		g.If(len(it.Paths) > 0, row("Paths", g.Map(it.Paths, func(p string) g.Node {
			if item.IsGlob(p) || !v.offers("blame") {
				return Div(Code(txt(p)))
			}
			return Div(link(fileURL(p, 0), Code(txt(p))))
		}))),
		g.Map(it.Conflicts, func(c item.Conflict) g.Node {
			return row("Conflict", txtf("%s was also set to %q. Amending it settles this.", c.Field, c.Values[1:]))
		})), g.If(amendable, amendForm(it)))
}

func fieldValue(name, value string) g.Node {
	switch {
	case value == item.Unknown:
		return muted(txt("unknown; ask the owner and record the answer"))
	case strings.HasPrefix(value, "--- a/"):
		return diff(value)
	case name == candidate.FieldOutput, name == rule.FieldCommand, name == rule.FieldForbid: // their backquotes and spaces are their own
		return Pre(TabIndex("0"), txt(value))
	}
	return Span(Class("kept"), prose(value))
}

func (v *visit) failureDetail(it itemcmd.Item) g.Node {
	const shown = 20
	latest := it.Occurrences[max(len(it.Occurrences)-shown, 0):]
	return card("Seen "+text.Plural(len(it.Occurrences), "time"), occurrenceChart(it.Occurrences),
		Ul(Class("rows"), g.Map(latest, func(o failure.Occurrence) g.Node {
			return Li(Span(Class("kind"), txt(o.Date)), Span(Class("grow"), txt(text.Line(o.Note, 200))), badge(o.Source))
		})), excerptOf(it.Signatures), v.distilQuestion(it))
}

func excerptOf(signatures []failure.Signature) g.Node {
	if len(signatures) == 0 || signatures[0].Excerpt == "" {
		return nil
	}
	return fold("As it was first seen", Pre(TabIndex("0"), txt(signatures[0].Excerpt)))
}

func ruleDetail(it itemcmd.Item) g.Node {
	proof := it.Proof
	if it.Status != rule.Proven || proof == nil {
		return card("Proof", P(txt(strings.TrimPrefix(it.Lapse+". It blocks nothing until it is proven: ", ". ")), Code(txtf("annals rule prove %.8s --help", it.ID))))
	}
	return card("Proof", P(txt("Proven on "), day(it.ProvenAt), txt(".")), Dl(Class("facts"),
		g.If(proof.FailsAt != "", row("It failed at", citation(proof.FailsAt))), g.If(proof.FailsWith != "", row("It failed with", diff(proof.FailsWith))),
		g.If(proof.Output != "", row("It printed", Pre(TabIndex("0"), txt(proof.Output)))),
		g.If(proof.Matches != "", g.Group{row("It refuses", Code(txt(proof.Matches))), row("It allows", Code(txt(proof.Allows)))})))
}

func linksCard(out itemcmd.ShowOutput) g.Node {
	one := func(label string, id event.ItemID) g.Node {
		title, here := out.TitleOf(id)
		if !here {
			return Li(Span(Class("kind"), txt(label)), muted(txtf("%s, which this branch lacks", id)))
		}
		return Li(Span(Class("kind"), txt(label)), link(itemURL(id), prose(title)))
	}
	return g.If(len(out.Links)+len(out.Backlinks) > 0 && out.Disputed == nil, card("Links", Ul(Class("rows"),
		g.Map(out.Links, func(l item.Link) g.Node { return one(words(l.Type)+" →", l.To) }),
		g.Map(out.Backlinks, func(l itemcmd.Backlink) g.Node { return one("← "+words(l.Type), l.From) }))))
}

func historyCard(history []itemcmd.Happening) g.Node {
	const shown = 100
	latest := slices.Clone(history[max(len(history)-shown, 0):])
	slices.Reverse(latest)
	return card("History", Ul(Class("rows"), g.Map(latest, func(h itemcmd.Happening) g.Node {
		_, verb, _ := strings.Cut(string(h.Op), ".")
		body, _ := json.MarshalIndent(h.Body, "", "  ") // it was decoded from JSON
		return Li(Details(Class("fold grow"), Summary(Strong(txt(verb)), txt(" by "+h.Actor.String()), muted(txt(" · "+h.Time.Format("2 Jan 2006, 15:04")+" UTC"))),
			Pre(TabIndex("0"), txt(text.Cut(string(body), 8000)))), g.If(h.Place != item.Saved, badge(string(h.Place))))
	})), g.If(len(history) > shown, P(Class("muted"), txtf("And %d earlier events.", len(history)-shown))))
}
