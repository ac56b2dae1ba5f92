package source

import (
	"strings"

	"annals/internal/code"
	"annals/internal/text"
)

// codeLine is what a line of a program holds.
type codeLine struct {
	// code is the line up to any comment, and "" inside a long string.
	code string
	// from and to bound its comment's text, if commented is set.
	from, to  int
	commented bool
	// opens is the column of the comment's mark, and inner says that the comment began on an earlier line.
	opens int
	inner bool
	// docstring says that the comment is a string, which describes what it is in.
	docstring bool
	owner     *declaration
}

// comments makes blocks of a program's comments, and returns its declarations.
func (b *builder) comments(syntax *code.Syntax) []section {
	lines := make([]codeLine, len(b.lines))
	for i, line := range b.lines {
		lines[i].code = line
	}
	for lexeme := range syntax.Lex(b.text) {
		isComment := lexeme.Kind == code.Comment || lexeme.Kind == code.Docstring
		if !isComment && !strings.Contains(b.text[lexeme.From:lexeme.To], "\n") {
			continue
		}
		first := b.lineAt(lexeme.From) - 1
		for i := first; i < len(lines) && b.starts[i] <= lexeme.To; i++ {
			if i > first {
				lines[i].code = ""
			}
			if isComment {
				b.markComment(&lines[i], i, lexeme)
			}
		}
	}
	assignOwners(lines)
	b.paragraphs(lines)

	var sections []section
	for i, line := range lines {
		if i == 0 || line.owner != lines[i-1].owner {
			sections = append(sections, section{start: i + 1, under: line.owner.path()})
		}
		sections[len(sections)-1].end = i + 1
	}
	return sections
}

// markComment notes the part of a comment that lies on line i.
func (b *builder) markComment(line *codeLine, i int, comment code.Lexeme) {
	start := b.starts[i]
	line.commented = true
	line.inner = comment.From < start
	line.docstring = comment.Kind == code.Docstring
	line.opens = max(0, comment.From-start)
	line.code = line.code[:min(len(line.code), line.opens)]
	line.to = max(0, min(comment.TextTo-start, len(b.lines[i])))
	line.from = min(line.to, max(0, comment.TextFrom-start))

	text := b.lines[i][line.from:line.to]
	n := margin(text)
	switch {
	case !line.inner:
		line.from += span(text, "*!")
	case strings.HasPrefix(b.text[comment.From:], "/*") && byteAt(text, n) == '*':
		line.from += n + span(text[n:], "*")
	}
}

// paragraphs parts comments into blocks. What is not prose becomes Verbatim.
func (b *builder) paragraphs(lines []codeLine) {
	const headerLines = 30       // in which a licence's notice may start
	var opening, previous string // the first and the latest line of the open block
	licence, fenced := false, false
	for i, line := range lines {
		if !line.commented {
			b.flush()
			licence, fenced = false, false
			continue
		}
		raw := b.lines[i][line.from:line.to]
		text := strings.TrimSpace(raw)
		if strings.HasPrefix(text, "```") {
			fenced = !fenced
		}
		if !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7F || isAlnum(byte(r)) }) {
			b.flush()
			continue
		}
		marked := isMarked(text)
		mayBeHeader := i < headerLines && line.owner == nil
		switch {
		case marked:
			licence = false
		case licence && b.open.Kind != "": // The notice's paragraph goes on.
		case licence, mayBeHeader:
			licence = isLegal(text)
		}
		continued := b.open.Kind == Comment && isBroken(previous, text) && !strings.HasSuffix(previous, ":")
		isWrappedProse := continued && !hasSuffix(text, "{", "}")
		isCode := !marked && !isWrappedProse && looksLikeCode(text)
		kind := Comment
		if licence || fenced || isCode || isDirective(raw) {
			kind = Verbatim
		}
		opensBlock := b.open.Kind != kind || marked || !follows(lines[i-1], line)
		if !opensBlock && kind == Comment {
			opensBlock = startsParagraph(opening, previous, text)
		}
		if opensBlock {
			b.begin(kind, 0)
			b.open.Under = line.owner.path()
			opening = text
		}
		b.addPart(i, line.from, line.to)
		previous = text
	}
	b.flush()
}

// follows reports whether a line's comment may carry on that of the line before.
func follows(before, line codeLine) bool {
	if line.inner {
		return true
	}
	aligned := before.opens == line.opens || before.inner
	return aligned && isBlank(line.code)
}

func startsParagraph(opening, previous, text string) bool {
	if text[0] == '@' || hasPrefix(text, "- ", "* ", ":param", ":return") {
		return true
	}
	// A short note often has no full stop, and what comes after it is about the code again.
	const short = 40
	followsShortNote := opening == previous && len(previous) < short && strings.Contains(previous, " ") && isMarked(opening)
	return followsShortNote && !isBroken(previous, text)
}

// isMarked reports whether a comment's line opens with a marker such as TODO.
func isMarked(text string) bool {
	text = strings.TrimLeft(text, "@-*[ ")
	for _, marker := range []string{"TODO", "FIXME", "XXX", "HACK", "BUG(", "BUG:", "Deprecated:", "DEPRECATED", "NOTE:", "NOTE("} {
		if !strings.HasPrefix(text, marker) {
			continue
		}
		startsLongerWord := isLetter(marker[len(marker)-1]) && isWord(byteAt(text, len(marker)))
		if !startsLongerWord {
			return true
		}
	}
	return false
}

func isLegal(text string) bool {
	return hasPrefix(text, "Copyright", "(c)", "©", "SPDX-", "Licensed ", "Use of this source code", "Permission is hereby", "Unless required by",
		"This program is", "This Source Code Form", "THE SOFTWARE IS", "THIS SOFTWARE IS", "Redistribution", "The above copyright",
		"You should have received", "http://www.apache.org/licenses")
}

// isDirective reports whether a comment speaks to a tool.
func isDirective(raw string) bool {
	if hasPrefix(raw, "go:", "line ", "export ", "/usr/", "/bin/", "sys\t") {
		return true
	}
	text := strings.TrimSpace(raw)
	return !isMarked(text) && hasPrefix(text,
		"+build", "nolint", "lint:", "eslint-", "@ts-", "prettier-", "noqa", "type: ignore", "pylint:", "pragma", "-*-", "shellcheck ", "rubocop:",
		"frozen_string_literal", "#include", "#cgo", "#define", "NOLINT", "clang-format", ">>> ")
}

// looksLikeCode reports whether a line is a statement and not a sentence.
func looksLikeCode(line string) bool {
	word := firstWord(line)
	endsLikeCode := hasSuffix(line, "{", "}", ");", "];") && strings.ContainsAny(line, "=(")
	isAssignment := hasPrefix(line[len(word):], " = ", " := ", " += ") && !endsSentence(line)
	isCall := strings.Index(word, "(") > 0 && strings.HasSuffix(line, ")")
	isStatement := strings.HasSuffix(line, ";") && text.Among(word, "return import var let const")
	isCommand := strings.HasPrefix(line, "$ ")
	return endsLikeCode || isAssignment || isCall || isStatement || isCommand || line == "}"
}
