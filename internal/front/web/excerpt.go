package web

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/text"
)

// excerpt shows the part of some Markdown that a search has matched, as one line of plain words with the matches marked.
func excerpt(message string, terms text.Set) g.Node {
	const lead, longest = 8, 260 // words before the first match, and bytes in all
	words := slices.DeleteFunc(strings.Fields(plainText(message)), func(word string) bool { return isDrawing(word) || isMarkup(word) })
	first := slices.IndexFunc(words, func(word string) bool { return holdsTerm(word, terms) })
	if first > 2*lead {
		words = slices.Insert(words[first-lead:], 0, "…")
	}
	var nodes g.Group
	for word := range strings.FieldsSeq(text.Line(strings.Join(words, " "), longest)) {
		node := txt(word)
		if holdsTerm(word, terms) {
			node = Mark(node)
		}
		nodes = append(nodes, node, txt(" "))
	}
	return Div(Class("muted small"), nodes)
}

// isDrawing reports whether a word is only lines of a diagram or a table.
func isDrawing(word string) bool {
	const firstBoxSign, lastBoxSign = '─', '╿'
	isRuled := strings.Trim(word, "+-=|:") == "" && (len(word) > 3 || word == "|")
	return isRuled || !strings.ContainsFunc(word, func(r rune) bool { return r < firstBoxSign || r > lastBoxSign })
}

// isMarkup reports whether a word opens a heading or a fence. In a message that was kept as one line, the parser takes those for text.
func isMarkup(word string) bool {
	return strings.Trim(word, "#") == "" || strings.HasPrefix(word, "```")
}

func holdsTerm(word string, terms text.Set) bool {
	for term := range text.Terms(word) {
		if terms[term] {
			return true
		}
	}
	return false
}
