package source

import (
	"strings"

	"annals/internal/text"
)

// asciidoc reads AsciiDoc. Includes are not followed, and attributes not expanded.
type asciidoc struct {
	*builder
	// style is the attribute line, such as [source,go], that stands before the next block.
	style string
	// aside is the delimiter of the quotation or admonition that is open.
	aside string
}

func (b *builder) asciidoc() {
	a := asciidoc{builder: b}
	b.markup = AsciiDoc
	for i := 0; i < len(b.lines); {
		i = a.block(i)
	}
}

func isAdmonition(word string) bool { return text.Among(word, "NOTE TIP IMPORTANT WARNING CAUTION") }

// isBlockMacro reports whether a line, whose first word is given, is such as image::map.png[The map].
func isBlockMacro(line, word string) bool {
	return strings.Contains(word, "::") && !strings.HasSuffix(word, "::") && strings.HasSuffix(line, "]")
}

// block reads what starts at line i, and returns the next line to read.
func (a *asciidoc) block(i int) int {
	line := a.lines[i]
	column, rest, word := margin(line), strings.TrimSpace(line), firstWord(line)
	fresh := a.open.Kind == ""
	style := strings.Trim(a.style, "[]")
	a.style = ""
	closes := func(s string) bool { return strings.TrimSpace(s) == rest }
	end := i + 1
	switch {
	case text.Among(rest, "+ -- ''' <<<") || rest == "":
		a.flush()
	case isRule(rest, "-./+", 4):
		end = a.until(i+1, closes) + 1
		a.verbatim(i, end)
	case strings.HasPrefix(rest, "```"):
		end = a.until(i+1, func(s string) bool { return isRule(s, "`", 3) }) + 1
		a.verbatim(i, end)
	case strings.HasPrefix(rest, "|==="):
		end = a.until(i+1, closes) + 1
		a.table(i+1, end-1, strings.Contains(style, "header"))
	case isRule(rest, "=_*", 4):
		a.flush()
		if a.aside == rest {
			a.aside = ""
		} else if rest[0] == '_' || isAdmonition(style) {
			a.aside = rest
		}
	case strings.HasPrefix(line, "//") || isBlockMacro(rest, word):
		a.verbatim(i, end)
	case fresh && rest[0] == '[' && strings.HasSuffix(rest, "]"):
		a.style = rest
	case isRule(word, "=#", 1) && column == 0 && word != rest && fresh:
		a.begin(Heading, len(word))
		a.add(i, len(word))
		a.flush()
	case line[0] == ':' && len(word) > 2 && strings.HasSuffix(word, ":"):
		a.field(strings.Trim(word, ":"))
		a.add(i, len(word))
		a.flush()
	case isRule(word, "*.-", 1) && word != rest && a.open.Kind != Paragraph:
		a.item(i, column+len(word), len(word))
	case listMarker(rest) > 0 && a.open.Kind != Paragraph:
		a.item(i, column+listMarker(rest), 1)
	case !fresh:
		a.add(i, column)
	case column > 0 || hasPrefix(style, "source", "listing", "literal"):
		end = a.until(i, isBlank)
		a.verbatim(i, end)
	case line[0] == '.' && isWord(byteAt(line, 1)):
		a.begin(Paragraph, 0)
		a.add(i, 1)
		a.flush()
	case strings.HasSuffix(word, ":") && isAdmonition(word[:len(word)-1]):
		a.begin(Quotation, 0)
		a.add(i, len(word))
	default:
		a.begin(Paragraph, 0)
		if a.aside != "" || isAdmonition(style) {
			a.open.Kind = Quotation
		}
		a.add(i, 0)
	}
	return end
}

// table reads the cells on lines top up to end. A bar opens each, and as many make a row as stand in the first.
func (a *asciidoc) table(top, end int, headed bool) {
	a.flush()
	top = a.until(top, func(s string) bool { return !isBlank(s) })
	width, cells := strings.Count(a.line(top), "|"), 0
	if width > 1 {
		headed = headed || isBlank(a.line(top+1))
	} else {
		for i := top + 1; i < end && !isBlank(a.lines[i]); i++ {
			width += strings.Count(a.lines[i], "|")
		}
	}
	for i := top; i < end && width > 0; i++ {
		line, from := a.lines[i], 0
		for at := 0; at <= len(line); at++ {
			if at < len(line) && !isCellBar(line, at) {
				continue
			}
			isMargin := from == 0 && isBlank(line[:at])
			if cells > 0 && !isMargin {
				a.addPart(i, from, at)
			}
			from = at + 1
			if at == len(line) {
				break
			}
			if cells%width == 0 {
				a.begin(Row, boolInt(headed && cells == 0))
			}
			a.nextCell()
			cells++
		}
	}
	a.flush()
}

// asciidoc reads the markup that starts at s[i], if any, and returns where to go on.
func (in *inliner) asciidoc(i int) int {
	switch s := in.s[i:]; {
	case !isWord(byteAt(in.s, i-1)) && hasPrefix(s, "link:", "xref:", "http://", "https://"):
		label := strings.IndexAny(s[:min(len(s), reach)], "[ \n")
		if label < 0 || s[label] != '[' {
			return i + label
		}
		if end := in.match(i+label, ']'); end > i+label+1 {
			in.links = append(in.links, strings.TrimPrefix(strings.TrimPrefix(s[:label], "link:"), "xref:"))
			in.closers[end] = end + 1
			return in.open(i, i+label+1)
		}
	case strings.HasPrefix(s, "<<") && in.find(i, ">>") > 0:
		end := in.find(i, ">>")
		target, label, _ := strings.Cut(in.s[i+2:end], ",")
		in.links = append(in.links, target)
		in.closers[end] = end + 2
		if label == "" {
			return in.open(i, i+2)
		}
		return in.open(i, end-len(label))
	case strings.HasPrefix(s, "+\n"):
		return in.drop(i, i+1)
	case hasPrefix(s, "*", "_", "`", "\\", "&"):
		return in.markdown(i)
	}
	return i
}
