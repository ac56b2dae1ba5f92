package evidence

import (
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/provenance/mark"
	"annals/internal/text"
)

// Comment is a comment, or several on lines in a row.
type Comment struct {
	Lines mark.Span
	Text  string
	// Trailing says that it follows code on its line.
	Trailing bool
	// Documents says that it documents a function or a class, and so mostly says what that does, not why.
	Documents bool
}

// Comments returns those of a file that say something to a reader, and not to a tool.
func Comments(file, content string) (all []Comment) {
	syntax := code.SyntaxOf(file)
	if syntax == nil {
		return nil
	}
	line, counted := 0, 0
	for lexeme := range syntax.Lex(content) {
		if lexeme.Kind != code.Comment && lexeme.Kind != code.Docstring {
			continue
		}
		line += strings.Count(content[counted:lexeme.From], "\n")
		counted = lexeme.From
		before := content[strings.LastIndexByte(content[:lexeme.From], '\n')+1 : lexeme.From]
		c := Comment{
			Lines:     mark.Span{Start: line, End: line + 1 + strings.Count(content[lexeme.From:lexeme.To], "\n")},
			Text:      commentText(content[lexeme.TextFrom:lexeme.TextTo]),
			Trailing:  strings.TrimSpace(before) != "",
			Documents: lexeme.Kind == code.Docstring || strings.HasPrefix(content[lexeme.From:], "///"),
		}
		last := len(all) - 1
		if last >= 0 && all[last].Lines.End == line && !all[last].Trailing && !c.Trailing {
			all[last].Lines.End, all[last].Text = c.Lines.End, all[last].Text+"\n"+c.Text
		} else {
			all = append(all, c)
		}
	}
	lines := strings.Split(content, "\n")
	for i, c := range all {
		all[i].Text = strings.TrimSpace(c.Text)
		all[i].Documents = c.Documents || (!c.Trailing && c.Lines.End < len(lines) && opensFunction(lines[c.Lines.End]))
	}
	return slices.DeleteFunc(all, func(c Comment) bool {
		isNotice := strings.Contains(c.Text, "Copyright") || strings.Contains(c.Text, "SPDX-")
		return isNotice || len(text.Words(c.Text, "")) < 2
	})
}

// Restates reports whether a third or more of a comment's words are those of the code right below it.
func (c Comment) Restates(lines []string) bool {
	const reach = 2 // lines
	below := lines[min(c.Lines.End, len(lines)):min(c.Lines.End+reach, len(lines))]
	words := text.SetOf(c.Text)
	return !c.Trailing && 3*words.Shared(text.SetOf(strings.Join(below, "\n"))) >= max(len(words), 1)
}

// commentText returns a comment without its margins, its directives and any code that it holds.
func commentText(raw string) string {
	directives := []string{"nolint", "noqa", "type:", "pyright:", "pylint:", "pragma", "eslint-", "@", "go:", "+build", "prettier-", "biome-", "fmt:", "!/", ".. version"}
	var lines []string
	for line := range strings.Lines(raw) {
		line = strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(line), "*"))
		isDirective := slices.ContainsFunc(directives, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
		isCode := strings.HasSuffix(line, "{") || strings.HasSuffix(line, ");") || line == "}"
		if !isDirective && !isCode {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// CommentsOn returns the comments that are about some lines of a file: one beside or right
// above them, one that opens the block that they open, and one nearby that names what they hold.
func CommentsOn(comments []Comment, lines []string, span mark.Span) (on []Comment) {
	const short, nearby = 6, 3 // lines
	source := strings.Join(lines[span.Start:span.End], "\n")
	for _, c := range comments {
		above, below := span.Start-c.Lines.End, c.Lines.Start-span.End
		var isAbout bool
		switch {
		case above < 0 && below < 0:
			isAbout = span.Len() <= short || c.Lines.Start <= span.Start
		case c.Trailing || above > nearby || below > 1:
		case above == 0:
			isAbout = true
		case span.Len() > short:
		case below == 0 && opensBlock(lines[span.End-1]):
			isAbout = true
		case above > 0:
			sameParagraph := !slices.ContainsFunc(lines[c.Lines.End:span.Start], partsCode)
			isAbout = sameParagraph && sharedWords(c.Text, source) > 0
		default:
			isAbout = Mentions(c.Text, source)
		}
		if isAbout {
			on = append(on, c)
		}
	}
	return on
}

// partsCode reports whether a line is blank or opens a function, so that a comment above it is not about the lines below.
func partsCode(line string) bool { return strings.TrimSpace(line) == "" || opensFunction(line) }

// FunctionAbove returns the nearest line, up from one, that opens a function or a class. It is -1 if there is none.
func FunctionAbove(lines []string, line int) int {
	for line >= 0 && !opensFunction(lines[line]) {
		line--
	}
	return line
}

func opensFunction(line string) bool {
	words := strings.Fields(line)
	if len(words) == 0 {
		return false
	}
	isStatement := slices.Contains([]string{"if", "elif", "else:", "for", "while", "try:", "try", "except", "with"}, words[0])
	isTopLevel := line[0] > ' ' && opensBlock(line) && !isStatement
	return isTopLevel || slices.Contains([]string{"def", "func", "function", "fn", "pub", "class", "async"}, words[0])
}

func opensBlock(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasSuffix(line, "{") || strings.HasSuffix(line, ":") || strings.HasSuffix(line, " do") || strings.HasSuffix(line, " then")
}

// Mentions reports whether prose speaks of some code: it has two of its words or numbers.
func Mentions(prose, source string) bool { return sharedWords(prose, source) >= 2 }

func sharedWords(prose, source string) int {
	words := text.SetOf(source)
	for _, common := range []string{"return", "self", "err", "error", "nil", "none", "null", "true", "fals", "not", "els", "const", "var", "func", "def", "new", "0", "1"} {
		delete(words, common)
	}
	return text.SetOf(prose).Shared(words)
}
