package web

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/whycmd"
	"annals/internal/memory/brief"
	"annals/internal/problem"
	"annals/internal/provenance/ask"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/rejected"
	"annals/internal/store/event"
	"annals/internal/text"
	"annals/internal/workflow/why"
)

// panel gives the step that is scrubbed to, and the chain behind the picked band.
func (w *whyScreen) panel() g.Node {
	if len(w.picked) == 0 {
		return nil
	}
	if w.part() == stepPart {
		return w.scrubbedStep()
	}
	first, last := w.picked[0], w.picked[len(w.picked)-1]
	target := fmt.Sprintf("%s:%d-%d", w.file.Path, first.Line, last.Line)
	out, err := call[whycmd.WhyOutput](w.visit, "why", input{"target": target, "rev": w.param("rev"), "ask": w.param("ask")})
	if err != nil {
		return w.barePanel(err)
	}
	b := out.Bands[0]
	return g.Group{
		w.scrubbedStep(), w.panelHead(b), w.askBox(out), w.chain(b),
		g.If(len(b.Rejected) > 0, Section(H3(txt("Rejected paths")), g.Map(b.Rejected, rejectedPath))),
		w.versions("Earlier versions", b.Earlier), w.versions("Changed since", b.Later),
		g.If(len(b.Items) > 0, Section(H3(txt("Recorded")), Ul(Class("plain"), g.Map(b.Items, func(it why.Item) g.Node {
			return Li(Span(Class("kind"), txt(it.Type)), link(itemURL(it.ID), prose(it.Title)))
		})))),
	}
}

// barePanel gives what blame knows of the picked lines, when the rest cannot be read.
func (w *whyScreen) barePanel(err error) g.Node {
	b := why.Band{Start: w.picked[0].Line, End: w.picked[len(w.picked)-1].Line, Line: w.picked[0]}
	var known g.Node
	if c := w.file.Commits[b.Commit]; c != nil {
		known = commitLine(why.Commit{ID: c.ID, Author: c.Author, Time: c.Time, Subject: c.Subject})
	}
	return g.Group{w.scrubbedStep(), w.panelHead(b), known, P(Class("notice"), prose("No more can be said of these lines: "+problem.From(err).Message))}
}

func (w *whyScreen) panelHead(b why.Band) g.Node {
	class, name := look(b.Line)
	basis := map[string]string{blame.Exact: "traced exactly", blame.Matched: "matched by content", blame.Imported: "by another tool's word"}[b.Basis]
	var before g.Node
	if c := w.file.Commits[b.Commit]; c != nil && !c.First {
		url := href("/commits/"+c.ID+"/before", "path", c.Path, "text", text.Cut(mostTelling(w.picked), longestSought))
		before = A(ID("before"), Href(url), txt("Blame before this change"))
	}
	return Header(H2(txt(linesName(b.Start, b.End))), g.If(name != "Commit only", Span(Class("label "+class), Title(meaningOf(b.Label)), swatch(class), txt(name))),
		A(Class("close"), Href(w.with("line", "", "ask", "", "step", "")), Aria("label", "Close"), txt("✕")),
		P(Class("muted"), dotted(txt(writer(b.Line)), g.If(basis != "", txt(basis)), before)))
}

// mostTelling returns the longest of some lines, which is the likeliest to stand only once in a diff.
func mostTelling(lines []blame.Line) string {
	return slices.MaxFunc(lines, func(a, b blame.Line) int { return len(a.Text) - len(b.Text) }).Text
}

// cite is citation, but a step is shown here, by the scrubber.
func (w *whyScreen) cite(c string) g.Node {
	if id, step, isStep := strings.Cut(c, ":"); isStep && event.IsItemID(id) {
		return chip(w.atStep(id, step), stepName(id, step), Data("swap", ""), Title("Step "+step+" of session "+id))
	}
	return citation(c)
}

func (w *whyScreen) askBox(out whycmd.WhyOutput) g.Node {
	var answer g.Node
	switch {
	case len(out.Answer) > 0:
		origin := "Quoted from what was recorded."
		if out.Model != "" {
			origin = "Written by " + out.Model + " from what it cites."
		}
		answer = g.Group{
			w.answerPlace(out.About),
			g.Map(out.Answer, func(s ask.Sentence) g.Node { return P(prose(s.Text), g.Map(s.Citations, w.cite)) }),
			P(Class("muted small"), txt(origin)),
		}
	case w.param("ask") != "":
		answer = P(Class("muted"), txt("Nothing recorded about this file answers that."))
	}
	return g.Group{
		Form(Class("ask"), Method("get"), Action(href(w.URL.Path)), Data("swap", ""), w.carried(),
			Input(ID("ask"), Name("ask"), Value(w.param("ask")), Placeholder("Ask why…"), Aria("label", "Ask why"), Required(), AutoComplete("off")), submit("Ask")),
		g.If(answer != nil, Div(ID("answer"), Class("answer"), Role("status"), answer)),
	}
}

// answerPlace leads to the lines that an answer is about, if those are not the picked ones.
func (w *whyScreen) answerPlace(about *why.Lines) g.Node {
	if about == nil || about.Start == w.picked[0].Line {
		return nil
	}
	return P(Class("small"), txt("About "), A(Href(w.atLine(about.Start)), Data("swap", ""), txt(strings.ToLower(linesName(about.Start, about.End)))))
}

func linesName(first, last int) string {
	if last > first {
		return fmt.Sprintf("Lines %d to %d", first, last)
	}
	return fmt.Sprint("Line ", first)
}

func (w *whyScreen) scrubbedStep() g.Node {
	s := w.scrubbed
	switch {
	case w.unopened != nil:
		e := problem.From(w.unopened)
		return Section(ID("step"), Class("step-card"), P(prose(sentence(e.Message)+" "+sentence(e.Hint))))
	case s == nil || s.step == 0:
		return Section(ID("step"), Hidden(""))
	}
	step := s.Steps[s.step-1]
	shown := stepView{Session: s.Session, rejected: w.rejectedIn(s.Session)}
	var changed g.Node
	isMarkedInFile := s.lastChange == s.step && s.showsPast()
	if step.Origin != "" && !isMarkedInFile {
		changed = change(step, w.changeAt(s.step), stepURL(s.ID, s.step))
	}
	return Section(ID("step"), Class("step-card"), shown.body(step, changed), forkForm(s.ID, step))
}

func (w *whyScreen) chain(b why.Band) g.Node {
	var links g.Group
	add := func(title string, children ...g.Node) { links = append(links, Li(H3(txt(title)), g.Group(children))) }
	if q := b.Intent; q != nil && q.Kind != "commit" {
		add("Intent", w.quote(*q, nil))
	}
	older := b.Commits
	if b.Attempt == nil && len(older) > 0 && older[0].ID == b.Commit {
		add("Commit", commitLine(older[0]))
		older = older[1:]
	}
	if b.Attempt != nil {
		add("Attempt", w.attempt(b))
	}
	switch {
	case len(b.Reasoning) > 0:
		add("Reasoning", g.Map(b.Reasoning, func(q why.Quote) g.Node { return w.quote(q, b.Rejected) }))
	case !b.HasReason():
		add("Reasoning", P(Class("muted"), txt("No reason was recorded.")))
	}
	for _, alike := range runsOf(b.Sources, func(s why.Source) string { return s.Kind }) {
		title := map[string]string{why.FromCommit: "Earlier reason"}[alike[0].Kind]
		add(cmp.Or(title, brief.Label(alike[0].Kind)), g.Map(alike, func(s why.Source) g.Node {
			return BlockQuote(Class("quote"), commitMessage(s.Text), w.cite(s.Citation))
		}))
	}
	if len(b.Tests) > 0 {
		add("Tests", g.Map(b.Tests, func(t why.Test) g.Node { return P(Code(txt(t.Name)), txt(" "+t.Standing()), w.cite(t.Citation)) }))
	}
	switch {
	case b.Commit == "":
		add("Commits", P(Class("muted"), txt("These lines are not committed yet.")), g.Map(older, commitLine))
	case len(older) == len(b.Commits):
		add("Commits", g.Map(older, commitLine))
	default:
		older = slices.DeleteFunc(slices.Clone(older), func(c why.Commit) bool { return namesCommit(b.Earlier, c.ID) })
		if len(older) > 0 {
			add("Before that", g.Map(older, commitLine))
		}
	}
	return Ol(Class("chain"), links)
}

// namesCommit reports whether one of some versions is shown under a commit's subject.
func namesCommit(versions []why.Version, id string) bool {
	return slices.ContainsFunc(versions, func(v why.Version) bool { return v.Session == "" && v.Commit != nil && v.Commit.ID == id })
}

// runsOf parts a list wherever the key changes.
func runsOf[T any](all []T, key func(T) string) (runs [][]T) {
	for i, one := range all {
		if i == 0 || key(one) != key(all[i-1]) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], one)
	}
	return runs
}

func (w *whyScreen) quote(q why.Quote, givenUp []rejected.Path) g.Node {
	said := markdown(q.Text)
	if q.Kind == "commit" {
		said = commitMessage(q.Text)
	}
	return BlockQuote(Class("quote"), said, w.cite(q.Citation), w.laterRejected(q.Citation, givenUp))
}

// laterRejected marks a cited step of the scrubbed session if what it argued for was given up.
func (w *whyScreen) laterRejected(citation string, givenUp []rejected.Path) g.Node {
	id, step, _ := strings.Cut(citation, ":")
	if w.scrubbed == nil || string(w.scrubbed.ID) != id {
		return nil
	}
	number, _ := strconv.Atoi(step)
	return rejectedBadge(rejectedSteps(w.scrubbed.Session, givenUp)[number])
}

func (w *whyScreen) attempt(b why.Band) g.Node {
	a := b.Attempt
	by := agentName(a.Agent)
	if a.Number > 0 {
		by = fmt.Sprintf("#%d by %s", a.Number, by)
	}
	step := muted(txtf(", step %d. It cannot be opened: this clone has only a summary of session %.8s.", b.Step, a.Session))
	if a.Whole {
		step = w.cite(why.Cite(a.Session, b.Step))
	}
	return g.Group{
		P(txt(by+" on "), day(b.Time), step),
		g.If(len(b.Read) > 0, Ul(Class("plain muted small"), g.Map(b.Read, func(q why.Quote) g.Node {
			return Li(Title(text.Safe(q.Text)), txt("It had read "+path.Base(q.Text)), w.cite(q.Citation))
		}))),
	}
}

func commitLine(c why.Commit) g.Node { return P(commitWords(c)) }

func commitWords(c why.Commit) g.Group {
	return g.Group{
		A(Class("quiet"), Href(commitURL(c.ID)), prose(c.Subject)), citation(c.ID), Br(),
		Span(Class("muted small"), txt(c.Author+", "), day(c.Time), g.If(c.Mechanical, txt("; it only moved, reformatted or renamed these lines"))),
	}
}

func rejectedPath(p rejected.Path) g.Node {
	return Div(Class("rejected"), givenUp(p.Path, p.Diff), P(Strong(txt("Why: ")), prose(p.Reason), citation(string(p.ID))))
}

func (w *whyScreen) versions(title string, all []why.Version) g.Node {
	return g.If(len(all) > 0, Section(H3(txt(title)), g.Map(all, func(v why.Version) g.Node {
		var about, line g.Group
		if v.Line > 0 {
			line = g.Group{A(Href(w.atLine(v.Line)), Data("swap", ""), txtf("Line %d", v.Line)), txt(": ")}
		}
		switch {
		case v.Session != "":
			about = append(about, txt(agentName(v.Agent)), w.cite(why.Cite(v.Session, v.Step)))
			if v.Intent != nil {
				about = append(about, muted(txt(" for "+text.Line(v.Intent.Text, 100))))
			}
		case v.Commit != nil:
			about = commitWords(*v.Commit)
		}
		lines := strings.Split(strings.Trim(v.Text, "\n"), "\n")
		return Div(P(line, about), g.If(v.Text != "", preformatted(strings.Join(unindented(lines), "\n"))))
	})))
}
