package web

import (
	"fmt"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/sessioncmd"
	"annals/internal/text"
	"annals/internal/workflow/told"
	"annals/internal/workflow/why"
)

func toldPage(v *visit) (screen, error) { //nolint:unparam // every page has this shape
	const tab = "What they were told"
	l, err := call[sessioncmd.ToldOutput](v, "told", v.paged(input{"session": strings.TrimSpace(v.param("session")), "since": v.param("since")}))
	rows := toldRows(l.Items, false)
	switch {
	case err != nil:
		rows = v.failure(nil, err)
	case l.Total == 0 && v.filtered("session", "since"):
		rows = v.nothingMatches()
	case l.Total == 0:
		return sessionsScreen(tab, card("", empty("No agent has been told anything yet.", "`annals doctor` says whether the hooks run."))), nil
	}
	return sessionsScreen(tab,
		v.filters(v.filter("Session", "session"), v.filter("Since", "since", Type("date"))),
		g.If(l.Total > 0, P(Class("muted"), txt(toldCost(l)))), card("", rows), v.pager(len(l.Items), l.Total, l.Next)), nil
}

func toldCost(l sessioncmd.ToldOutput) string {
	return fmt.Sprintf("In all, %s in %s.", text.Plural(l.Tokens, "token"), text.Plural(l.Sessions, "session"))
}

// toldRows gives each thing that an agent was told, and what it did next. Short rows lead to the whole text.
func toldRows(all []told.Told, short bool) g.Node {
	const longest = 200
	return Ul(Class("rows"), g.Map(all, func(t told.Told) g.Node {
		said := Div(Class("kept"), prose(strings.TrimSpace(t.Text)))
		switch {
		case short:
			said = Div(A(Class("quiet"), Href(href("/told", "session", t.Session)), prose(text.Line(gistOf(t), longest))))
		case len(t.Text) > 3*longest:
			said = fold(text.Line(plainText(gistOf(t)), longest), markdown(t.Text))
		}
		evidence := chip(sessionURL(t.Session), fmt.Sprintf("session %.4s", t.Session))
		if t.Step > 0 {
			evidence = citation(why.Cite(t.Session, t.Step))
		}
		outcome := map[told.Outcome]g.Node{told.MistakeMade: badgeSaying("failed", "mistake made"), told.MistakeAvoided: badgeSaying("passed", "mistake not made")}[t.Outcome]
		how := map[string]string{told.KindRefusal: "its call was refused", told.KindSendBack: "it was sent back"}[t.Kind]
		return Li(Span(Class("kind"), txt(t.About)),
			Div(Class("grow"), said, Div(Class("muted small"), dotted(minute(t.Time), g.If(how != "", txt(how)), txt(text.Plural(t.Tokens, "token")),
				g.If(t.Followed != "", txt("then: "+t.Followed))), evidence)),
			outcome)
	}))
}

// gistOf leaves out the line with which a note introduces the things that it quotes.
func gistOf(t told.Told) string {
	_, quoted, hasList := strings.Cut(t.Text, "\n- ")
	if hasList {
		return quoted
	}
	return t.Text
}
