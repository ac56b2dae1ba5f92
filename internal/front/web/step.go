package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/sessioncmd"
	"annals/internal/app/whycmd"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
)

// stepLook is how a kind of step is shown: by a class, a sign and a name.
type stepLook struct{ class, sign, name string }

// stepLooks returns them all, the least telling first.
func stepLooks() []stepLook {
	return []stepLook{
		{"other", "·", "tool"}, {"read", "○", "read"}, {"other", "$", "command"}, {"think", "…", "thought"}, {"think", "❝", "message"},
		{"edit", "◆", "edit"}, {"human_edit", "✎", "outside edit"}, {"prompt", "›", "prompt"}, {"test", "✓", "test run"}, {"failed", "✕", "test run"},
	}
}

func rankOf(step session.Step) int {
	if step.Kind == session.Test && step.Passed != nil && !*step.Passed {
		return len(stepLooks()) - 1
	}
	kinds := []session.Kind{session.Tool, session.Read, session.Command, session.Think, session.Say, session.Edit, session.Outside, session.Prompt, session.Test}
	return max(slices.Index(kinds, step.Kind), 0)
}

func lookOf(step session.Step) stepLook { return stepLooks()[rankOf(step)] }

func (l stepLook) tick() g.Node {
	return Span(Class("tick "+l.class), Aria("hidden", "true"), txt(l.sign))
}

func isMessage(step session.Step) bool {
	return step.Kind == session.Prompt || step.Kind == session.Think || step.Kind == session.Say
}

// stepView shows the steps of one session.
type stepView struct {
	session.Session
	// rejected holds, by step, the rejected path that the step wrote or argued for.
	rejected map[int]event.ItemID
	// whole says that the step has a page to itself, so that its message and its output are shown in full.
	whole bool
}

func (v *visit) rejectedIn(s session.Session) map[int]event.ItemID {
	l, _ := call[whycmd.RejectedList](v, "rejected", input{"session": s.ID, "limit": 0}) // without it, nothing is marked
	return rejectedSteps(s, l.Items)
}

// rejectedSteps finds a session's edits that were later given up, with the words that led straight to each.
func rejectedSteps(s session.Session, paths []rejected.Path) map[int]event.ItemID {
	found := map[int]event.ItemID{}
	for _, p := range paths {
		if p.Session != s.ID || p.Step < 1 || p.Step > len(s.Steps) {
			continue
		}
		found[p.Step] = p.ID
		for _, step := range slices.Backward(s.Steps[:p.Step-1]) {
			if step.Kind != session.Think && step.Kind != session.Say {
				break
			}
			found[step.Number] = p.ID
		}
	}
	return found
}

// body shows a step with nothing cut. Changed is what it did to its file, or nil.
func (s stepView) body(step session.Step, changed g.Node) g.Node {
	const longestInHead = 110
	var subject, content g.Node
	oneLiner := cmp.Or(step.Command, strings.TrimSpace(step.Tool+" "+step.Text))
	switch {
	case isMessage(step):
		const manyLines, manyBytes = 24, 2000 // more than this is scrolled within its box
		isLong := strings.Count(step.Text, "\n") > manyLines || len(step.Text) > manyBytes
		content = g.Group{
			Div(Class("said"), TabIndex("0"), markdown(step.Text)),
			g.If(isLong && !s.whole, P(Class("small"), link(stepURL(s.ID, step.Number), txt("Show it on its own page")))),
		}
	case step.Path != "":
		subject = link(fileURL(step.Path, 0), Code(txt(step.Headline(len(step.Path)+longestInHead))))
	case len(oneLiner) <= longestInHead && !strings.Contains(oneLiner, "\n"):
		subject = g.If(oneLiner != "", Code(txt(oneLiner)))
	case step.Command != "":
		content = Pre(Class("command"), TabIndex("0"), txt(step.Command))
	default:
		subject = Details(Class("fold"), Summary(Code(txt(step.Headline(longestInHead)))), Pre(Class("command"), TabIndex("0"), txt(step.Text)))
	}
	outcome, output := strings.Trim(step.Outcome(), "()"), strings.TrimSpace(step.Output)
	return g.Group{
		Div(Class("step-head"), lookOf(step).tick(), link(stepURL(s.ID, step.Number), Strong(txtf("%d", step.Number))),
			Div(Class("grow"), muted(txt(lookOf(step).name+" ")), subject, txt(" "), badge(outcome), s.marks(step)), s.clock(step)),
		content, changed,
		g.If(output != "", Details(Class("fold"), g.If(outcome == "failed" || s.whole, g.Attr("open")), Summary(txt("Output")), Pre(Class("command"), TabIndex("0"), txt(output)))),
	}
}

// marks says who made a step, where that was not the session's own agent, and whether it was given up.
func (s stepView) marks(step session.Step) g.Node {
	origin := map[session.Origin]string{
		session.ByCommand: "written by a command", session.ByOutside: "not by this session", session.ByAmbiguous: "by whom is not known",
	}[step.Origin]
	return g.Group{
		g.If(origin != "", Span(Class("badge warn"), txt(origin))),
		g.If(step.Captured() && step.After == "", Span(Class("badge"), txt("deleted"))),
		g.If(step.Subagent != "", Span(Class("badge"), txtf("subagent %.8s", step.Subagent))),
		rejectedBadge(s.rejected[step.Number]),
	}
}

// rejectedBadge leads to a rejected path, if there is one.
func rejectedBadge(id event.ItemID) g.Node {
	return g.If(id != "", g.Group{txt(" "), A(Class("badge bad"), Href(itemURL(id)), txt("later rejected"))})
}

// clock gives a step's time, with its day if that is not the one on which the session began.
func (s stepView) clock(step session.Step) g.Node {
	if step.Time.IsZero() {
		return nil
	}
	at, layout := step.Time.Local(), time.TimeOnly
	if at.Format(time.DateOnly) != s.StartedAt.Local().Format(time.DateOnly) {
		layout = "2 Jan, 15:04"
	}
	return Span(Class("muted small"), moment(at, at.Format(layout)))
}

// stepDiff returns what a step changed, or "" if that is not known.
func (v *visit) stepDiff(id session.ID, step int) string {
	out, _ := call[sessioncmd.SessionOutput](v, "session.show", input{"id": id, "step": step})
	return out.Diff
}

func change(step session.Step, unified, wholeURL string) g.Node {
	switch {
	case unified != "":
		return diff(step.Path, unified, wholeURL)
	case step.Uncaptured != "":
		return P(Class("muted small"), txt("Its content was not kept: "+step.Uncaptured+"."))
	}
	return P(Class("muted small"), txt("No line changed."))
}
