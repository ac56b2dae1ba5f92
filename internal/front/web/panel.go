package web

import (
	"fmt"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/provenance/ask"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/rejected"
	"annals/internal/text"
	"annals/internal/workflow/why"
)

// panel gives the chain behind the picked band.
func (w *whyScreen) panel() g.Node {
	if len(w.why.Bands) == 0 {
		return nil
	}
	b := w.why.Bands[0]
	class, name := look(b.Line)
	lines := fmt.Sprint("Line ", b.Start)
	if b.End > b.Start {
		lines = fmt.Sprintf("Lines %d to %d", b.Start, b.End)
	}
	return g.Group{
		Header(H2(txt(lines)), Span(Class("label "+class), swatch(class), txt(name)), P(Class("muted"), txt(writer(b.Line)), g.If(b.Basis != blame.Git, txtf(" · %s", b.Basis)))),
		w.askBox(), w.scrubbedStep(), w.chain(b),
		g.If(len(b.Rejected) > 0, Section(H3(txt("Rejected paths")), g.Map(b.Rejected, rejectedPath))),
		w.versions("Earlier versions", b.Earlier), w.versions("Changed since", b.Later),
		g.If(len(b.Items) > 0, Section(H3(txt("Recorded")), Ul(Class("plain"), g.Map(b.Items, func(it why.Item) g.Node {
			return Li(Span(Class("kind"), txt(it.Type)), link(itemURL(it.ID), prose(it.Title)))
		})))),
	}
}

// cite is citation, but a step is shown here, by the scrubber.
func (w *whyScreen) cite(c string) g.Node {
	if id, step, isStep := strings.Cut(c, ":"); isStep {
		return A(Class("cite"), Href(w.atStep(id, step)), Data("swap", ""), txt("step "+step))
	}
	return citation(c)
}

func (w *whyScreen) askBox() g.Node {
	var answer g.Node
	switch {
	case len(w.why.Answer) > 0:
		answer = g.Group{
			g.Map(w.why.Answer, func(s ask.Sentence) g.Node { return P(prose(s.Text), g.Map(s.Citations, w.cite)) }),
			P(Class("muted small"), g.If(w.why.Model == "", txt("Quoted from what was recorded.")), g.If(w.why.Model != "", txtf("Written by %s from what it cites.", w.why.Model))),
		}
	case w.param("ask") != "":
		answer = P(Class("muted"), txt("Nothing recorded about these lines answers that."))
	}
	return g.Group{
		Form(Class("ask"), Method("get"), Action(href(w.URL.Path)), Data("swap", ""), hidden("line", w.picked[0].Line),
			Input(ID("ask"), Name("ask"), Value(w.param("ask")), Placeholder("Ask why…"), Aria("label", "Ask why"), Required(), AutoComplete("off")), primary("Ask")),
		g.If(answer != nil, Div(ID("answer"), Class("answer"), Role("status"), answer)),
	}
}

func (w *whyScreen) scrubbedStep() g.Node {
	if w.step == 0 {
		return nil
	}
	step := w.session.Steps[w.step-1]
	return Section(ID("step"), Class("step-card"), w.stepBody(w.session.ID, step, true), forkForm(w.session.ID, step.Number))
}

func (w *whyScreen) chain(b why.Band) g.Node {
	var links g.Group
	add := func(title string, children ...g.Node) { links = append(links, Li(H3(txt(title)), g.Group(children))) }
	if q := b.Intent; q != nil && q.Kind != "commit" {
		add("Intent", P(Class("kept"), prose(q.Text), w.cite(q.Citation)))
	}
	if a := b.Attempt; a != nil {
		number := ""
		if a.Number > 0 {
			number = fmt.Sprintf("#%d by ", a.Number)
		}
		step := muted(txtf(", step %d. Only its summary is in this clone.", b.Step))
		if a.Whole {
			step = w.cite(why.Cite(a.Session, b.Step))
		}
		add("Attempt", P(txt(number+a.Agent+" on "), day(b.Time), step),
			g.If(len(b.Read) > 0, P(Class("muted"), txt("It had read "), g.Map(b.Read, func(q why.Quote) g.Node { return g.Group{Code(txt(q.Text)), w.cite(q.Citation), txt(" ")} }))))
	}
	add("Reasoning", g.Map(b.Reasoning, func(q why.Quote) g.Node { return BlockQuote(Class("kept"), prose(q.Text), w.cite(q.Citation)) }),
		g.If(len(b.Reasoning) == 0, P(Class("muted"), txt("No reason was recorded."))))
	if len(b.Tests) > 0 {
		add("Tests", g.Map(b.Tests, func(t why.Test) g.Node { return P(Code(txt(t.Name)), txt(" "+t.Standing()), w.cite(t.Citation)) }))
	}
	add("Commits", g.Map(b.Commits, commitLine), g.If(b.Commit == "", P(Class("muted"), txt("These lines are not committed yet."))))
	return Ol(Class("chain"), links)
}

func commitLine(c why.Commit) g.Node {
	return P(txt(c.Subject), citation(c.ID), Br(), muted(txt(c.Author+", "), day(c.Time)))
}

func rejectedPath(p rejected.Path) g.Node {
	return Div(Class("rejected"), P(prose(p.Reason), citation(string(p.ID))), diff(p.Diff))
}

func (w *whyScreen) versions(title string, all []why.Version) g.Node {
	return g.If(len(all) > 0, Section(H3(txt(title)), g.Map(all, func(v why.Version) g.Node {
		var about g.Group
		if v.Line > 0 {
			about = append(about, A(Href(w.atLine(v.Line)), Data("swap", ""), txtf("Line %d", v.Line)), txt(": "))
		}
		switch {
		case v.Session != "":
			about = append(about, txt(string(v.Agent)), w.cite(why.Cite(v.Session, v.Step)))
			if v.Intent != nil {
				about = append(about, muted(txt(" for "+text.Line(v.Intent.Text, 100))))
			}
		case v.Commit != nil:
			about = append(about, txt(v.Commit.Author+": "+v.Commit.Subject), citation(v.Commit.ID))
		}
		return Div(P(about), g.If(v.Text != "", Pre(TabIndex("0"), txt(strings.TrimSpace(v.Text)))))
	})))
}
