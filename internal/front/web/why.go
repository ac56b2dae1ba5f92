package web

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app"
	"annals/internal/problem"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/session"
)

// linesAtOnce is how much of a file one page shows.
const linesAtOnce = 1000

func whyPage(v *visit) (screen, error) {
	name := strings.Trim(v.PathValue("path"), "/")
	s := screen{title: cmp.Or(name, "Why"), area: "Why", wide: true}
	listing, err := call[app.FileList](v, "files", input{"dir": name, "limit": 300, "cursor": v.param("cursor")})
	if err == nil {
		s.body = Div(Class("why folder"), v.tree(name, "", listing), Div(Class("source"), crumbs(name),
			empty("Pick a file.", "Every line carries the intent, the attempt, the step, the reasoning and the tests behind it. A dot marks where agents have been at work.")))
		return s, nil
	}
	if problem.From(err).Code != "no_such_folder" {
		return s, err
	}
	f, err := call[app.BlameOutput](v, "blame", input{"file": name})
	if err != nil {
		return s, err
	}
	if listing, err = call[app.FileList](v, "files", input{"dir": path.Dir(name), "limit": 300}); err != nil {
		return s, err
	}
	w := whyScreen{visit: v, file: &f.File}
	if err := w.load(); err != nil {
		return s, err
	}
	s.body = Div(Class("why"), v.tree(path.Dir(name), name, listing),
		Div(Class("source"), Div(Class("source-head"), crumbs(name), w.legend()), w.code(), w.scrubber()),
		Aside(ID("panel"), Class("panel"), Aria("label", "Why these lines are there"), Data("scroll", ""), w.panel()))
	return s, nil
}

func crumbs(name string) g.Node {
	nodes, at := g.Group{link("/why", txt("Files"))}, ""
	for part := range strings.SplitSeq(name, "/") {
		if at = path.Join(at, part); part != "" {
			nodes = append(nodes, muted(txt("/")), link(fileURL(at, 0), txt(part)))
		}
	}
	return H1(Class("crumbs"), nodes)
}

func (v *visit) tree(dir, current string, l app.FileList) g.Node {
	var up, more g.Node
	if dir != "" && dir != "." {
		up = Li(link(fileURL(strings.TrimSuffix(path.Dir(dir), "."), 0), txt("↑ "+path.Base(dir))))
	}
	if l.Next != nil {
		more = Li(link(href("/why/"+strings.TrimSuffix(dir, "."), "cursor", *l.Next), txt("More…")))
	}
	return Nav(Class("tree"), ID("tree"), Data("scroll", ""), Aria("label", "Files"), Ul(up, g.Map(l.Items, func(e app.Entry) g.Node {
		return Li(A(Href(fileURL(e.Path, 0)), g.If(e.Path == current, Aria("current", "page")),
			Span(Class("grow"), txt(path.Base(e.Path)), g.If(e.Folder, muted(txt("/")))),
			g.If(e.Agents, Span(Class("dot"), Role("img"), Title("Changed by agents"), Aria("label", "changed by agents")))))
	}), more))
}

// whyScreen is a file, the band that is picked in it, and the session that is scrubbed.
type whyScreen struct {
	*visit
	file    *blame.File
	bands   [][]blame.Line // of the lines that are shown
	picked  []blame.Line
	why     app.WhyOutput
	session *session.Session
	step    int
	// arrives holds, for each line, the session's step from which it was there.
	arrives []int
}

func (w *whyScreen) load() (err error) {
	lines, asked := w.file.Lines, w.number("line")
	if len(lines) == 0 {
		return nil
	}
	from := (min(max(cmp.Or(asked, w.number("from")), 1), len(lines)) - 1) / linesAtOnce * linesAtOnce
	w.bands = blame.Bands(lines[from:min(from+linesAtOnce, len(lines))])
	i := slices.IndexFunc(w.bands, func(b []blame.Line) bool {
		return asked == 0 && b[0].Label != "" || b[0].Line <= asked && asked <= b[len(b)-1].Line
	})
	w.picked = w.bands[max(i, 0)]
	target := fmt.Sprintf("%s:%d-%d", w.file.Path, w.picked[0].Line, w.picked[len(w.picked)-1].Line)
	if w.why, err = call[app.WhyOutput](w.visit, "why", input{"target": target, "ask": w.param("ask")}); err != nil {
		return err
	}
	return w.loadSession()
}

// look returns the class and the name of a line's kind of band.
func look(line blame.Line) (class, name string) {
	switch {
	case line.Label != "":
		return line.Label, map[string]string{blame.Attempt: "Attempt", blame.TestsDerived: "Tests-derived", blame.HumanEdit: "Human edit", blame.LaterFix: "Later fix"}[line.Label]
	case line.Origin == session.ByAmbiguous:
		return "unknown", "Ambiguous"
	}
	return "unknown", "Commit only"
}

func writer(line blame.Line) string {
	switch {
	case !line.IsAgent():
		return cmp.Or(line.Author, "not committed")
	case line.Session == "":
		return cmp.Or(string(line.Agent), "an agent")
	}
	return fmt.Sprintf("%s %.4s · step %d", line.Agent, line.Session, line.Step)
}

// swatch shows a kind of band by a colour and a sign.
func swatch(class string) g.Node {
	sign := map[string]string{blame.Attempt: "◆", blame.TestsDerived: "✓", blame.HumanEdit: "✎", blame.LaterFix: "✚"}[class]
	return Span(Class("swatch "+class), Aria("hidden", "true"), txt(cmp.Or(sign, "·")))
}

func (w *whyScreen) legend() g.Node {
	return Ul(Class("legend"), Aria("label", "Legend"), g.Map([]string{blame.Attempt, blame.TestsDerived, blame.HumanEdit, blame.LaterFix, ""}, func(label string) g.Node {
		class, name := look(blame.Line{Label: label})
		return Li(swatch(class), txt(name))
	}))
}

func (w *whyScreen) code() g.Node {
	if len(w.bands) == 0 {
		return empty("This file is empty.", "")
	}
	first, colours := w.bands[0][0].Line, newHighlighter(w.file.Path)
	for _, line := range w.file.Lines[:first-1] {
		colours.line(line.Text) // a comment may be open where the page begins
	}
	var bands g.Group
	for _, band := range w.bands {
		class, name := look(band[0])
		var lines g.Group
		for _, line := range band {
			lines = append(lines, w.line(line, colours))
		}
		picked := band[0].Line == w.picked[0].Line
		bands = append(bands, Div(Class("band "+class), g.If(picked, Data("picked", "")),
			A(Class("gutter"), ID(fmt.Sprint("band-", band[0].Line)), Data("swap", ""), Href(w.with("line", band[0].Line, "ask", "", "step", "", "session", "")),
				g.If(picked, Aria("current", "true")), Aria("label", fmt.Sprintf("%s, %s, lines %d to %d", name, writer(band[0]), band[0].Line, band[len(band)-1].Line)),
				Title(name+" · "+writer(band[0])), Span(Class("tag"), swatch(class), Span(Class("who"), txt(writer(band[0]))))),
			Div(Class("lines"), lines)))
	}
	turn := func(from int, label string) g.Node {
		return g.If(from > 0 && from <= len(w.file.Lines), link(href(w.URL.Path, "from", from), txt(label)))
	}
	return g.Group{
		Div(Class("code"), ID("code"), Data("scroll", ""), TabIndex("0"), Role("region"), Aria("label", "Source"), Div(Class("bands"), bands)),
		g.If(len(w.file.Lines) > linesAtOnce, Nav(Class("pager"), Aria("label", "Parts of the file"), turn(first-linesAtOnce, "← Earlier lines"),
			muted(txtf("%d to %d of %d", first, min(first+linesAtOnce-1, len(w.file.Lines)), len(w.file.Lines))), turn(first+linesAtOnce, "Later lines →"))),
	}
}

func (w *whyScreen) line(line blame.Line, colours *highlighter) g.Node {
	class, arrives := "line", 0
	if w.arrives != nil {
		if arrives = w.arrives[line.Line-1]; w.step > 0 && arrives > w.step {
			class += " dim"
		}
	}
	return Div(Class(class), ID(fmt.Sprint("L", line.Line)), g.If(arrives > 0, Data("arrives", strconv.Itoa(arrives))),
		Span(Class("n"), Aria("hidden", "true"), txtf("%d", line.Line)), Code(colours.line(line.Text)))
}
