package web

import (
	"fmt"
	"slices"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/agent"
	"annals/internal/text"
)

// txt is stored text, escaped, and with what could hide or reorder it made visible.
func txt(s string) g.Node { return g.Text(text.Safe(s)) }

func txtf(format string, args ...any) g.Node { return txt(fmt.Sprintf(format, args...)) }

// prose is txt in which what stands between backquotes is set as code.
func prose(s string) g.Node {
	return proseWith(s, func(code string) g.Node { return Code(txt(code)) })
}

func proseWith(s string, setCode func(string) g.Node) g.Node {
	parts := strings.Split(s, "`")
	if len(parts)%2 == 0 {
		return txt(s)
	}
	nodes := make(g.Group, len(parts))
	for i, part := range parts {
		nodes[i] = txt(part)
		if i%2 == 1 {
			nodes[i] = setCode(part)
		}
	}
	return nodes
}

func words(name string) string { return strings.ReplaceAll(name, "_", " ") }

func link(url string, children ...g.Node) g.Node { return A(Href(url), g.Group(children)) }

func muted(children ...g.Node) g.Node { return Span(Class("muted"), g.Group(children)) }

// moment shows a time in the zone of this machine, which is the reader's.
func moment(t time.Time, shown string) g.Node {
	return Time(DateTime(t.Format(time.RFC3339)), Title(t.Local().Format("Mon 2 Jan 2006, 15:04:05 MST")), txt(shown))
}

const dayLayout = "2 Jan 2006"

func day(t time.Time) g.Node { return moment(t, t.Local().Format(dayLayout)) }

// writtenOut gives a date such as 2026-02-15 in the form that day does.
func writtenOut(date string) string {
	t, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return date
	}
	return t.Format(dayLayout)
}

func minute(t time.Time) g.Node { return moment(t, t.Local().Format("2 Jan 2006, 15:04")) }

// length names a stretch of time by its largest unit.
func length(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return text.Plural(int(max(d, 0)/time.Second), "second")
	case d < time.Hour:
		return text.Plural(int(d/time.Minute), "minute")
	case d < day:
		return text.Plural(int(d/time.Hour), "hour")
	case d < 31*day:
		return text.Plural(int(d/day), "day")
	case d < 365*day:
		return text.Plural(min(int(d/(30*day)), 11), "month")
	}
	return text.Plural(int(d/(365*day)), "year")
}

// dotted joins the parts that are there with dots.
func dotted(parts ...g.Node) g.Node {
	var joined g.Group
	for _, part := range parts {
		if part != nil && len(joined) > 0 {
			joined = append(joined, txt(" · "))
		}
		if part != nil {
			joined = append(joined, part)
		}
	}
	return joined
}

// preformatted is text whose spaces and backquotes are its own.
func preformatted(s string) g.Node { return Pre(TabIndex("0"), txt(s)) }

// badge is a status in words. Its colour only repeats them.
func badge(status string) g.Node { return badgeSaying(status, words(status)) }

func badgeSaying(status, label string) g.Node {
	if status == "" {
		return nil
	}
	tone := ""
	switch status {
	case "done", "verified", "proven", "passed", "resolved", "stable", "answered", "accepted", "completed", "settled", "promoted", "caught":
		tone = " good"
	case "failed", "breached", "high", "critical", "missing", "blocked", "rejected":
		tone = " bad"
	case "stale", "open", "recurring", "unproven", "investigating", "medium", "preview_stable", "draft", "running", "unanswered", "changed", "disputed", "unmerged", "refused", "untested":
		tone = " warn"
	}
	return Span(Class("badge"+tone), txt(label))
}

// agentName names an agent. One that has no adapter of its own is just that.
func agentName[S ~string](name S) string {
	if name == "" || name == S(agent.Generic) {
		return "agent"
	}
	return string(name)
}

func card(title string, children ...g.Node) g.Node {
	return Section(Class("card"), g.If(title != "", H2(txt(title))), g.Group(children))
}

// empty says that there is nothing, and how there comes to be something.
func empty(what, how string) g.Node {
	return Div(Class("empty"), g.If(what != "", P(Strong(txt(what)))), g.If(how != "", P(prose(how))))
}

// row is a term and its value in a description list, or nothing without a value.
func row(term string, values ...g.Node) g.Node {
	if values = slices.DeleteFunc(values, func(n g.Node) bool { return n == nil }); len(values) == 0 {
		return nil
	}
	return Div(Dt(txt(term)), Dd(g.Group(values)))
}

// sentence begins a message with a capital, and ends it with a full stop.
func sentence(message string) string {
	first, _, _ := strings.Cut(message, " ")
	if isWord := first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz,") == ""; isWord { // and no path or id
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	if message == "" || strings.HasSuffix(message, ".") {
		return message
	}
	return message + "."
}
