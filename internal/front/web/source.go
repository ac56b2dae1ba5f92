package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/code"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/session"
	"annals/internal/text"
	"annals/internal/text/unidiff"
)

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

// meaningOf explains the name of a kind of band.
func meaningOf(label string) string {
	return map[string]string{
		blame.Attempt: "An agent wrote these lines", blame.TestsDerived: "An agent wrote these lines after a test had failed, and the test then passed",
		blame.HumanEdit: "These lines were changed outside any session", blame.LaterFix: "These lines came with a fix, or replaced those of another task",
	}[label]
}

func writer(line blame.Line) string {
	switch {
	case !line.IsAgent():
		return cmp.Or(line.Author, "not committed")
	case line.Session == "":
		return agentName(line.Agent)
	}
	return agentName(line.Agent) + " " + stepName(line.Session, line.Step)
}

// swatch shows a kind of band by a colour and a sign.
func swatch(class string) g.Node {
	sign := map[string]string{blame.Attempt: "◆", blame.TestsDerived: "✓", blame.HumanEdit: "✎", blame.LaterFix: "✚"}[class]
	return g.If(sign != "", Span(Class("swatch "+class), Aria("hidden", "true"), txt(sign)))
}

// source is the file's lines: as they were at the scrubber's step, or else as they are.
func (w *whyScreen) source() g.Node {
	if len(w.bands) == 0 {
		return empty("This file is empty.", "")
	}
	class := "code"
	if code.IsProse(w.file.Path) {
		class += " wrapped"
	}
	s := w.scrubbed
	atStep := s != nil && s.step > 0
	var lines g.Node
	if atStep && s.showsPast() {
		lines = w.pastLines()
	} else {
		lines = w.presentLines()
	}
	return Div(Class(class), ID("code"), Data("scroll", ""), g.If(atStep, Data("scrubbed", "")), TabIndex("0"), Role("region"), Aria("label", "Source"), lines)
}

func (w *whyScreen) presentLines() g.Node {
	texts := make([]string, len(w.file.Lines))
	for i, line := range w.file.Lines {
		texts[i] = line.Text
	}
	coloured, notYet, recency := highlight(w.file.Path, texts), w.notYetWritten(), w.recency()
	var bands g.Group
	for _, band := range w.bands {
		lines := g.Map(band, func(line blame.Line) g.Node {
			class := "line"
			if notYet(line) {
				class += " dim"
			}
			asked := line.Line == w.line
			if asked && w.number("line") > 0 {
				class += " asked"
			}
			return Div(Class(class), ID(fmt.Sprint("L", line.Line)), g.If(asked, Data("focus", "")), lineNumber(line.Line), Code(coloured[line.Line-1]))
		})
		class, _ := look(band[0])
		bands = append(bands, Div(Class(fmt.Sprintf("band %s recent%d", class, recency[band[0].Commit])), Data("commit", fmt.Sprintf("%.12s", band[0].Commit)),
			g.If(band[0].Line == w.picked[0].Line, Data("picked", "")), w.gutter(band), Div(Class("lines"), lines)))
	}
	return g.Group{Div(Class("bands"), bands), w.fileParts(w.bands[0][0].Line, len(w.file.Lines))}
}

// recency ranks the file's commits from 0, the oldest fifth, to 4.
func (w *whyScreen) recency() map[string]int {
	const ranks = 5
	commits := slices.SortedFunc(maps.Values(w.file.Commits), func(a, b *blame.Commit) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	rank := map[string]int{"": ranks - 1}
	for i, c := range commits {
		rank[c.ID] = i * ranks / len(commits)
	}
	return rank
}

// gutter says what a band's lines were for and how old they are, and, if there is room, who wrote them.
func (w *whyScreen) gutter(band []blame.Line) g.Node {
	first, last := band[0], band[len(band)-1]
	class, name := look(first)
	subject, written := writer(first), first.Time
	c := w.file.Commits[first.Commit]
	if c != nil {
		subject, written = c.Subject, c.Time
	}
	age := ""
	if !written.IsZero() {
		age = shortAge(written)
	}
	about := strings.Join(slices.Compact([]string{subject, writer(first)}), "\n")
	if first.Label != "" || first.Origin == session.ByAmbiguous {
		about += "\n" + name
	}
	if c != nil {
		about += fmt.Sprintf("\n%.7s, %s", c.ID, c.Time.Local().Format(dayLayout))
	}
	const linesToWrap = 3 // two for the subject, and one for its writer
	gutterClass := "gutter"
	if len(band) >= linesToWrap {
		gutterClass += " tall"
	}
	return A(Class(gutterClass), ID(fmt.Sprint("band-", first.Line)), Href(w.atLine(first.Line)), g.If(first.Line == w.picked[0].Line, Aria("current", "true")),
		Title(text.Safe(about)), Aria("label", linesName(first.Line, last.Line)+": "+text.Line(about, 300)),
		Span(Class("tag"),
			Span(Class("what"), swatch(class), Span(Class("subject"), txt(withoutScope(subject))), Span(Class("age"), txt(age))),
			g.If(len(band) > 1 && c != nil, Span(Class("who"), txt(writer(first))))))
}

// withoutScope drops the "repository: " or "feat(cli): " before a subject, which in the gutter would leave little room for the rest.
func withoutScope(subject string) string {
	scope, rest, _ := strings.Cut(subject, ": ")
	isScope := rest != "" && scope == strings.ToLower(scope) && !strings.Contains(scope, " ")
	if isScope {
		return rest
	}
	return subject
}

// shortAge says how long ago a time was, in little room.
func shortAge(t time.Time) string {
	count, unit, _ := strings.Cut(length(time.Since(t)), " ")
	return count + " " + map[string]string{"second": "s", "minute": "min", "hour": "h", "day": "d", "month": "mo", "year": "yr"}[strings.TrimSuffix(unit, "s")]
}

// legend names the kinds of band that are on show.
func (w *whyScreen) legend() g.Node {
	return Ul(Class("legend"), Aria("label", "Legend"), g.Map([]string{blame.Attempt, blame.TestsDerived, blame.HumanEdit, blame.LaterFix}, func(label string) g.Node {
		class, name := look(blame.Line{Label: label})
		return g.If(slices.ContainsFunc(w.bands, func(band []blame.Line) bool { return band[0].Label == label }), Li(Title(meaningOf(label)), swatch(class), txt(name)))
	}))
}

// fileParts leads to the lines before and after those of a long file that are shown.
func (w *whyScreen) fileParts(first, total int) g.Node {
	turn := func(from int, label string) g.Node {
		return g.If(from > 0 && from <= total, link(w.with("from", from, "line", ""), txt(label)))
	}
	return g.If(total > linesAtOnce, Nav(Class("pager"), Aria("label", "Parts of the file"), turn(first-linesAtOnce, "← Earlier lines"),
		muted(txtf("%d to %d of %d", first, min(first+linesAtOnce-1, total), total)), turn(first+linesAtOnce, "Later lines →")))
}

// pastLines is the file as it was at the scrubber's step. The lines that the step put in are marked,
// and those that it took out are shown in red. After any other step, the last change is marked faintly.
func (w *whyScreen) pastLines() g.Node {
	s := w.scrubbed
	if s.absent {
		return empty(fmt.Sprintf("There was no such file at step %d.", s.step), "")
	}
	lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(s.content, "\r\n", "\n"), "\n"), "\n")
	added, removed := changedLines(w.changeAt(s.lastChange))
	focus := min(w.line, len(lines))
	if changed := slices.Concat(slices.Collect(maps.Keys(added)), slices.Collect(maps.Keys(removed))); len(changed) > 0 {
		focus = min(slices.Min(changed), len(lines))
	}
	addedClass := "line added"
	if s.lastChange != s.step {
		addedClass, removed = "line earlier", nil
	}
	from := (min(cmp.Or(w.number("from"), focus), len(lines)) - 1) / linesAtOnce * linesAtOnce
	end := min(from+linesAtOnce, len(lines))
	coloured := highlight(w.file.Path, lines)
	var rows g.Group
	for n := from + 1; n <= end+1; n++ {
		for i, gone := range removed[n] {
			rows = append(rows, Div(Class("line removed"), g.If(n == focus && i == 0, Data("focus", "")), Span(Class("n")), sign(unidiff.Removed), Code(txt(gone))))
		}
		if n > end {
			break
		}
		class, op := "line", unidiff.Kept
		if added[n] {
			class = addedClass
		}
		if added[n] && s.lastChange == s.step {
			op = unidiff.Added
		}
		rows = append(rows, Div(Class(class), g.If(n == focus, Data("focus", "")), lineNumber(n), sign(op), Code(coloured[n-1])))
	}
	return g.Group{Div(Class("bands past"), rows), w.fileParts(from+1, len(lines))}
}

// changedLines returns the lines that a diff put in, and by the line that follows them, those that it took out.
func changedLines(unified string) (added map[int]bool, removed map[int][]string) {
	added, removed = map[int]bool{}, map[int][]string{}
	for _, file := range unidiff.Parse(unified) {
		for _, hunk := range file.Hunks {
			n := max(hunk.NewStart, 1)
			for _, line := range hunk.Lines {
				switch line.Op {
				case unidiff.Removed:
					removed[n] = append(removed[n], line.Text)
					continue
				case unidiff.Added:
					added[n] = true
				}
				n++
			}
		}
	}
	return added, removed
}
