package source

import (
	"strings"

	"annals/internal/text"
)

const adornments = "=-~^\"'`#*+_:.<>"

const maxColumns = 32

// rst reads reStructuredText.
type rst struct {
	*builder
	lists  nesting
	styles styles
	// aside is one more than the indentation of the admonition that is open, or 0.
	aside int
}

func (b *builder) rst() {
	r := rst{builder: b}
	b.markup = RST
	for i := 0; i < len(b.lines); {
		i = r.block(i)
	}
}

// outdented returns the first line after i that is indented by no more than a width.
func (b *builder) outdented(i, width int) int {
	return b.until(i+1, func(s string) bool { return !isBlank(s) && indent(s) <= width })
}

// block reads what starts at line i, and returns the next line to read.
func (r *rst) block(i int) int {
	line := r.lines[i]
	column, rest := margin(line), strings.TrimSpace(line)
	fresh := r.open.Kind == ""
	if rest != "" && indent(line) < r.aside {
		r.aside = 0
	}
	key, _, isField := strings.Cut(strings.TrimPrefix(rest, ":")+" ", ": ")
	mayOpenField := fresh || r.open.Kind == Field || r.open.Kind == Quotation
	marker := bullet(rest)
	if strings.HasPrefix(rest, "#. ") {
		marker = len("#.")
	}
	switch {
	case rest == "":
		literal := !fresh && strings.HasSuffix(strings.TrimSpace(r.line(i-1)), "::") && !hasPrefix(strings.TrimSpace(r.line(i-1)), ".. ")
		r.flush()
		if literal {
			end := r.outdented(i, indent(r.line(i-1)))
			r.verbatim(r.until(i, func(s string) bool { return !isBlank(s) }), end)
			return end
		}
	case fresh && isRule(rest, adornments, 3) && !isBlank(r.line(i+1)) && isRule(r.line(i+2), rest[:1], 3):
		r.title(i+1, "over"+rest[:1])
		return i + 3
	case fresh && column == 0 && isRule(r.line(i+1), adornments, 3):
		r.title(i, strings.TrimSpace(r.line(i + 1))[:1])
		return i + 2
	case fresh && isTopBorder(rest):
		return r.table(i)
	case isRule(rest, adornments, 4):
		r.flush()
	case rest == ".." || strings.HasPrefix(rest, ".. "):
		return r.directive(i)
	case fresh && strings.HasPrefix(rest, ">>> "):
		return r.directive(i)
	case isField && rest[0] == ':' && !strings.Contains(key, "`") && mayOpenField:
		r.field(key)
		r.add(i, column+len(key)+2)
	case marker > 0 && r.open.Kind != Paragraph:
		r.item(i, column+marker, r.lists.level(indent(line)))
	default:
		changesIndent := r.open.Kind == Paragraph && indent(line) != indent(r.line(i-1))
		if fresh || changesIndent {
			r.begin(Paragraph, 0)
			if r.aside > 0 {
				r.open.Kind = Quotation
			}
		}
		if column == 0 {
			r.lists = nil
		}
		r.add(i, column)
	}
	return i + 1
}

// isTopBorder reports whether a line opens a table.
func isTopBorder(line string) bool {
	ofGrid := strings.HasPrefix(line, "+-") && span(line, "+-") == len(line)
	ofSimple := strings.HasPrefix(line, "==") && span(line, "= ") == len(line) && strings.Contains(line, " ")
	return ofGrid || ofSimple
}

func (r *rst) title(i int, style string) {
	r.begin(Heading, r.styles.level(style))
	r.add(i, 0)
	r.cover(i + 1)
	r.flush()
	r.lists = nil
}

// directive reads an admonition as prose, and any other directive, comment or doctest as Verbatim.
func (r *rst) directive(i int) int {
	line := r.lines[i]
	head, _, found := strings.Cut(line, "::")
	name := strings.ToLower(strings.Trim(head, ". \t"))
	end := r.outdented(i, indent(line))
	switch {
	case found && text.Among(name, "note warning important caution danger attention tip hint error admonition todo deprecated seealso"):
		r.begin(Quotation, 0)
		r.add(i, len(head)+2)
		r.aside = indent(line) + 1
		return i + 1
	case strings.TrimSpace(line) == ".." && isBlank(r.line(i+1)):
		// An empty comment only parts a block quote from what stands before it.
		r.flush()
		r.aside = indent(line) + 1
		return i + 1
	case found && text.Among(name, "container only topic list-table table req spec class function method"):
		r.verbatim(i, i+1)
		return i + 1
	case strings.HasPrefix(name, ">>>"):
		end = r.until(i, isBlank)
	}
	r.verbatim(i, end)
	return end
}

// table reads a grid or a simple table, whose first line shows where its columns start.
func (r *rst) table(top int) int {
	border := strings.TrimRight(r.lines[top], " \t")
	grid := strings.Contains(border, "+")
	var edges []int
	for x := 0; x < len(border) && len(edges) < maxColumns; x++ {
		startsRule := border[x] == '=' && byteAt(border, x-1) == ' '
		if border[x] == '+' || startsRule {
			edges = append(edges, x)
		}
	}
	if !grid {
		edges = append(edges, maxText)
	}
	isBorder := func(s string) bool { return span(s, "+-= \t") == len(s) }
	endsRow := func(s string) bool {
		fillsFirstColumn := !grid && margin(s) <= edges[0]
		return fillsFirstColumn || isBorder(s)
	}
	i := top + 1
	for ; i < len(r.lines); i++ {
		// A simple table may have blank lines between its rows.
		mayEnd := grid || isBorder(r.lines[i-1])
		if mayEnd && isBlank(r.lines[i]) {
			break
		}
		if isBorder(r.lines[i]) {
			continue
		}
		end := r.until(i+1, endsRow)
		isHead := i == top+1 && isBorder(r.line(end)) && strings.Contains(r.line(end), "=") && !isBlank(r.line(end+1))
		r.begin(Row, boolInt(isHead))
		for c := range len(edges) - 1 {
			r.nextCell()
			for j := i; j < end; j++ {
				r.addPart(j, columnOffset(r.lines[j], edges[c]+boolInt(grid)), columnOffset(r.lines[j], edges[c+1]))
			}
		}
		r.flush()
		i = end - 1
	}
	return i
}

// columnOffset returns where a line's nth character starts, or the line's length.
func columnOffset(line string, n int) int {
	for offset := range line {
		n--
		if n < 0 {
			return offset
		}
	}
	return len(line)
}

// rst reads the markup that starts at s[i], if any, and returns where to go on.
func (in *inliner) rst(i int) int {
	switch s := in.s; s[i] {
	case ':':
		if s[i:] == "::\n" {
			return in.drop(i, i+1)
		}
		// A role, such as :func: before a backquote.
		if n := 1 + span(s[i+1:min(len(s), i+32)], "abcdefghijklmnopqrstuvwxyz:-"); n > 2 && strings.HasPrefix(s[i+n-1:], ":`") {
			return in.open(i, i+n)
		}
	case '`':
		end := in.find(i+1, "`")
		if end <= i+1 {
			return in.code(i)
		}
		label, target, targeted := strings.Cut(s[i+1:end], "<")
		underscores := span(s[end+1:], "_")
		targeted = targeted && strings.HasSuffix(target, ">") && label != ""
		switch {
		case targeted:
			in.links = append(in.links, strings.TrimSuffix(target, ">"))
			in.closers[i+1+len(strings.TrimRight(label, " \n"))] = end + 1 + underscores
		case underscores > 0:
			in.closers[end] = end + 1 + underscores
		default:
			return end + 1
		}
		return in.open(i, i+1)
	case '*', '\\':
		return in.markdown(i)
	}
	return i
}
