package web

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/app/taskcmd"
	"annals/internal/gate/caught"
	"annals/internal/gate/task"
	"annals/internal/memory/brief"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/text"
)

// figure is a count that leads to its tasks.
type figure struct {
	key, label string
	caught.Tally
}

func figuresOf(f *caught.Figures) (gained, friction, doctrines []figure) {
	var unanswered caught.Tally
	for _, r := range f.Refusals {
		if r.Class != caught.Unanswered {
			continue
		}
		unanswered.Count++
		if !slices.Contains(unanswered.Tasks, r.Task) {
			unanswered.Tasks = append(unanswered.Tasks, r.Task)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.ByDoctrine)) {
		doctrines = append(doctrines, figure{"by-" + name, name, f.ByDoctrine[name]})
	}
	slices.SortStableFunc(doctrines, func(a, b figure) int { return b.Count - a.Count })
	gained = []figure{{"caught", "caught by finish", f.Caught}, {"accepted", "accepted by finish", f.Accepted}, {"stops", "sent back at a stop", f.Stops}}
	friction = []figure{{"unanswered", "refused, with no answer", unanswered}, {"never", "refused, never accepted", f.NeverAccepted}}
	return gained, friction, doctrines
}

func (f figure) url() string { return href("/gate/caught", "figure", f.key) + "#behind" }

func (f figure) tile() g.Node { return tile(f.url(), strconv.Itoa(f.Count), f.label) }

func tile(url, value, label string) g.Node {
	return A(Class("tile"), Href(url), Strong(txt(value)), Span(txt(label)))
}

func caughtPage(v *visit) (screen, error) {
	const tab = "What it caught"
	out, err := call[taskcmd.CaughtOutput](v, "caught", input{})
	if err != nil || !out.Observed {
		return gateScreen(tab, card("", empty("Not observed yet.", "The figures begin once `annals finish` has judged a task, or an agent has been sent back for falsely saying that the tests pass."))), err
	}
	gained, friction, doctrines := figuresOf(out.Figures)
	wait, median := figure{"wait", "median from refusal to acceptance", caught.Tally{Tasks: out.TimeToAcceptance.Tasks}}, "not observed"
	if seconds := out.TimeToAcceptance.MedianSeconds; seconds != nil {
		median = max(time.Duration(*seconds*float64(time.Second)).Round(time.Second), time.Second).String()
	}
	var behind g.Node
	if dones := falseDonesOf(out.Figures); len(dones) > 0 {
		shown, pager := partOf(v, dones, pageSize)
		behind = g.Group{card("False dones", v.falseDoneRows(shown)), pager}
	}
	for _, f := range slices.Concat(gained, friction, doctrines, []figure{wait}) {
		if f.key == v.param("figure") {
			behind = v.behind(f, out.Figures)
		}
	}
	bars := g.Map(doctrines, func(f figure) g.Node {
		return Li(link(f.url(), Span(txt(f.label)), meter(f.Count, doctrines[0].Count), Strong(txtf("%d", f.Count))))
	})
	return gateScreen(tab,
		Div(Class("pair"), card("What it was worth", Div(Class("tiles"), g.Map(gained, figure.tile))),
			card("What it cost", Div(Class("tiles"), g.Map(friction, figure.tile), tile(wait.url(), median, wait.label)))),
		card("Refusals by doctrine", g.If(len(doctrines) == 0, P(Class("muted"), txt("No finish has been refused."))), Ul(Class("bars"), bars)),
		behind, P(Class("muted small"), prose("A forecast by `annals finish --check` is not counted."))), nil
}

// behind lists what a figure counts, and says so where one task counts several times.
func (v *visit) behind(f figure, all *caught.Figures) g.Node {
	var stops []falseDone
	if f.key == "stops" {
		stops = slices.DeleteFunc(falseDonesOf(all), func(d falseDone) bool { return d.task != "" })
	}
	ids, pager := partOf(v, f.Tasks, pageSize)
	rows := g.Map(ids, func(id event.ItemID) g.Node {
		out, err := call[itemcmd.ShowOutput](v, "show", input{"id": id})
		if err != nil {
			return Li(muted(txtf("%s, which another worktree holds", id)))
		}
		return v.taskRow(out.Item)
	})
	var spread g.Node
	if f.Count > len(f.Tasks)+len(stops) {
		spread = muted(txtf("%s, in %s", text.Plural(f.Count, "time"), text.Plural(len(f.Tasks), "task")))
	}
	return Section(Class("card"), ID("behind"), H2(txt(brief.Label(f.label)), spread),
		g.If(len(f.Tasks)+len(stops) == 0, P(Class("muted"), txt("There are none."))), v.falseDoneRows(stops), Ul(Class("rows"), rows), pager)
}

// falseDone is a claim to be done that did not hold: a task that finish refused, or a stop that a session's steps contradicted.
type falseDone struct {
	at      time.Time
	task    event.ItemID
	session session.ID
	causes  []string
}

// falseDonesOf returns one for each task that was caught and each such stop, newest first.
func falseDonesOf(f *caught.Figures) (all []falseDone) {
	if f == nil {
		return nil
	}
	listed := map[event.ItemID]bool{}
	for _, r := range f.Refusals {
		if r.Class == caught.Caught && !listed[r.Task] {
			listed[r.Task] = true
			all = append(all, falseDone{at: r.At, task: r.Task, causes: []string{"Finish refused it: " + strings.Join(r.Doctrines, ", ")}})
		}
	}
	for _, stop := range f.SessionStops {
		d := falseDone{at: stop.At, session: session.ID(stop.Session)}
		for _, finding := range stop.Findings {
			d.causes = append(d.causes, finding.Message)
		}
		all = append(all, d)
	}
	slices.SortStableFunc(all, func(a, b falseDone) int { return b.at.Compare(a.at) })
	return all
}

func (v *visit) falseDoneRows(all []falseDone) g.Node {
	return Ul(Class("rows"), g.Map(all, func(d falseDone) g.Node {
		kind, url, title := "at finish", itemURL(d.task), string(d.task)
		if d.task == "" {
			kind, url, title = "at a stop", sessionURL(d.session), cmp.Or(v.sessionTitle(d.session), string(d.session))
		} else if out, err := call[itemcmd.ShowOutput](v, "show", input{"id": d.task}); err == nil {
			title = out.Title
			i := slices.IndexFunc(out.History, func(h itemcmd.Happening) bool { return h.Op == task.OpRefused && h.Time.Equal(d.at) })
			if i >= 0 {
				d.causes = []string{"Finish refused it: " + strings.Join(causesOf(out.History[i]), "\n")}
			}
		}
		return Li(Span(Class("kind"), txt(kind)),
			Div(Class("grow"), link(url, prose(title)), g.Map(d.causes, func(cause string) g.Node { return Div(Class("muted small kept"), prose(cause)) })),
			muted(day(d.at)))
	}))
}
