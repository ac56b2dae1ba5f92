package web

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/text"
)

// pageSize is how many rows a list shows at once.
const pageSize = 50

// txt is stored text, escaped, and with what could hide or reorder it made visible.
func txt(s string) g.Node { return g.Text(text.Safe(s)) }

func txtf(format string, args ...any) g.Node { return txt(fmt.Sprintf(format, args...)) }

// prose is txt in which what stands between backquotes is set as code.
func prose(s string) g.Node {
	parts := strings.Split(s, "`")
	if len(parts)%2 == 0 {
		return txt(s)
	}
	nodes := make(g.Group, len(parts))
	for i, part := range parts {
		if nodes[i] = txt(part); i%2 == 1 {
			nodes[i] = Code(txt(part))
		}
	}
	return nodes
}

func words(name string) string { return strings.ReplaceAll(name, "_", " ") }

func link(url string, children ...g.Node) g.Node { return A(Href(url), g.Group(children)) }

func muted(children ...g.Node) g.Node { return Span(Class("muted"), g.Group(children)) }

func day(t time.Time) g.Node {
	return Time(DateTime(t.Format(time.RFC3339)), txt(t.Format("2 Jan 2006")))
}

func itemURL(id event.ItemID) string { return href("/items/" + string(id)) }

func fileURL(path string, line int) string {
	if line == 0 {
		return href("/why/" + path)
	}
	return href("/why/"+path, "line", line) + "#L" + strconv.Itoa(line)
}

func stepURL(session any, step any) string {
	return href(fmt.Sprintf("/sessions/%v/steps/%v", session, step))
}

// place names a source's line, as a link if it is in the repository.
func place(path string, line int, outside bool) g.Node {
	name := txtf("%s:%d", path, line)
	if ext := filepath.Ext(path); outside || filepath.IsAbs(path) || ext == ".pdf" || ext == ".docx" {
		return Span(Class("place"), name)
	}
	return A(Class("place"), Href(fileURL(path, line)), name)
}

// citation links to a step or an item. A commit is named, for git to show.
func citation(c string) g.Node {
	id, step, isStep := strings.Cut(c, ":")
	switch {
	case isStep:
		return A(Class("cite"), Href(stepURL(id, step)), txt("step "+step))
	case git.IsID(c):
		return Code(Class("cite"), Title("git show "+c), txt(c[:7]))
	}
	return A(Class("cite"), Href(itemURL(event.ItemID(c))), txtf("%.8s", c))
}

// badge is a status in words. Its colour only repeats them.
func badge(status string) g.Node {
	if status == "" {
		return nil
	}
	tone := ""
	switch status {
	case "done", "verified", "proven", "passed", "resolved", "stable", "answered", "accepted", "completed", "settled", "promoted", "caught":
		tone = " good"
	case "failed", "breached", "high", "critical", "missing", "blocked", "rejected":
		tone = " bad"
	case "stale", "open", "recurring", "unproven", "investigating", "medium", "preview_stable", "draft", "running", "unanswered", "changed", "disputed", "unmerged", "refused":
		tone = " warn"
	}
	return Span(Class("badge"+tone), txt(words(status)))
}

func card(title string, children ...g.Node) g.Node {
	return Section(Class("card"), g.If(title != "", H2(txt(title))), g.Group(children))
}

// empty says that there is nothing, and how there comes to be something.
func empty(what, how string) g.Node {
	return Div(Class("empty"), P(Strong(txt(what))), g.If(how != "", P(prose(how))))
}

// row is a term and its value in a description list, or nothing without a value.
func row(term string, values ...g.Node) g.Node {
	if values = slices.DeleteFunc(values, func(n g.Node) bool { return n == nil }); len(values) == 0 {
		return nil
	}
	return Div(Dt(txt(term)), Dd(g.Group(values)))
}

// pager leads to the parts of a list before and after this one.
func (v *visit) pager(shown, total int, next *string) g.Node {
	at := v.number("cursor")
	if at == 0 && next == nil {
		return nil
	}
	var forward g.Node
	if next != nil {
		forward = A(Rel("next"), Href(v.with("cursor", *next)), txt("Next →"))
	}
	return Nav(Class("pager"), Aria("label", "Pages"),
		g.If(at > 0, A(Rel("prev"), Href(v.with("cursor", max(min(at, total)-pageSize, 0))), txt("← Previous"))),
		g.If(shown > 0, muted(txtf("%d to %d of %d", at+1, min(at+shown, total), total))), forward)
}

// partOf returns the part of a whole list that this page shows, and its pager.
func partOf[T any](v *visit, all []T) (part []T, pager g.Node) {
	from := min(v.number("cursor"), len(all))
	end := min(from+pageSize, len(all))
	var next *string
	if end < len(all) {
		next = new(strconv.Itoa(end))
	}
	return all[from:end], v.pager(end-from, len(all), next)
}

// paged adds this page's place in a list to an input.
func (v *visit) paged(in input) input {
	in["limit"], in["cursor"] = pageSize, v.param("cursor")
	return in
}

func itemRows(items []itemcmd.Item) g.Node {
	return Ul(Class("rows"), g.Map(items, func(it itemcmd.Item) g.Node {
		kind := it.Type
		if it.Extracted != nil {
			kind = string(it.Kind)
		}
		var times g.Node
		if it.Facts != nil && len(it.Occurrences) > 1 {
			times = muted(txtf("×%d", len(it.Occurrences)))
		}
		return Li(Span(Class("kind"), txt(words(kind))), A(Class("grow"), Href(itemURL(it.ID)), prose(it.Title)), times, badge(it.Status), muted(day(it.UpdatedAt)))
	}))
}

func diff(unified string) g.Node {
	const most = 400
	var lines g.Group
	for line := range strings.Lines(unified) {
		if strings.HasPrefix(line, "--- a/") || strings.HasPrefix(line, "+++ b/") {
			continue
		}
		if len(lines) == most {
			lines = append(lines, Span(Class("hunk"), txt("… the rest is left out")))
			break
		}
		lines = append(lines, Span(Class(map[byte]string{'+': "added", '-': "removed", '@': "hunk"}[line[0]]), txt(strings.TrimRight(line, "\r\n"))))
	}
	return Pre(Class("diff"), TabIndex("0"), lines)
}

// entry is one of a bar's links.
type entry struct{ label, url string }

func bar(class, label, current string, entries ...entry) g.Node {
	return Nav(Class(class), Aria("label", label), g.Map(entries, func(e entry) g.Node {
		return A(Href(e.url), g.If(e.label == current, Aria("current", "page")), txt(e.label))
	}))
}

func (v *visit) layout(s screen) g.Node {
	class := "narrow"
	if s.wide {
		class = "wide"
	}
	areas := []entry{{"Why", "/why"}, {"Sessions", "/sessions"}, {"Ledger", "/ledger"}, {"Knowledge", "/knowledge"}, {"Gate", "/gate"}}
	areas = slices.DeleteFunc(areas, func(e entry) bool { return v.caller.Replica && !onHub("GET "+e.url) })
	return document(s.title, g.Group{Link(Rel("icon"), Href("/static/icon.svg")), Link(Rel("stylesheet"), Href("/static/app.css")), Script(Type("module"), Src("/static/app.js"))},
		A(Class("skip"), Href("#main"), txt("Skip to the content")),
		Header(Class("top"), A(Class("brand"), Href("/"), Img(Src("/static/icon.svg"), Alt("")), txt("Annals")),
			bar("areas", "Areas", s.area, areas...),
			Form(Method("get"), Action("/ledger"), Role("search"), Input(Type("search"), Name("q"), ID("search"), Placeholder("Search  /"), Aria("label", "Search")))),
		P(ID("lost"), Class("notice"), Role("alert"), Hidden(""), prose("This page is no longer being refreshed. If the server was started again, open the URL that it printed.")),
		Main(ID("main"), Class(class), g.If(s.live, Data("live", "")),
			g.Map(v.notices, func(notice string) g.Node { return P(Class("notice"), prose(notice)) }), s.body))
}

func document(title string, head g.Node, body ...g.Node) g.Node {
	return Doctype(HTML(Lang("en"),
		Head(Meta(Charset("utf-8")), Meta(Name("viewport"), Content("width=device-width, initial-scale=1")), TitleEl(txt(title+" · Annals")), head), Body(body...)))
}
