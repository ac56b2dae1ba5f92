package web

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/sessioncmd"
	"annals/internal/provenance/session"
	"annals/internal/text"
)

const untitled = "(no prompt was recorded)"

func sessionsPage(v *visit) (screen, error) {
	s := screen{title: "Sessions", area: "Sessions", live: true}
	l, err := call[sessioncmd.SessionList](v, "session.list", v.paged(input{}))
	s.body = g.Group{H1(txt("Sessions")), card("", sessionRows(l.Items)), v.pager(len(l.Items), l.Total, l.Next)}
	return s, err
}

func sessionRows(sessions []sessioncmd.Listed) g.Node {
	if len(sessions) == 0 {
		return empty("No session is recorded yet.", "After `annals init`, each conversation with an agent is kept here, one commit a step.")
	}
	return Ul(Class("rows"), g.Map(sessions, func(s sessioncmd.Listed) g.Node {
		return Li(Span(Class("kind"), txt(string(s.Agent))), A(Class("grow"), Href(href("/sessions/"+string(s.ID))), txt(cmp.Or(s.Title, untitled))),
			muted(txt(text.Plural(s.StepCount, "step"))), muted(day(s.UpdatedAt)))
	}))
}

func sessionHead(s session.Summary) g.Node {
	var parent g.Node
	if p := s.Parent; p != nil {
		parent = g.Group{txt(" · forked from "), link(stepURL(p.Session, p.Step), txtf("%.8s at step %d", p.Session, p.Step))}
	}
	return g.Group{H1(link(href("/sessions/"+string(s.ID)), txt(cmp.Or(s.Title, untitled)))),
		P(Class("muted"), txtf("%s · %s · %s · ", s.Agent, s.ID, text.Plural(s.StepCount, "step")), day(s.StartedAt), parent)}
}

func sessionPage(v *visit) (screen, error) {
	const opened = 12 // diffs shown at once; the rest are a link away
	s := screen{area: "Sessions"}
	out, err := call[sessioncmd.SessionOutput](v, "session.show", input{"id": v.PathValue("id")})
	if err != nil {
		return s, err
	}
	steps, pager := partOf(v, out.Steps)
	diffs := 0
	s.title, s.body = cmp.Or(out.Title, "Session"), g.Group{sessionHead(out.Summary), Ol(Class("timeline"), g.Map(steps, func(step session.Step) g.Node {
		if step.Origin != "" {
			diffs++
		}
		return Li(ID(fmt.Sprint("step-", step.Number)), v.stepBody(out.ID, step, diffs <= opened))
	})), pager}
	return s, nil
}

func stepPage(v *visit) (screen, error) {
	s := screen{title: "Step " + v.PathValue("step"), area: "Sessions"}
	n, _ := strconv.Atoi(v.PathValue("step"))
	out, err := call[sessioncmd.SessionOutput](v, "session.show", input{"id": v.PathValue("id"), "step": cmp.Or(n, -1)})
	if err != nil {
		return s, err
	}
	s.body = g.Group{sessionHead(out.Summary), Section(Class("card step-card"), v.stepBody(out.ID, out.Steps[0], true), forkForm(out.ID, n)),
		Nav(Class("pager"), Aria("label", "Steps"), g.If(n > 1, link(stepURL(out.ID, n-1), txt("← Previous"))),
			link(href("/sessions/"+string(out.ID), "cursor", (n-1)/pageSize*pageSize)+fmt.Sprint("#step-", n), txt("In the timeline")),
			g.If(n < out.StepCount, link(stepURL(out.ID, n+1), txt("Next →"))))}
	return s, nil
}

// stepBody shows a step, and if asked fetches what it changed.
func (v *visit) stepBody(id session.ID, step session.Step, withDiff bool) g.Node {
	var subject, changed g.Node
	switch {
	case step.Path != "":
		subject = link(fileURL(step.Path, 0), Code(txt(step.Headline(120))))
	case step.Command != "":
		subject = Code(txt(text.Line(step.Command, 300)))
	case step.Kind == session.Tool:
		subject = Code(txt(step.Tool))
	}
	if step.Origin != "" {
		changed = P(link(stepURL(id, step.Number), txt("Show the change")))
		if withDiff {
			changed = v.stepDiff(id, step)
		}
	}
	outcome := strings.Trim(step.Outcome(), "()")
	return g.Group{
		Div(Class("step-head"), stepLooks()[rankOf(step)].tick(), link(stepURL(id, step.Number), Strong(txtf("%d", step.Number))), Span(Class("muted"), txt(string(step.Kind))), subject, badge(outcome)),
		g.If(step.Text != "", P(Class("kept"), prose(text.Cut(step.Text, 4000)))), changed,
		g.If(strings.TrimSpace(step.Output) != "", Details(Class("fold"), g.If(outcome == "failed", g.Attr("open")), Summary(txt("Output")), Pre(TabIndex("0"), txt(strings.TrimSpace(step.Output))))),
	}
}

func (v *visit) stepDiff(id session.ID, step session.Step) g.Node {
	out, err := call[sessioncmd.SessionOutput](v, "session.show", input{"id": id, "step": step.Number})
	if err != nil || out.Diff == "" {
		return P(Class("muted"), txt("No change of content was kept. "+step.Uncaptured))
	}
	return diff(out.Diff)
}

func forkForm(id session.ID, step int) g.Node {
	return fold("Fork from here", action("session.fork", input{"id": id, "step": step},
		longField("The new instruction", "instruction", "", Required()),
		field("A new folder for the worktree", "dir", filepath.Join("..", fmt.Sprintf("fork-%.8s-%d", id, step)), Required()), primary("Fork")))
}

func forkedScreen(f sessioncmd.ForkOutput) screen {
	return screen{title: "Forked", area: "Sessions", body: g.Group{H1(txt("Forked")), card("",
		P(txt("A new worktree stands as things did at "), link(stepURL(f.Parent.Session, f.Parent.Step), txtf("step %d", f.Parent.Step)), txt(". Start the agent there:")),
		Pre(TabIndex("0"), txt(f.Command)),
		Dl(Class("facts"), g.If(len(f.Conflicts) > 0, row("With conflict markers", txt(strings.Join(f.Conflicts, ", ")))),
			g.If(len(f.Missing) > 0, row("Changed, but not kept", txt(strings.Join(f.Missing, ", "))))))}}
}
