package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/sessioncmd"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
)

// loadSession finds the session to scrub: the one asked for, else the picked band's, its predecessor's, or any that wrote here.
func (w *whyScreen) loadSession() error {
	id := cmp.Or(session.ID(w.param("session")), w.picked[0].Session)
	for _, earlier := range w.picked[0].Earlier {
		id = cmp.Or(id, earlier.Session)
	}
	for _, band := range w.bands {
		id = cmp.Or(id, band[0].Session)
	}
	if id == "" {
		return nil
	}
	loaded, absent := call[sessioncmd.SessionOutput](w.visit, "session.show", input{"id": id})
	if absent != nil || len(loaded.Steps) == 0 {
		return nil //nolint:nilerr // only its summary is here, so there are no steps to scrub
	}
	w.session, w.step = &loaded.Session, min(w.number("step"), len(loaded.Steps))
	last := len(loaded.Steps)
	atFirst, atLast := w.changesSince(1), w.changesSince(last)
	w.arrives = make([]int, len(w.file.Lines))
	for i, line := range w.file.Lines {
		_, wasThere := mark.Back(atFirst, i)
		_, cameMeanwhile := mark.Back(atLast, i)
		switch {
		case line.Session == loaded.ID:
			w.arrives[i] = line.Step
		case wasThere:
		case cameMeanwhile:
			w.arrives[i] = last
		default:
			w.arrives[i] = last + 1
		}
	}
	return nil
}

// changesSince compares the file with what it was at a step, under any of its names.
func (w *whyScreen) changesSince(step int) []mark.Change {
	for _, name := range w.file.Paths {
		if then, err := call[sessioncmd.FileOutput](w.visit, "session.file", input{"id": w.session.ID, "path": name, "step": step}); err == nil {
			return mark.Diff(mark.Lines(then.Content), w.file.Marks)
		}
	}
	return mark.Diff(nil, w.file.Marks)
}

// stepLook is how a kind of step is shown: by a class, a sign and a name.
type stepLook struct{ class, sign, name string }

// stepLooks returns those that the scrubber marks, the least telling first.
func stepLooks() []stepLook {
	return []stepLook{{"other", "·", "other"}, {"read", "○", "read"}, {"think", "…", "think"}, {"prompt", "›", "prompt"}, {"edit", "◆", "edit"}, {"test", "✓", "test run"}, {"failed", "✕", "test failed"}}
}

func rankOf(step session.Step) int {
	class := map[session.Kind]string{session.Read: "read", session.Think: "think", session.Say: "think", session.Prompt: "prompt", session.Edit: "edit", session.Test: "test"}[step.Kind]
	if step.Kind == session.Test && step.Passed != nil && !*step.Passed {
		class = "failed"
	}
	return max(slices.IndexFunc(stepLooks(), func(l stepLook) bool { return l.class == class }), 0)
}

func (l stepLook) tick(attributes ...g.Node) g.Node {
	return Span(Class("tick "+l.class), Aria("hidden", "true"), g.Group(attributes), txt(l.sign))
}

func (w *whyScreen) scrubber() g.Node {
	const mostTicks = 40
	if w.session == nil {
		return nil
	}
	steps, looks := w.session.Steps, stepLooks()
	var ticks g.Group
	for run := range slices.Chunk(steps, (len(steps)+mostTicks-1)/mostTicks) {
		step := slices.MaxFunc(run, func(a, b session.Step) int { return rankOf(a) - rankOf(b) })
		here := run[0].Number <= w.step && w.step <= run[len(run)-1].Number
		// The slider is the keyboard's way to these.
		ticks = append(ticks, A(Href(w.atStep(w.session.ID, step.Number)), Data("swap", ""), TabIndex("-1"), g.If(here, Aria("current", "step")),
			Aria("label", fmt.Sprint("Step ", step.Number)), Title(fmt.Sprintf("%d %s: %s", step.Number, step.Kind, step.Headline(80))), looks[rankOf(step)].tick()))
	}
	state := muted(txt("as it is now; move the slider to dim the lines that were not yet written"))
	if w.step > 0 {
		state = g.Group{txtf("step %d of %d ", w.step, len(steps)), A(Href(w.with("step", "")), Data("swap", ""), txt("back to now"))}
	}
	return Section(Class("scrubber"), Aria("label", "How the file came to be"),
		Div(Class("scrubber-head"), H2(txt("How the file came to be")),
			link(href("/sessions/"+string(w.session.ID)), txtf("%s %.4s", w.session.Agent, w.session.ID)), Span(Class("grow"), state)),
		Form(Method("get"), Action(href(w.URL.Path)), Data("swap", ""), Class("track"),
			hidden("line", w.picked[0].Line), hidden("session", w.session.ID), g.If(w.param("ask") != "", hidden("ask", w.param("ask"))),
			Div(Class("ticks"), ticks),
			Input(Type("range"), ID("scrub"), Name("step"), Min("1"), Max(strconv.Itoa(len(steps))), Value(strconv.Itoa(cmp.Or(w.step, len(steps)))), Aria("label", "Step")),
			NoScript(submit("Go"))),
		Ul(Class("legend"), g.Map(looks[1:], func(l stepLook) g.Node { return Li(l.tick(), txt(l.name)) })))
}

// atStep returns this page's URL with the scrubber at a step.
func (w *whyScreen) atStep(id any, step any) string {
	return w.with("line", w.picked[0].Line, "session", id, "step", step)
}
