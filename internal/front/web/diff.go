package web

import (
	"cmp"
	"math"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/text"
	"annals/internal/text/unidiff"
)

// diffRowsAtOnce is how much of a diff is shown where the rest is a link away.
const diffRowsAtOnce = 400

// diff shows a unified diff. With a URL for all of it, a long one is cut.
func diff(path, unified, wholeURL string) g.Node {
	files := unidiff.Parse(unified)
	if !strings.Contains(unified, "@@") || len(files) == 0 {
		return preformatted(unified)
	}
	var rows g.Group
	leftOut := 0
	for _, file := range files {
		name := cmp.Or(path, strings.TrimPrefix(file.To, "b/"))
		if path == "" && name != "" {
			rows = append(rows, Div(Class("hunk"), txt(name)))
		}
		grown := 0 // by the hunks so far
		for i, hunk := range file.Hunks {
			if i > 0 || hunk.Heading != "" {
				rows = append(rows, Div(Class("hunk"), txt("⋯ "+hunk.Heading)))
			}
			room := len(hunk.Lines)
			if wholeURL != "" {
				room = min(room, max(diffRowsAtOnce-len(rows), 0))
			}
			leftOut += len(hunk.Lines) - room
			rows = append(rows, hunkRows(name, hunk.Lines[:room], max(hunk.NewStart-grown, 1), hunk.NewStart)...)
			grown += len(hunk.Without(unidiff.Removed)) - len(hunk.Without(unidiff.Added))
		}
	}
	return g.Group{
		Div(Class("diff"), TabIndex("0"), rows),
		g.If(leftOut > 0, P(link(wholeURL, txt("Show all, with "+text.Plural(leftOut, "more line"))))),
	}
}

// hunkRows numbers a hunk's lines from where it starts in each version. A new start of 0 is an unknown one.
func hunkRows(path string, lines []unidiff.Line, oldAt, newAt int) (rows g.Group) {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	numbered := newAt > 0
	number := func(n *int, applies bool) g.Node {
		if !applies || !numbered {
			return Span(Class("n"))
		}
		*n++
		return lineNumber(*n - 1)
	}
	for i, coloured := range highlightChanges(path, texts, changedStretches(lines)) {
		op := lines[i].Op
		class := map[unidiff.Op]string{unidiff.Added: "line added", unidiff.Removed: "line removed", unidiff.Kept: "line"}[op]
		rows = append(rows, Div(Class(class), number(&oldAt, op != unidiff.Added), number(&newAt, op != unidiff.Removed), sign(op), Code(coloured)))
	}
	return rows
}

func lineNumber(n int) g.Node { return Span(Class("n"), Aria("hidden", "true"), txtf("%d", n)) }

func sign(op unidiff.Op) g.Node { return Span(Class("sign"), txt(string(rune(op)))) }

// givenUp shows a rejected change. Its diff adds the lines that were given up, and a
// reader takes added lines for the ones that stand, so the two sides are shown apart and named.
func givenUp(path, unified string) g.Node {
	var tried, other []string
	for _, file := range unidiff.Parse(unified) {
		for _, hunk := range file.Hunks {
			tried, other = appendSide(tried, hunk, unidiff.Added), appendSide(other, hunk, unidiff.Removed)
		}
	}
	side := func(class, caption string, lines []string) g.Node {
		rows := g.Map(highlight(path, unindented(lines)), func(line g.Group) g.Node { return Div(Class("line"), Code(line)) })
		return g.If(len(lines) > 0, Figure(Class(class), FigCaption(txt(caption)), Div(Class("diff"), TabIndex("0"), rows)))
	}
	if len(tried) == 0 {
		return side("instead", "Taking out these lines was tried, and given up", other)
	}
	return g.Group{side("tried", "✕ Tried, and given up", tried), side("instead", "The lines in their place, without that change", other)}
}

// gap stands between lines that are not neighbours.
const gap = "⋯"

// unindented takes away the indent that all the lines share, since the panel is narrow.
func unindented(lines []string) []string {
	shared := math.MaxInt
	for _, line := range lines {
		if rest := strings.TrimLeft(line, " \t"); rest != "" && rest != gap {
			shared = min(shared, len(line)-len(rest))
		}
	}
	shifted := make([]string, len(lines))
	for i, line := range lines {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		shifted[i] = line[min(shared, indent):]
	}
	return shifted
}

func appendSide(lines []string, hunk unidiff.Hunk, op unidiff.Op) []string {
	needsGap := len(lines) > 0
	for _, line := range hunk.Lines {
		if line.Op != op {
			continue
		}
		if needsGap {
			lines, needsGap = append(lines, gap), false
		}
		lines = append(lines, line.Text)
	}
	return lines
}
