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

	"annals/internal/app/whycmd"
	"annals/internal/problem"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/session"
)

// How much of a file, and of a folder, one page shows.
const linesAtOnce, filesAtOnce = 1000, 300

func whyPage(v *visit) (screen, error) {
	name := strings.Trim(v.PathValue("path"), "/")
	s := screen{title: cmp.Or(name, "Why"), area: "Why", wide: true}
	folder := func(tree, message g.Node) g.Node {
		return Div(Class("why folder"), tree, Div(Class("source"), crumbs(name), message))
	}
	tree, isFolder, err := v.tree(name, "")
	if err != nil || isFolder {
		s.body = folder(tree, empty("Pick a file.", "Every line carries the intent, the attempt, the step, the reasoning and the tests behind it. A dot marks where agents have been at work."))
		return s, err
	}
	if tree, _, err = v.tree(parent(name), name); err != nil {
		return s, err
	}
	w := whyScreen{visit: v}
	if err := w.load(name); err != nil {
		s.body = folder(tree, v.failure(P(Strong(txt("There are no lines to show."))), withoutFlags(err)))
		return s, nil
	}
	s.body = Div(Class("why"), g.If(len(w.bands) > 0, A(Class("skip"), Href("#ask"), txt("Skip to why these lines are there"))), tree,
		Div(Class("source"), Div(Class("source-head"), crumbs(name), w.legend()), w.code(), w.scrubber()),
		Aside(ID("panel"), Class("panel"), Aria("label", "Why these lines are there"), Data("scroll", ""), w.panel()))
	return s, nil
}

// withoutFlags rewords the hints that make sense only to someone who has typed a command.
func withoutFlags(err error) error {
	switch e := problem.From(err); e.Code {
	case "no_such_file":
		return e.WithHint("if it was deleted, `annals blame FILE --rev COMMIT` shows it as it was")
	case "not_a_file":
		return e.WithHint("a link or a submodule has no lines of its own")
	}
	return err
}

// parent returns the folder that holds a path, which is "" at the top.
func parent(name string) string { return name[:max(strings.LastIndex(name, "/"), 0)] }

func crumbs(name string) g.Node {
	nodes, at := g.Group{link("/why", txt("Files"))}, ""
	for part := range strings.SplitSeq(name, "/") {
		if at = path.Join(at, part); part != "" {
			nodes = append(nodes, muted(txt("/")), link(fileURL(at, 0), txt(part)))
		}
	}
	return H1(Class("crumbs"), nodes)
}

// tree lists a part of a folder. If the project has no such folder, it holds only the way up.
func (v *visit) tree(dir, current string) (_ g.Node, found bool, err error) {
	l, err := call[whycmd.FileList](v, "files", input{"dir": dir, "limit": filesAtOnce, "cursor": v.param("cursor")})
	if err != nil && problem.From(err).Code != "no_such_folder" {
		return nil, false, err
	}
	var up, earlier, later g.Node
	if dir != "" {
		up = Li(link(fileURL(parent(dir), 0), txt("↑ "+path.Base(dir))))
	}
	if at := v.number("cursor"); at > 0 {
		earlier = Li(link(v.with("cursor", max(at-filesAtOnce, 0)), txt("Earlier…")))
	}
	if l.Next != nil {
		later = Li(link(v.with("cursor", *l.Next), txt("More…")))
	}
	return Nav(Class("tree"), ID("tree"), Data("scroll", ""), Aria("label", "Files"), Ul(up, earlier, g.Map(l.Items, func(e whycmd.Entry) g.Node {
		url := fileURL(e.Path, 0)
		if !e.Folder {
			url = href("/why/"+e.Path, "cursor", v.param("cursor")) // it is shown beside this same part
		}
		return Li(A(Href(url), g.If(e.Path == current, Aria("current", "page")),
			Span(Class("grow"), txt(path.Base(e.Path)), g.If(e.Folder, muted(txt("/")))),
			g.If(e.Agents, Span(Class("dot"), Role("img"), Title("Changed by agents"), Aria("label", "changed by agents")))))
	}), later)), err == nil, nil
}

// whyScreen is a file, the band that is picked in it, and the session that is scrubbed.
type whyScreen struct {
	*visit
	file    *blame.File
	bands   [][]blame.Line // of the lines that are shown
	picked  []blame.Line
	why     whycmd.WhyOutput
	session *session.Session
	step    int
	// arrives holds, for each line, the session's step from which it was there.
	arrives []int
}

func (w *whyScreen) load(name string) error {
	blamed, err := call[whycmd.BlameOutput](w.visit, "blame", input{"file": name})
	if err != nil {
		return err
	}
	w.file = &blamed.File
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
	if w.why, err = call[whycmd.WhyOutput](w.visit, "why", input{"target": target, "ask": w.param("ask")}); err != nil {
		return err
	}
	return w.loadSession()
}

// atLine returns this page's URL with another band picked, and nothing asked or scrubbed.
func (w *whyScreen) atLine(line int) string {
	return w.with("line", line, "ask", "", "step", "", "session", "")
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
	case line.Label == "" && line.Commit != "" && !line.IsAgent(): // one author's bands would all look alike
		return fmt.Sprintf("%.7s %s", line.Commit, line.Author)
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
	first := w.bands[0][0].Line
	texts := make([]string, len(w.file.Lines))
	for i, line := range w.file.Lines {
		texts[i] = line.Text
	}
	coloured := highlight(w.file.Path, texts)
	var bands g.Group
	for _, band := range w.bands {
		class, name := look(band[0])
		var lines g.Group
		for _, line := range band {
			lines = append(lines, w.line(line, coloured[line.Line-1]))
		}
		picked := band[0].Line == w.picked[0].Line
		bands = append(bands, Div(Class("band "+class), g.If(picked, Data("picked", "")),
			A(Class("gutter"), ID(fmt.Sprint("band-", band[0].Line)), Data("swap", ""), Href(w.atLine(band[0].Line)),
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

func (w *whyScreen) line(line blame.Line, coloured g.Node) g.Node {
	class, arrives := "line", 0
	if w.arrives != nil {
		if arrives = w.arrives[line.Line-1]; w.step > 0 && arrives > w.step {
			class += " dim"
		}
	}
	return Div(Class(class), ID(fmt.Sprint("L", line.Line)), g.If(arrives > 0, Data("arrives", strconv.Itoa(arrives))),
		Span(Class("n"), Aria("hidden", "true"), txtf("%d", line.Line)), Code(coloured))
}
