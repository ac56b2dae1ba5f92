package source

import "strings"

// markdown reads a document line by line. It follows CommonMark where that
// decides what is prose, and the writer's evident meaning where they differ.
type markdown struct {
	*builder
	mdx   bool
	lists nesting
	// content is the column at which the text of the latest list item starts.
	content int
	// quoted says that the open block is in a block quote, and aside that an admonition is open.
	quoted, aside bool
}

func (b *builder) markdown(mdx bool) {
	m := markdown{builder: b, mdx: mdx}
	i := b.frontMatter()
	b.markup = Markdown
	for i < len(b.lines) {
		i = m.block(i)
	}
}

// frontMatter reads YAML or TOML at the top of a document, and returns the line after it.
func (b *builder) frontMatter() int {
	top := b.until(0, func(s string) bool { return !isBlank(s) })
	fence := strings.TrimSpace(b.line(top))
	if fence != "---" && fence != "+++" {
		return 0
	}
	end := b.until(top+1, func(s string) bool { return oneOf(strings.TrimSpace(s), fence+" ...") })
	if end == len(b.lines) || isBlank(b.line(top+1)) || !strings.ContainsAny(b.between(top+1, end), ":=") {
		return 0
	}
	for i := top + 1; i < end; i++ {
		line := strings.TrimRight(b.lines[i], " \t")
		from := margin(line)
		switch colon := strings.IndexAny(line, ":="); {
		case from == len(line) || line[from] == '#':
			continue
		case from == 0 && colon > 0 && line[0] != '-' && !strings.Contains(strings.TrimSpace(line[:colon]), " "):
			b.field(line[:colon])
			from = colon + 1 + margin(line[colon+1:])
		case b.open.Kind == "":
			continue
		case strings.HasPrefix(line[from:], "- "):
			b.field(b.open.Key)
			from += 2
		}
		value := line[from:]
		switch {
		case oneOf(value, "| > |- >-"):
			b.cover(i)
		case len(value) > 1 && hasPrefix(value, `"`, "'") && value[len(value)-1] == value[0]:
			b.addPart(i, from+1, len(line)-1)
		default:
			b.add(i, from)
		}
	}
	b.flush()
	return end + 1
}

// block reads what starts at line i, and returns the next line to read.
func (m *markdown) block(i int) int {
	line := m.lines[i]
	column := margin(line)
	quoted := byteAt(line, column) == '>' && (indent(line) < m.content+4 || m.quoted)
	if quoted {
		column = span(line, "> \t")
		if !m.quoted {
			m.flush()
		}
	}
	rest := strings.TrimRight(line[column:], " \t")
	if rest == "" {
		m.flush()
		return i + 1
	}
	if m.open.Kind == "" {
		if m.quoted = quoted; indent(line) == 0 && listMarker(rest) == 0 {
			m.lists, m.content = nil, 0
		}
	}
	if next := m.notProse(i, rest); next > i {
		return next
	}
	switch level, marker := span(rest, "#"), listMarker(rest); {
	case 0 < level && level <= 6 && isSpace(byteAt(rest, level)):
		m.heading(i, column, level)
	case m.open.Kind == Paragraph && isRule(rest, "=-", 2):
		m.open.Kind, m.open.Level = Heading, 1+strings.IndexByte("=-", rest[0])
		m.cover(i)
		m.flush()
	case isRule(strings.ReplaceAll(rest, " ", ""), "-*_", 3):
		m.flush()
	case strings.Contains(rest, "|") && isTableRule(m.line(i+1)):
		m.row(i, column, 1)
		for i += 2; strings.Contains(m.line(i), "|"); i++ {
			m.row(i, span(m.lines[i], "> \t"), 0)
		}
		return i
	case strings.HasPrefix(rest, ":::"):
		m.flush()
		m.aside = !isRule(rest, ":", 3)
	case hasPrefix(rest, "!!! ", "??? "):
		m.begin(Quotation, 0)
		m.content = 4
	case quoted && strings.HasPrefix(rest, "[!") && strings.HasSuffix(rest, "]"):
	case marker > 0 && !quoted && (m.open.Kind != Paragraph || !isDigit(rest[0]) || hasPrefix(rest, "1.", "1)")):
		m.content, m.quoted = indent(line)+marker+1, false
		m.item(i, column+marker, m.lists.level(indent(line)))
	case quoted || m.aside:
		if m.open.Kind == "" || marker > 0 {
			m.begin(Quotation, 0)
		}
		m.quoted = quoted
		m.add(i, column+marker)
	default:
		if m.open.Kind == "" || m.open.Kind == Paragraph && isLabelled(rest) && isLabelled(m.line(m.open.Start-1)) {
			m.begin(Paragraph, 0)
		}
		m.add(i, column)
	}
	return i + 1
}

func (m *markdown) heading(i, column, level int) {
	line := strings.TrimRight(m.lines[i], " \t")
	if bare := strings.TrimRight(line, "#"); strings.HasSuffix(bare, " ") {
		line = bare
	}
	if anchor := strings.LastIndex(line, " {#"); anchor > 0 && strings.HasSuffix(line, "}") {
		line = line[:anchor]
	}
	m.begin(Heading, level)
	m.addPart(i, column+level, len(line))
	m.flush()
	m.lists, m.content = nil, 0
}

// notProse reads code, a comment or the like at line i, and returns the line after it, or i if there is none.
func (m *markdown) notProse(i int, rest string) int {
	through := func(from int, mark string) int {
		return m.until(from, func(s string) bool { return strings.Contains(s, mark) }) + 1
	}
	fresh, end := m.open.Kind == "", i
	if marker := listMarker(rest); marker > 0 && hasPrefix(strings.TrimSpace(rest[marker:]), "```", "~~~") {
		rest = strings.TrimSpace(rest[marker:])
	}
	switch fence := rest[:span(rest, rest[:1])]; {
	case hasPrefix(rest, "```", "~~~") && !strings.Contains(rest[len(fence):], fence):
		end = m.until(i+1, func(s string) bool { return isRule(strings.TrimLeft(s, "> \t"), fence[:1], len(fence)) }) + 1
	case fresh && indent(m.lines[i]) >= m.content+4 && !m.mdx && (m.content == 0 || listMarker(rest) == 0):
		end = m.until(i+1, func(s string) bool { return !isBlank(s) && indent(s) < m.content+4 })
	case strings.HasPrefix(rest, "<!--") && (strings.HasSuffix(rest, "-->") || !strings.Contains(rest, "-->")):
		end = through(i, "-->")
	case m.mdx && strings.HasPrefix(rest, "{/*"):
		end = through(i, "*/}")
	case rest == "$$":
		end = through(i+1, "$$")
	case rest[0] == '<' && oneOf(tagName(rest[1:]), "pre script style svg") && byteAt(rest, 1) != '/':
		end = through(i, "</"+tagName(rest[1:]))
	case m.mdx && fresh && hasPrefix(rest, "import ", "export "):
		end = m.until(i, isBlank)
	case m.mdx && rest[0] == '<' && tagName(rest[1:]) != "" && !startsLower(strings.TrimLeft(rest, "</")) && !strings.Contains(rest[1:], "</"):
		end = through(i, ">")
	case fresh && rest[0] == '[' && strings.HasSuffix(firstWord(rest), "]:") && byteAt(rest, 1) != '^':
		end = i + 1
	}
	if end > i {
		m.verbatim(i, end)
	}
	return end
}

// listMarker returns the length of the bullet or number that s starts with, or 0.
func listMarker(s string) int {
	n := span(s, "0123456789")
	if n == 0 && hasPrefix(s, "-", "*", "+") || 0 < n && n < 4 && hasPrefix(s[n:], ".", ")") {
		if isSpace(byteAt(s, n+1)) {
			return n + 1
		}
	}
	return 0
}

func isTableRule(s string) bool {
	return strings.Contains(s, "|") && strings.Contains(s, "-") && span(s, "|-:> \t") == len(s)
}

// isLabelled reports whether a line opens as "Status: accepted" does.
func isLabelled(s string) bool {
	label, value, found := strings.Cut(strings.TrimLeft(s, "*_ \t"), ":")
	return found && label != "" && len(label) < 24 && isLetter(label[0]) && !startsLower(label) &&
		strings.Count(label, " ") < 2 && !strings.ContainsAny(label, ".,`[") && hasPrefix(value, " ", "\t", "*", "_")
}
