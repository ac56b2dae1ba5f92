package web

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/agent"
	"annals/internal/app/sessioncmd"
	"annals/internal/problem"
	"annals/internal/provenance/overview"
	"annals/internal/provenance/session"
	"annals/internal/text"
	"annals/internal/workflow/why"
)

func sessionsScreen(tab string, children ...g.Node) screen {
	tabs := bar("tabs", "Sessions", tab, entry{"Sessions", "/sessions"}, entry{"Mistakes", "/mistakes"}, entry{"What they were told", "/told"})
	return screen{title: tab, area: "Sessions", live: true, body: g.Group{H1(txt("Sessions")), tabs, g.Group(children)}}
}

// sessionTitle returns a session's title, or "" if this clone lacks the session.
func (v *visit) sessionTitle(id session.ID) string {
	l, err := call[sessioncmd.SessionList](v, "session.list", input{"title": id, "limit": 1})
	if err != nil || len(l.Items) == 0 {
		return ""
	}
	return session.Name(l.Items[0].Title)
}

// timelineURL leads to a step among those around it.
func timelineURL(id session.ID, step int) string {
	return href("/sessions/"+string(id), "cursor", max(step-1, 0)/stepsAtOnce*stepsAtOnce) + fmt.Sprint("#step-", step)
}

func sessionsPage(v *visit) (screen, error) { //nolint:unparam // every page has this shape
	names := []string{"title", "path", "outcome", "agent", "since"}
	in := input{"details": true}
	for _, name := range names {
		in[name] = strings.TrimSpace(v.param(name))
	}
	l, err := call[sessioncmd.SessionList](v, "session.list", v.paged(in))
	rows := sessionRows(l.Items)
	switch {
	case err != nil: // such as a path outside the repository, which the filters should stay to mend
		rows = v.failure(nil, err)
	case l.Total == 0 && v.filtered(names...):
		rows = v.nothingMatches()
	case l.Total == 0:
		return sessionsScreen("Sessions", card("", rows)), nil
	}
	agents := []string{""}
	for _, name := range agent.Known() {
		agents = append(agents, string(name))
	}
	return sessionsScreen("Sessions",
		v.filters(v.filter("Title or branch", "title", Type("search")), v.filter("Changed file or folder", "path"),
			choice("Outcome", "outcome", v.param("outcome"), append([]string{""}, overview.Outcomes()...)...),
			choice("Agent", "agent", v.param("agent"), agents...), v.filter("Since", "since", Type("date"))),
		card("", rows), v.pager(len(l.Items), l.Total, l.Next)), nil
}

// latestSessions shows the first few of the sessions that changed a path, or with "" of all.
func latestSessions(l sessioncmd.SessionList, path string) g.Node {
	heading := H2(link(href("/sessions", "path", path), txt("The latest sessions")), g.If(l.Total > len(l.Items), muted(txtf("of %d", l.Total))))
	return Section(Class("card"), heading, sessionRows(l.Items))
}

func sessionRows(sessions []sessioncmd.Listed) g.Node {
	if len(sessions) == 0 {
		return empty("No session is recorded yet.", "Each conversation with an agent will be kept here. `annals doctor` says whether the hooks run, and `annals session import` reads past ones.")
	}
	return Ul(Class("rows"), g.Map(sessions, func(s sessioncmd.Listed) g.Node {
		var results, outcome g.Node
		if s.Details != nil {
			results, outcome = sessionResults(*s.Details, 3, 2), outcomeBadge(s.Outcome)
		}
		return Li(Div(Class("grow"), link(sessionURL(s.ID), prose(session.Name(s.Title))), Div(Class("muted small"), sessionFacts(s.Summary)), results), outcome)
	}))
}

func outcomeBadge(outcome string) g.Node {
	if outcome == overview.Passed || outcome == overview.Failed {
		return badgeSaying(outcome, "tests "+outcome)
	}
	return badge(outcome)
}

func sessionFacts(s session.Summary) g.Node {
	return dotted(minute(s.StartedAt), txt(length(s.UpdatedAt.Sub(s.StartedAt))), txt(text.Plural(s.StepCount, "step")),
		Span(Class("unbroken"), txtf("%s %.4s", agentName(s.Agent), s.ID)), g.If(s.Branch != "", txt(s.Branch)))
}

// sessionResults gives a session's tasks, and its first files and commits.
func sessionResults(d sessioncmd.Details, mostFiles, mostCommits int) g.Node {
	more := func(all, most int) g.Node { return g.If(all > most, muted(txtf(" and %d more", all-most))) }
	shown := d.Files[:min(len(d.Files), mostFiles)]
	files := g.Map(shown, func(file string) g.Node {
		return chip(fileURL(file, 0), shortName(file, shown), Title(text.Safe(file)))
	})
	commits := g.Map(d.Commits[:min(len(d.Commits), mostCommits)], func(c overview.Commit) g.Node {
		return Div(citation(c.ID), txt(" "+c.Subject))
	})
	return Dl(Class("results"),
		g.Map(d.Tasks, func(t sessioncmd.Task) g.Node { return row("Task", link(itemURL(t.ID), prose(t.Title))) }),
		g.If(len(d.Files) > 0, row("Files", files, more(len(d.Files), mostFiles))),
		g.If(len(d.Commits) > 0, row("Commits", commits, more(len(d.Commits), mostCommits))))
}

// shortName returns a file's name, or its whole path if another of some files has that name too.
func shortName(file string, among []string) string {
	if slices.ContainsFunc(among, func(other string) bool { return other != file && path.Base(other) == path.Base(file) }) {
		return file
	}
	return path.Base(file)
}

func sessionHead(s session.Summary) g.Node {
	var forkedFrom g.Node
	if p := s.Parent; p != nil {
		forkedFrom = g.Group{txt(" · forked from"), citation(why.Cite(p.Session, p.Step))}
	}
	return g.Group{H1(link(sessionURL(s.ID), prose(session.Name(s.Title)))), P(Class("muted"), sessionFacts(s), forkedFrom)}
}

// absentSession says why a session that is cited cannot be opened.
func absentSession(err error) error {
	if problem.From(err).Code != "not_found" {
		return err
	}
	return problem.NotFound("not_found", "this clone does not have that session").
		WithHint("sessions stay in the clone where they were recorded; after `annals session push` there, `annals session pull` fetches them")
}

// stepFilter is a way to read only some of a session.
type stepFilter struct {
	key, label string
	admits     func(session.Step) bool
}

func stepFilters() []stepFilter {
	return []stepFilter{
		{"", "All", func(session.Step) bool { return true }},
		{"prompts", "Prompts", func(s session.Step) bool { return s.Subagent == "" && s.Kind == session.Prompt }},
		{"talk", "Conversation", func(s session.Step) bool {
			return s.Subagent == "" && (s.Kind == session.Prompt || s.Kind == session.Say)
		}},
		{"changes", "Changes", func(s session.Step) bool { return s.Origin != "" }},
		{"commands", "Commands", func(s session.Step) bool { return s.Kind == session.Command || s.Kind == session.Test }},
		{"failures", "Failures", func(s session.Step) bool { return s.Outcome() == "(failed)" }},
	}
}

// stepsAtOnce is how many steps a timeline shows at once.
const stepsAtOnce = 200

func sessionPage(v *visit) (screen, error) {
	s := screen{area: "Sessions"}
	out, err := call[sessioncmd.SessionOutput](v, "session.show", input{"id": v.PathValue("id")})
	if err != nil {
		return s, absentSession(err)
	}
	var pills []entry
	shown, current := out.Steps, ""
	for _, f := range stepFilters() {
		admitted := slices.DeleteFunc(slices.Clone(out.Steps), func(step session.Step) bool { return !f.admits(step) })
		pill := entry{fmt.Sprintf("%s %d", f.label, len(admitted)), href(v.URL.Path, "only", f.key)}
		if f.key == v.param("only") {
			shown, current = admitted, pill.label
		}
		if len(admitted) > 0 {
			pills = append(pills, pill)
		}
	}
	if said, err := call[sessioncmd.ToldOutput](v, "told", input{"session": out.ID, "limit": 1}); err == nil && said.Total > 0 {
		pills = append(pills, entry{fmt.Sprint("Told by Annals ", said.Total), href("/told", "session", out.ID)})
	}
	var results g.Node
	l, err := call[sessioncmd.SessionList](v, "session.list", input{"title": out.ID, "details": true})
	if err == nil && len(l.Items) > 0 && len(l.Items[0].Files)+len(l.Items[0].Tasks) > 0 {
		d := *l.Items[0].Details
		results = card("", outcomeBadge(d.Outcome), sessionResults(d, len(d.Files), len(d.Commits)))
	}
	const diffsAtOnce = 8
	steps, pager := partOf(v, shown, stepsAtOnce)
	timeline := v.timeline(stepView{Session: out.Session, rejected: v.rejectedIn(out.Session)}, steps, diffsAtOnce)
	s.title, s.body = session.Name(out.Title), g.Group{sessionHead(out.Summary), results, bar("pills", "Steps", current, pills...), timeline, pager}
	return s, nil
}

// timeline shows some steps, and the first few of their diffs. A script fetches the others as they are opened.
func (v *visit) timeline(s stepView, steps []session.Step, opened int) g.Node {
	if len(steps) == 0 {
		return nil
	}
	diffs := 0
	return Ol(Class("timeline"), g.Map(steps, func(step session.Step) g.Node {
		var changed g.Node
		switch url := stepURL(s.ID, step.Number); {
		case step.Origin == "":
		case !step.Captured():
			changed = change(step, step.Patch, url)
		case diffs < opened:
			changed = change(step, v.stepDiff(s.ID, step.Number), url)
			diffs++
		default:
			changed = Details(Class("fold"), Data("fetch", url), Summary(txt("The change")), Div(link(url, txt("Show it"))))
		}
		class := "is-" + string(step.Kind)
		if step.Subagent != "" {
			class += " by-subagent"
		}
		return Li(ID(fmt.Sprint("step-", step.Number)), Class(class), s.body(step, changed))
	}))
}

// stepPage shows one step whole, between those that led to it and those that followed.
func stepPage(v *visit) (screen, error) {
	s := screen{title: "Step " + v.PathValue("step"), area: "Sessions"}
	out, err := call[sessioncmd.SessionOutput](v, "session.show", input{"id": v.PathValue("id")})
	if err != nil {
		return s, absentSession(err)
	}
	n, _ := strconv.Atoi(v.PathValue("step"))
	if n < 1 || n > len(out.Steps) {
		return s, problem.NotFound("no_such_step", "this session has steps 1 to %d here, and no step %s", len(out.Steps), v.PathValue("step")).
			WithHint("if it went on in another clone, `annals session pull` fetches the rest")
	}
	step, shown := out.Steps[n-1], stepView{Session: out.Session, rejected: v.rejectedIn(out.Session)}
	var changed g.Node
	if step.Origin != "" {
		inFile := href("/why/"+step.Path, "session", out.ID, "step", n)
		changed = Div(ID("change"), change(step, v.stepDiff(out.ID, n), ""), g.If(step.Captured(), P(link(inFile, txt("The whole file at this step")))))
	}
	const before, after = 2, 4
	alone := shown
	alone.whole = true
	s.body = g.Group{
		sessionHead(out.Summary),
		v.timeline(shown, out.Steps[max(n-1-before, 0):n-1], 0),
		Section(Class("card step-card whole"), alone.body(step, changed),
			g.If(isMessage(step), fold("As it was written", preformatted(step.Text))), forkForm(out.ID, step)),
		v.timeline(shown, out.Steps[n:min(n+after, len(out.Steps))], 0),
		Nav(Class("pager"), Aria("label", "Steps"), g.If(n > 1, link(stepURL(out.ID, n-1), txt("← Previous"))),
			link(timelineURL(out.ID, n), txt("In the timeline")),
			g.If(n < out.StepCount, link(stepURL(out.ID, n+1), txt("Next →")))),
	}
	return s, nil
}
