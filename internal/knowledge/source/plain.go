package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"annals/internal/text"
)

// plain reads text whose only structure is its layout.
type plain struct {
	*builder
	// width is the column at which the text is wrapped, or 0 if it is not.
	width  int
	lists  nesting
	styles styles
}

// styles ranks the ways of underlining a heading in the order in which they first appear.
type styles []string

func (s *styles) level(style string) int {
	if !slices.Contains(*s, style) {
		*s = append(*s, style)
	}
	return slices.Index(*s, style) + 1
}

func (b *builder) plain() {
	p := plain{builder: b, width: wrapWidth(b.lines)}
	for i := 0; i < len(b.lines); i++ {
		line := b.lines[i]
		column, rest := margin(line), strings.TrimSpace(line)
		continues := b.open.Kind != "" && p.continues(i)
		switch marker := bullet(rest); {
		case rest == "" || isRule(rest, "=-*_~#", 3) || isTableRule(rest):
			b.flush()
		case strings.HasPrefix(rest, "```"):
			end := b.until(i+1, func(s string) bool { return isRule(s, "`", 3) })
			b.verbatim(i, end+1)
			i = end
		case !continues && isRule(b.line(i+1), "=-~*", 3) && len(rest) < 100 && !endsSentence(rest):
			p.heading(i, column, p.styles.level(strings.TrimSpace(b.line(i + 1))[:1]))
			b.cover(i + 1)
		case strings.HasPrefix(rest, "#") && isRule(firstWord(rest), "#", 1):
			p.heading(i, column+span(rest, "#"), min(6, span(rest, "#")))
			b.flush()
		case strings.HasPrefix(rest, "|") && strings.HasSuffix(rest, "|"):
			b.row(i, column, boolInt(isTableRule(b.line(i+1))))
		case continues && marker == 0, continues && p.isFalseMarker(i):
			b.add(i, column)
		case p.rank(i) > 0:
			p.heading(i, column, p.rank(i))
			b.flush()
		case marker > 0:
			b.item(i, column+marker, p.lists.level(indent(line)))
		case rest[0] == '>':
			if b.open.Kind != Quotation {
				b.begin(Quotation, 0)
			}
			b.add(i, span(line, "> \t"))
		case column > 0 && looksLikeCode(rest):
			b.verbatim(i, i+1)
		default:
			p.lists = nil
			b.begin(Paragraph, 0)
			b.add(i, column)
		}
	}
}

func (p *plain) heading(i, column, level int) {
	p.begin(Heading, level)
	p.add(i, column)
	p.lists = nil
}

// rank returns the level of line i if it is a numbered title or one in capitals, or else 0.
func (p *plain) rank(i int) int {
	line := strings.TrimSpace(p.lines[i])
	title := strings.TrimSpace(strings.TrimPrefix(line, outlineNumber(line)))
	if !readsAsTitle(title) {
		return 0
	}
	next := strings.TrimSpace(p.line(i + 1))
	runsOn := next != "" && bullet(next) == 0 && p.continues(i+1)
	if runsOn {
		return 0
	}
	number := strings.TrimSuffix(outlineNumber(line), ".")
	depth := strings.Count(number, ".") + 1
	// Numbered lines that stand together are a list.
	isSibling := func(s string) bool {
		other := strings.TrimSuffix(outlineNumber(strings.TrimSpace(s)), ".")
		return other != "" && strings.Count(other, ".")+1 == depth
	}
	followsBlank := isBlank(p.line(i - 1))
	standsApart := depth > 1 || followsBlank
	switch {
	case number != "" && standsApart && !isSibling(p.line(i-1)) && !isSibling(p.line(i+1)):
		return min(6, depth)
	case number == "" && followsBlank && len(title) > 3 && isLetter(title[0]) && !strings.ContainsFunc(title, unicode.IsLower):
		return 1
	}
	return 0
}

// readsAsTitle reports whether s is a few words that make no sentence, nor part of one.
func readsAsTitle(s string) bool {
	const mostWords = 8
	words := strings.Fields(strings.ToLower(s))
	if len(words) == 0 || len(words) > mostWords {
		return false
	}
	isVerb := func(w string) bool { return text.Among(w, "shall must should will may can is are") }
	return !startsLower(s) && !endsSentence(s) && !hasSuffix(s, ",", ";") && !slices.ContainsFunc(words, isVerb)
}

// outlineNumber returns the "3", "3." or "3.2.1" that s starts with, or "".
func outlineNumber(s string) string {
	word := firstWord(s)
	if digits := span(word, "0123456789"); digits == 0 || digits > 2 || span(word, "0123456789.") < len(word) {
		return ""
	}
	return word
}

// bullet returns the length of the list marker that s starts with, or 0.
func bullet(s string) int {
	word := firstWord(s)
	switch {
	case hasPrefix(s, "•", "◦", "▪", "‣", "●", "○", "■"):
		return len("•")
	case word == s:
		return 0
	case text.Among(word, "– ·") || listMarker(s) > 0 || isEnumerator(word):
		return len(word)
	}
	return 0
}

// isEnumerator reports whether a word is such as "a.", "b)", "(3)" or "(iv)".
func isEnumerator(word string) bool {
	label, closed := strings.CutSuffix(strings.TrimPrefix(word, "("), ")")
	if !closed {
		return len(word) == 2 && word[1] == '.' && startsLower(word)
	}
	isLetterOrDigit := len(label) == 1 && isAlnum(label[0])
	isRoman := label != "" && span(label, "ivx") == len(label)
	return isLetterOrDigit || isRoman
}

// isFalseMarker reports whether the dash or number that opens line i only came there by wrapping.
func (p *plain) isFalseMarker(i int) bool {
	return p.open.Kind == Paragraph && p.isFull(i, p.width) && !endsSentence(p.lines[i-1]) &&
		!strings.HasSuffix(p.lines[i-1], ":") && bullet(strings.TrimSpace(p.line(i+1))) == 0
}

// isFull reports whether the first word of line i would have taken the line before it past a column.
func (p *plain) isFull(i, column int) bool {
	return p.width > 0 && columns(p.lines[i-1])+1+columns(firstWord(p.lines[i])) > column
}

func columns(s string) int { return utf8.RuneCountInString(strings.TrimRight(s, " \t")) }

// continues reports whether line i carries on the line before it, or starts a statement of its own.
func (p *plain) continues(i int) bool {
	before, line := strings.TrimSpace(p.lines[i-1]), strings.TrimSpace(p.lines[i])
	switch {
	case line == "" || line[0] == '>' || isIdentified(line) || isParallel(before, line):
		return false
	case p.open.Kind == Item && indent(p.lines[i]) > indent(p.lines[p.open.Start-1]):
		return true
	case endsSentence(before) || strings.HasSuffix(before, ":"):
		sentenceGoesOn := startsLower(line) && hasSuffix(before, ":", "e.g.", "i.e.", "etc.")
		return sentenceGoesOn || p.isFull(i, p.width)
	}
	return isBroken(before, line) || p.isFull(i, p.width*9/10)
}

// isBroken reports whether two lines show by their words that they are one sentence.
func isBroken(before, line string) bool {
	if endsSentence(before) {
		return false
	}
	last := before[strings.LastIndexByte(before, ' ')+1:]
	return startsLower(line) || strings.HasSuffix(last, ",") ||
		text.Among(last, "a an the of to in on at by for with from and or than that is are be shall must should")
}

// isParallel reports whether two lines open alike, as the statements of a list do.
func isParallel(before, line string) bool {
	first := firstWord(line)
	opening := first + " " + firstWord(line[len(first):]) + " "
	if !strings.HasPrefix(before, opening) {
		return false
	}
	if endsSentence(before) {
		return startsLower(line)
	}
	return !isBroken(before, "")
}

// isIdentified reports whether a line opens with a requirement's or a clause's number, such as "FR-12:" or "3.1.2 The".
func isIdentified(line string) bool {
	word := firstWord(line)
	if startsLower(line[len(word):]) || len(word) == len(line) {
		return false
	}
	id := strings.Trim(word, "[]():.")
	capitals := span(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-_")
	isID := id != "" && isDigit(id[len(id)-1]) && capitals+span(id[capitals:], "0123456789.-") == len(id)
	if !isID {
		return false
	}
	isClause := strings.Count(id, ".") > 1 && id == word
	isSetOff := hasSuffix(word, ":", "]", ")")
	isHyphenated := strings.Contains(id, "-") && !strings.HasSuffix(word, ".")
	if capitals == 0 {
		return isClause
	}
	return isClause || isSetOff || isHyphenated
}

// wrapWidth judges by the lines that evidently break in mid-sentence.
func wrapWidth(lines []string) int {
	const narrowest, widest = 30, 140
	var widths []int
	for i := 1; i < len(lines); i++ {
		before, line := strings.TrimSpace(lines[i-1]), strings.TrimSpace(lines[i])
		n := columns(lines[i-1])
		mayBeWrapped := line != "" && narrowest <= n && n <= widest
		if mayBeWrapped && bullet(line) == 0 && isBroken(before, line) && !isParallel(before, line) {
			widths = append(widths, n)
		}
	}
	if len(widths) == 0 {
		return 0
	}
	slices.Sort(widths)
	width := widths[len(widths)*9/10]
	// A few breaks among many longer lines are the writer's own.
	longer := 0
	for _, line := range lines {
		longer += boolInt(columns(line) > width+15)
	}
	if longer > len(widths) {
		return 0
	}
	return width
}
