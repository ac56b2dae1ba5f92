package web

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/whycmd"
	"annals/internal/problem"
	"annals/internal/provenance/blame"
	"annals/internal/text"
)

// The parts of a file's page that a script may ask for alone.
const (
	foundPart = "found" // the files that match a name
	panelPart = "panel" // why the picked lines are there, and the scrubber
	stepPart  = "step"  // what changes as the scrubber moves
)

// linesAtOnce is how much of a file one page shows.
const linesAtOnce = 3000

func whyPage(v *visit) (screen, error) {
	name := strings.Trim(v.PathValue("path"), "/")
	s := screen{title: cmp.Or(name, "Why"), area: "Why", wide: true}
	w := whyScreen{visit: v}
	switch v.part() {
	case foundPart:
		s.body = v.finder()
		return s, nil
	case panelPart, stepPart:
		err := w.load(name)
		if err == nil {
			s.body = w.frame(nil)
		}
		return s, err
	}
	isReload := v.Header.Get("Cache-Control") != ""
	if isReload || !v.filtered("line") { // otherwise it is most likely another band of the file on show
		v.caller.Blames.Clear()
	}
	tree, isFolder, err := v.tree(name, "")
	if err != nil || isFolder {
		const welcome = "Pick a file to see the commit, the session, the reasoning and the tests behind each line. A dot marks where agents have been at work."
		s.body = v.folder(name, tree, g.If(name == "", P(Class("muted"), txt(welcome))), v.lately(name))
		return s, err
	}
	tree, _, err = v.tree(parent(name), name)
	if err != nil {
		return s, err
	}
	if err := w.load(name); err != nil {
		s.body = v.withoutLines(name, tree, err)
		return s, nil
	}
	s.body = w.frame(tree)
	return s, nil
}

// folder lays out the page of a path that has no lines to show.
func (v *visit) folder(name string, tree g.Node, content ...g.Node) g.Node {
	head := Div(Class("source-head"), crumbs(name), v.finder())
	return Div(Class("why folder"), tree, Div(Class("source"), head, Div(Class("overview"), g.Group(content))))
}

// withoutLines says why a file cannot be shown, and gives its history. Sessions and records still cite files that are gone, so that is no error.
func (v *visit) withoutLines(name string, tree g.Node, err error) g.Node {
	notices := v.notices
	past := v.lately(name)
	v.notices = notices // the lists would only add that there is no such file
	if past != nil && problem.From(err).Code == "no_such_file" {
		return v.folder(name, tree, P(Class("notice"), txt("This file is not here now. It was renamed or deleted, or it is on another branch.")), past)
	}
	return v.folder(name, tree, v.failure(P(Strong(txt("There are no lines to show."))), withoutFlags(err)), past)
}

// withoutFlags rewords the hints that make sense only to someone who has typed a command.
func withoutFlags(err error) error {
	switch e := problem.From(err); e.Code {
	case "no_such_file":
		return e.WithHint("it may have been renamed or deleted, or be on another branch; look for its name above")
	case "binary_file":
		return e.WithHint("its commits, if it has any, are below")
	case "not_a_file":
		return e.WithHint("a link or a submodule has no lines of its own")
	}
	return err
}

// whyScreen is a file, the band that is picked in it, and the session that is scrubbed.
type whyScreen struct {
	*visit
	file   *blame.File
	bands  [][]blame.Line // of the lines that are shown
	picked []blame.Line
	line   int // the one that was asked for, or the picked band's first
	// scrubbed is nil if no session of this clone wrote the picked lines.
	scrubbed *scrubbed
	// unopened says why the step that was asked for cannot be shown.
	unopened error
}

func (w *whyScreen) load(name string) error {
	blamed, err := call[whycmd.BlameOutput](w.visit, "blame", input{"file": name, "rev": w.param("rev")})
	if err != nil {
		return err
	}
	w.file = &blamed.File
	lines, asked := w.file.Lines, w.number("line")
	if len(lines) == 0 {
		return nil
	}
	if asked > len(lines) {
		w.notices = append(w.notices, fmt.Sprintf("This file has only %s now, so there is no line %d to show.", text.Plural(len(lines), "line"), asked))
		asked = len(lines)
	}
	from := (min(max(cmp.Or(asked, w.number("from")), 1), len(lines)) - 1) / linesAtOnce * linesAtOnce
	w.bands = blame.Bands(lines[from:min(from+linesAtOnce, len(lines))])
	i := slices.IndexFunc(w.bands, func(band []blame.Line) bool {
		if asked == 0 {
			return band[0].Label != ""
		}
		return asked <= band[len(band)-1].Line
	})
	w.picked = w.bands[max(i, 0)]
	w.line = cmp.Or(asked, w.picked[0].Line)
	w.loadSession()
	return nil
}

// frame lays the page out. It leaves empty what a script has not asked for.
func (w *whyScreen) frame(tree g.Node) g.Node {
	var head, source g.Node
	if w.part() == "" {
		head = w.head()
	}
	if w.part() != panelPart {
		source = w.source()
	}
	return Div(Class("why"), ID("why"), Data("version", w.version()), g.If(w.filtered("line", "step"), Data("explains", "")),
		g.If(len(w.bands) > 0, A(Class("skip"), Href("#ask"), txt("Skip to why these lines are there"))),
		tree,
		Div(Class("source"), head, source, w.scrubber()),
		Div(ID("divider"), Role("separator"), Aria("orientation", "vertical"), Aria("label", "Width of the panel"), TabIndex("0")),
		Aside(ID("panel"), Class("panel"), Aria("label", "Why these lines are there"), w.panel()))
}

// version changes whenever the file's bands do, so that a script can tell that a panel belongs to the lines on show.
func (w *whyScreen) version() string {
	sum := fnv.New64a()
	for _, line := range w.file.Lines {
		fmt.Fprintln(sum, line.Commit, line.Session, line.Step, line.Text)
	}
	return strconv.FormatUint(sum.Sum64(), 36)
}

func (w *whyScreen) head() g.Node {
	var then g.Node
	if w.file.Rev != "" {
		then = P(Class("revision"), txt("This is the file as it was at commit"), citation(w.file.Rev), txt(" "), link(fileURL(w.file.Path, 0), txt("Show it as it is now")))
	}
	return g.Group{
		Div(Class("source-head"),
			Label(Class("toggle"), Title("Show or hide the files"), Input(Type("checkbox"), ID("files"), Aria("label", "Show or hide the files")), txt("☰")),
			crumbs(w.file.Path), w.legend(), A(ID("history"), Href(historyURL(w.file.Path, w.file.Rev)), txt("History")), w.finder()),
		then,
	}
}

// atLine returns this page's URL with another band picked, and nothing asked or scrubbed.
func (w *whyScreen) atLine(line int) string {
	return w.with("line", line, "ask", "", "step", "", "session", "", "mode", "", "from", "")
}

// carried is the hidden fields with which a form keeps this page's place.
func (w *whyScreen) carried(names ...string) g.Node {
	return g.Group{hidden("line", w.line), g.Map(append(names, "rev", "cursor"), func(name string) g.Node {
		return g.If(w.param(name) != "", hidden(name, w.param(name)))
	})}
}
