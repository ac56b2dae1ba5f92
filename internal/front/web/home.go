package web

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/app/sessioncmd"
	"annals/internal/app/setupcmd"
	"annals/internal/app/taskcmd"
	"annals/internal/knowledge/contradiction"
	"annals/internal/memory/candidate"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/text"
)

// few is how many of each thing the home page lists.
const few = 5

// home shows what Annals has been worth here, and then what awaits a person.
func home(v *visit) (screen, error) {
	const longestWait = 300 * time.Millisecond
	s := screen{title: "Home", live: true}
	status, err := call[setupcmd.StatusOutput](v, "status", input{})
	if err != nil {
		return s, err
	}
	deadline := time.Now().Add(longestWait)
	figures := []worth{v.mistakesWorth(), v.toldWorth(deadline), v.outdatedWorth(deadline), v.falseDonesWorth(deadline)}
	awaiting, err := v.awaiting(status.Awaiting)
	if err != nil {
		return s, err
	}
	sessions, err := call[sessioncmd.SessionList](v, "session.list", input{"limit": few})
	var active, unsaved g.Node
	if status.ActiveTask != nil {
		active = card("The task in hand", Ul(Class("rows"), v.taskRow(*status.ActiveTask)))
	}
	if status.Unsaved > 0 {
		unsaved = Div(Class("notice heading"), Span(Class("grow"), txt("Not in the ledger yet: "+text.Plural(status.Unsaved, "event")+".")), action("save", nil, submit("Save")))
	}
	s.body = g.Group{
		H1(txt(filepath.Base(v.caller.Dir))), P(Class("muted"), dotted(txt("On "+cmp.Or(status.Branch, "a detached HEAD")), needsLink(status.Awaiting))),
		Div(Class("tiles"), g.Map(figures, worth.tile)),
		Div(g.If(slices.ContainsFunc(figures, worth.hasCard), Class("columns")),
			Div(g.Map(figures, worth.card)),
			Div(H2(Class("section"), ID("needs"), txt("What needs you")), unsaved, awaiting, active, latestSessions(sessions, ""))),
	}
	return s, err
}

func needsLink(all []setupcmd.Awaiting) g.Node {
	count := 0
	for _, a := range all {
		count += a.Count
	}
	return g.If(count > 0, link("#needs", txt(text.Plural(count, "thing")+" for you to decide")))
}

// worth is one of the things that Annals does by itself: how often it has, and the first few instances.
type worth struct {
	url, heading, about string
	// one and many follow the count.
	one, many string
	count     int
	// unknown stands in place of a count that is not known, or not yet.
	unknown string
	rows    g.Node
}

// pending notes that a slow answer is not there, and reports whether that is so.
func (w *worth) pending(ready bool, err error) bool {
	switch {
	case err != nil:
		w.unknown, w.rows = "?", P(Class("muted"), prose(sentence(problem.From(err).Message)))
	case !ready:
		w.unknown = "…"
	}
	return w.unknown != ""
}

func (w worth) tile() g.Node {
	label := w.many
	if w.count == 1 {
		label = w.one
	}
	return tile(w.url, cmp.Or(w.unknown, strconv.Itoa(w.count)), label)
}

func (w worth) hasCard() bool {
	isNone := w.unknown == "" && w.count == 0
	return w.rows != nil && !isNone
}

func (w worth) card() g.Node {
	if !w.hasCard() {
		return nil
	}
	return Section(Class("card"), H2(link(w.url, txt(w.heading)), muted(txt(w.about))), w.rows, allOf(w.url, w.count))
}

// allOf leads to a whole list, if it has more than a few.
func allOf(url string, count int) g.Node {
	return g.If(count > few, P(link(url, txtf("All %d", count))))
}

func (v *visit) toldWorth(deadline time.Time) worth {
	w := worth{url: "/told", heading: "What agents were told, and what followed", one: "thing told to an agent", many: "things told to agents"}
	l, ready, err := callSlow[sessioncmd.ToldOutput](v, "told", fmt.Sprintf(`{"limit": %d}`, few), deadline)
	if !w.pending(ready, err) {
		w.count, w.about, w.rows = l.Total, toldCost(l), toldRows(l.Items, true)
	}
	return w
}

func (v *visit) falseDonesWorth(deadline time.Time) worth {
	w := worth{url: "/gate/caught", heading: "False dones", about: "An agent said that it was done, and was sent back.", one: "false done caught", many: "false dones caught"}
	out, ready, err := callSlow[taskcmd.CaughtOutput](v, "caught", "{}", deadline)
	switch {
	case w.pending(ready, err):
	case !out.Observed:
		w.unknown, w.many = "–", "false dones: not observed yet"
	default:
		all := falseDonesOf(out.Figures)
		w.count, w.rows = len(all), v.falseDoneRows(all[:min(len(all), few)])
	}
	return w
}

// awaiting gives a card for each kind of thing that awaits a person.
func (v *visit) awaiting(all []setupcmd.Awaiting) (g.Node, error) {
	var cards g.Group
	for _, a := range all {
		state, typ, _ := strings.Cut(a.What, " ")
		question, isItem := map[string]string{
			contradiction.Type: "Which is right?", record.Failure: "Rule, skill or neither?", record.Question: "Who can answer?",
			candidate.Type: "Worth recording?", rule.Type: "Prove it, or retire it?",
		}[typ]
		if !isItem {
			cards = append(cards, Section(Class("card"), H2(txt(text.Plural(a.Count, a.What))), P(prose("This is for a terminal: `"+a.Command+"`"))))
			continue
		}
		l, err := call[itemcmd.ItemList](v, "list", input{"type": typ, "status": state, "limit": few})
		if err != nil {
			return nil, err
		}
		url := href("/ledger", "type", typ, "status", state)
		if own := map[string]string{contradiction.Type: "/knowledge/contradictions", record.Failure: "/ledger/recurring"}[typ]; own != "" {
			url = href(own, "status", state)
		}
		heading := text.Plural(l.Total, a.What)
		if state == contradiction.Investigating {
			heading = text.Plural(l.Total, typ) + " being looked into"
		}
		rows := Ul(Class("rows"), g.Map(l.Items, func(it itemcmd.Item) g.Node { return Li(itemTitle(it), muted(day(it.CreatedAt))) }))
		cards = append(cards, Section(Class("card"), H2(link(url, txt(heading)), muted(txt(question))), rows, allOf(url, l.Total)))
	}
	if len(cards) == 0 {
		return card("", P(Strong(txt("Nothing needs you now.")), muted(txt(" Contradictions, failures that have come back, open questions and unconfirmed fixes will show here.")))), nil
	}
	return cards, nil
}
