package web

import (
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/code"
)

// keywords are those of the common languages together. One that is a plain name in some language only looks a little bolder there.
const keywords = " and as async await break case catch class const continue def default defer do elif else end enum except export extends false False " +
	"final finally fn for from func function go if impl implements import in interface is lambda let loop map match mod module mut new nil None not null or " +
	"package private protected pub public raise range return select self static struct switch then this throw throws trait true True try type use var void while with yield "

// highlight colours the lines of a file, and returns as many as it was given.
func highlight(file string, lines []string) []g.Group { return highlightChanges(file, lines, nil) }

// highlightChanges also marks a stretch in some of the lines.
func highlightChanges(file string, lines []string, changed map[int]stretch) []g.Group {
	const longestColoured = 2000 // a minified line would become thousands of elements
	coloured := make([]g.Group, len(lines))
	source := strings.Join(lines, "\n")
	line, column, done := 0, 0, 0
	// add appends the source from done up to end, which may span lines.
	add := func(end int, class string) {
		for part := range strings.Lines(source[done:end]) {
			content, endsLine := strings.CutSuffix(part, "\n")
			node := marked(content, changed[line].from-column, changed[line].to-column)
			if class != "" && len(lines[line]) <= longestColoured {
				node = Span(Class(class), node)
			}
			coloured[line] = append(coloured[line], node)
			column += len(content)
			if endsLine {
				line, column = line+1, 0
			}
		}
		done = end
	}
	if syntax := code.SyntaxOf(file); syntax != nil {
		for lexeme := range syntax.Lex(source) {
			isName := syntax.IsData && lexeme.Kind == code.Word // such a language has no keywords
			if class := colourOf(lexeme, source); class != "" && !isName {
				add(lexeme.From, "")
				add(lexeme.To, class)
			}
		}
	}
	add(len(source), "")
	return coloured
}

// marked is text in which what lies between two offsets stands out. They may lie outside it.
func marked(s string, from, to int) g.Node {
	from, to = max(from, 0), min(to, len(s))
	if from >= to {
		return txt(s)
	}
	return g.Group{txt(s[:from]), Mark(txt(s[from:to])), txt(s[to:])}
}

// colourOf returns the class of a lexeme, or "" if it is shown plain.
func colourOf(lexeme code.Lexeme, source string) string {
	switch lexeme.Kind {
	case code.Comment:
		return "com"
	case code.String, code.Docstring:
		return "str"
	case code.Number:
		return "num"
	case code.Word:
		if strings.Contains(keywords, " "+source[lexeme.From:lexeme.To]+" ") {
			return "key"
		}
		if strings.HasPrefix(source[lexeme.To:], "(") {
			return "fun"
		}
	}
	return ""
}
