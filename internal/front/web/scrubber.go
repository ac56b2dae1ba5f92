package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/sessioncmd"
	"annals/internal/problem"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
)

// dimMode shows today's lines, and dims those that were not yet written, in place of the file as it was.
const dimMode = "dim"

// scrubbed is a session, and the file at one of its steps.
type scrubbed struct {
	session.Session
	step int // 0 for now
	// changes holds the steps that changed the file, and lastChange the latest of those up to step, or 0.
	changes    []int
	lastChange int

	content string
	absent  bool  // there was no such file
	unknown error // why the content is not known
	dims    bool

	diffs map[int]string // by step
}

func (s *scrubbed) showsPast() bool { return !s.dims && s.unknown == nil }

// loadSession finds the session to scrub: the one asked for, else the picked band's or its predecessor's.
func (w *whyScreen) loadSession() {
	id := cmp.Or(session.ID(w.param("session")), w.picked[0].Session)
	for _, earlier := range w.picked[0].Earlier {
		id = cmp.Or(id, earlier.Session)
	}
	if id == "" {
		return
	}
	loaded, err := call[sessioncmd.SessionOutput](w.visit, "session.show", input{"id": id})
	if err != nil && w.param("session") != "" {
		w.unopened = absentSession(err)
	}
	if err != nil || len(loaded.Steps) == 0 {
		return
	}
	s := &scrubbed{Session: loaded.Session, step: min(w.number("step"), len(loaded.Steps)), dims: w.param("mode") == dimMode, diffs: map[int]string{}}
	w.scrubbed = s
	names := w.namesIn(s.ID)
	name := ""
	for _, step := range s.Steps {
		if step.Origin == "" || !slices.Contains(names, step.Path) {
			continue
		}
		s.changes = append(s.changes, step.Number)
		movedAway := step.Captured() && step.After == "" && name != step.Path
		if step.Number <= s.step && !movedAway {
			s.lastChange, name = step.Number, step.Path
		}
	}
	if name == "" && len(s.changes) > 0 {
		name = s.Steps[s.changes[0]-1].Path
	}
	if s.step > 0 {
		w.loadPast(cmp.Or(name, w.file.Path))
	}
}

// namesIn returns the names that the file has had, with any under which a session wrote its lines.
func (w *whyScreen) namesIn(id session.ID) []string {
	names := slices.Clone(w.file.Paths)
	touchedHere := slices.ContainsFunc(w.scrubbed.Steps, func(step session.Step) bool { return step.Origin != "" && slices.Contains(names, step.Path) })
	if touchedHere {
		return names
	}
	i := slices.IndexFunc(w.file.Lines, func(line blame.Line) bool { return line.Session == id && line.Path != "" })
	if i >= 0 {
		names = append(names, w.file.Lines[i].Path)
	}
	return names
}

func (w *whyScreen) loadPast(name string) {
	s := w.scrubbed
	then, err := call[sessioncmd.FileOutput](w.visit, "session.file", input{"id": s.ID, "path": name, "step": s.step})
	switch {
	case err == nil && then.Encoding != "utf-8":
		s.unknown = errors.New("it was not UTF-8 text then")
	case err == nil:
		s.content = then.Content
	case problem.From(err).Code == "no_such_file" && len(s.changes) > 0:
		s.absent = true
	default:
		s.unknown = errors.New(problem.From(err).Message)
	}
}

// changeAt returns the diff of one of the scrubbed session's steps, or "".
func (w *whyScreen) changeAt(step int) string {
	s := w.scrubbed
	if _, known := s.diffs[step]; !known && step > 0 {
		s.diffs[step] = w.stepDiff(s.ID, step)
	}
	return s.diffs[step]
}

// notYetWritten returns a test for the lines of today's file that were not there at the scrubber's step.
func (w *whyScreen) notYetWritten() func(blame.Line) bool {
	s := w.scrubbed
	if s == nil || s.step == 0 {
		return func(blame.Line) bool { return false }
	}
	since, then := mark.Diff(mark.Lines(s.content), w.file.Marks), s.Steps[s.step-1].Time
	return func(line blame.Line) bool {
		if line.Session == s.ID {
			return line.Step > s.step
		}
		if s.unknown != nil {
			c := w.file.Commits[line.Commit]
			return c == nil || c.Time.After(then)
		}
		_, wasThere := mark.Back(since, line.Line-1)
		return !wasThere
	}
}

func (w *whyScreen) scrubber() g.Node {
	s := w.scrubbed
	if s == nil {
		return Section(ID("scrubber"), Hidden(""))
	}
	return Section(ID("scrubber"), Class("scrubber"), Aria("label", "How the file came to be"),
		Div(Class("scrubber-head"), H2(txt("How the file came to be")),
			A(Class("grow"), Href(sessionURL(s.ID)), txtf("%s %.4s: %s", agentName(s.Agent), s.ID, session.Name(s.Title)))),
		Form(Method("get"), Action(href(w.URL.Path)), Class("track"), w.carried("ask", "mode"), hidden("session", s.ID),
			w.ticks(),
			Input(Type("range"), ID("scrub"), Name("step"), Min("1"), Max(strconv.Itoa(len(s.Steps))), Value(strconv.Itoa(cmp.Or(s.step, len(s.Steps)))), Aria("label", "Step")),
			NoScript(submit("Go"))),
		w.scrubState())
}

// ticks marks the most telling step of each stretch of the session.
func (w *whyScreen) ticks() g.Node {
	const most = 32
	s := w.scrubbed
	weight := func(step session.Step) int {
		if slices.Contains(s.changes, step.Number) {
			return len(stepLooks())
		}
		return rankOf(step)
	}
	var ticks g.Group
	for run := range slices.Chunk(s.Steps, (len(s.Steps)+most-1)/most) {
		step := slices.MaxFunc(run, func(a, b session.Step) int { return weight(a) - weight(b) })
		here := run[0].Number <= s.step && s.step <= run[len(run)-1].Number
		// The slider is the keyboard's way to these.
		ticks = append(ticks, A(Href(w.atStep(s.ID, step.Number)), Data("swap", ""), TabIndex("-1"), g.If(here, Aria("current", "step")),
			g.If(slices.Contains(s.changes, step.Number), Class("changes")), Aria("label", fmt.Sprint("Step ", step.Number)),
			Title(fmt.Sprintf("Step %d, %s: %s", step.Number, lookOf(step).name, step.Headline(80))), lookOf(step).tick()))
	}
	return Div(ID("ticks"), Class("ticks"), ticks)
}

// scrubState says what is on show, and leads to the changes before and after it.
func (w *whyScreen) scrubState() g.Node {
	s := w.scrubbed
	swap := func(url, label string, attributes ...g.Node) g.Node {
		return A(Href(url), Data("swap", ""), g.Group(attributes), txt(label))
	}
	var earlier, later g.Node
	for _, n := range s.changes {
		if n < s.step || s.step == 0 {
			earlier = swap(w.atStep(s.ID, n), "← Earlier change", ID("earlier-change"))
		}
		if n > s.step && s.step > 0 && later == nil {
			later = swap(w.atStep(s.ID, n), "Later change →", ID("later-change"))
		}
	}
	if s.step == 0 {
		return Div(ID("scrub-state"), Span(Class("grow muted"), txt("Move the slider to see the file as it was at a step.")), earlier)
	}
	state := fmt.Sprintf("At step %d of %d", s.step, len(s.Steps))
	switch {
	case s.unknown != nil:
		state += "; lines written later are dimmed, since " + s.unknown.Error()
	case s.lastChange > 0 && s.lastChange < s.step:
		state += fmt.Sprintf("; last changed at step %d", s.lastChange)
	}
	modes := Span(Class("modes"),
		swap(w.with("mode", ""), "As it was", ID("mode-past"), g.If(!s.dims, Aria("current", "true"))),
		swap(w.with("mode", dimMode), "Dim today's lines", ID("mode-dim"), g.If(s.dims, Aria("current", "true"))))
	return Div(ID("scrub-state"), Span(Class("grow"), txt(state)), earlier, later, g.If(s.unknown == nil, modes), swap(w.with("step", "", "from", ""), "Back to now", ID("now")))
}

// atStep returns this page's URL with the scrubber at a step.
func (w *whyScreen) atStep(id any, step any) string {
	return w.with("line", w.line, "session", id, "step", step, "from", "")
}
