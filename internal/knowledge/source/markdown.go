package source

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	mdtext "github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"annals/internal/text"
	"annals/internal/text/frontmatter"
)

// The parsers find blocks only. Inline markup is taken out by the inliner, which
// reStructuredText and AsciiDoc share, and which keeps each word's place in the source.
// Goldmark's tables and link definitions are left out, as their time is quadratic.
var (
	markdownParser = sync.OnceValue(func() parser.Parser {
		return blockParser(util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewHTMLBlockParser(), 900))
	})
	// In MDX, indented text is prose, and tags are components with Markdown inside.
	mdxParser = sync.OnceValue(func() parser.Parser {
		return blockParser(util.Prioritized[parser.BlockParser](indentedParagraphs{parser.NewParagraphParser()}, 1100))
	})
)

type indentedParagraphs struct{ parser.BlockParser }

func (indentedParagraphs) CanAcceptIndentedLine() bool { return true }

// shallowParser opens no block deeper than maxNesting, since each line costs a step for every block that is open.
type shallowParser struct{ parser.BlockParser }

func shallow(p parser.BlockParser) parser.BlockParser { return shallowParser{p} }

func (p shallowParser) Open(parent ast.Node, reader mdtext.Reader, pc parser.Context) (ast.Node, parser.State) {
	if len(pc.OpenedBlocks()) >= maxNesting {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

func blockParser(more ...util.PrioritizedValue[parser.BlockParser]) parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(append(more,
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(shallow(parser.NewListParser()), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(shallow(parser.NewBlockquoteParser()), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		)...),
	)
}

// markdown turns goldmark's tree into blocks.
type markdown struct {
	*builder
	mdx bool
	// base is the offset at which the parsed text starts, after the front matter.
	base int
	// done is the first line that is not yet in a block.
	done int
	// depth is that of the lists around the current node, and quotes that of the block quotes.
	depth, quotes int
	// inAside says that a ":::" admonition is open.
	inAside bool
}

func (b *builder) markdown(mdx bool) {
	first := b.frontMatter()
	if first == len(b.lines) {
		return
	}
	b.markup = Markdown
	p := markdownParser
	if mdx {
		p = mdxParser
	}
	m := markdown{builder: b, mdx: mdx, base: b.starts[first]}
	m.read(p().ParseStringSource(b.text[m.base:]))
}

// frontMatter reads the fields at the top of a document, and returns the line after them.
func (b *builder) frontMatter() int {
	entries, next := frontmatter.Read(b.lines)
	if next == 0 || len(entries) == 0 {
		return 0
	}
	// A rule, a blank line and prose is a document that opens with a rule.
	top := b.until(0, func(s string) bool { return !isBlank(s) })
	if isBlank(b.line(top + 1)) {
		return 0
	}
	for _, e := range entries {
		b.field(e.Key)
		for _, s := range e.Spans {
			value := b.lines[s.Line][s.From:s.To]
			isQuoted := len(value) > 1 && hasPrefix(value, `"`, "'") && value[len(value)-1] == value[0]
			switch {
			case text.Among(value, "| > |- >-"):
				b.cover(s.Line)
			case isQuoted:
				b.addPart(s.Line, s.From+1, s.To-1)
			default:
				b.addPart(s.Line, s.From, s.To)
			}
		}
	}
	b.flush()
	return next
}

// place returns the line, from 0, and the column of a position in the parsed text.
func (m *markdown) place(pos int) (line, column int) {
	offset := min(m.base+max(pos, 0), len(m.text))
	line = m.lineAt(offset) - 1
	return line, offset - m.starts[line]
}

func (m *markdown) read(node ast.Node) {
	switch n := node.(type) {
	case *ast.Heading:
		m.heading(n)
	case *ast.Paragraph:
		_, inItem := n.Parent().(*ast.ListItem)
		m.prose(n.Source(), inItem && n.PreviousSibling() == nil)
	case *ast.CodeBlock:
		m.code(n)
	case *ast.HTMLBlock:
		// Kinds 6 and 7 are such as <p> and <details>. The others are scripts, comments and the like.
		if n.HTMLBlockKind >= ast.HTMLBlockKind6 {
			m.prose(n.Value.Segments(), false)
		} else {
			m.skip(m.linesOf(n, n.Value.Segments()))
		}
	case *ast.ListItem:
		m.readNested(n, &m.depth)
	case *ast.Blockquote:
		m.readNested(n, &m.quotes)
	default:
		m.readNested(n, new(0))
	}
}

// readNested reads a node's children, one level deeper.
func (m *markdown) readNested(node ast.Node, level *int) {
	*level++
	for child := range node.Children() {
		m.read(child)
	}
	*level--
}

// linesOf returns the lines from a node's first up to the one after its last segment.
func (m *markdown) linesOf(node ast.Node, segments []mdtext.Segment) (first, end int) {
	first, _ = m.place(node.Pos())
	last := first
	if len(segments) > 0 {
		last, _ = m.place(segments[len(segments)-1].Start)
	}
	return first, last + 1
}

// skip makes a block of lines that are not prose.
func (m *markdown) skip(first, end int) {
	m.verbatim(max(first, m.done), end)
	m.done = max(m.done, end)
}

func (m *markdown) heading(n *ast.Heading) {
	first, end := m.linesOf(n, n.Source())
	if first < m.done {
		return
	}
	m.begin(Heading, n.Level)
	for _, s := range n.Source() {
		i, from := m.place(s.Start)
		words := strings.TrimRight(m.text[m.base+s.Start:m.base+s.Stop], " \t\n")
		if anchor := strings.LastIndex(words, " {#"); anchor > 0 && strings.HasSuffix(words, "}") {
			words = words[:anchor]
		}
		m.addPart(i, from, from+len(words))
	}
	if n.HeadingKind == ast.HeadingKindSetext && end < len(m.lines) {
		m.cover(end) // its underline
	}
	m.flush()
}

func (m *markdown) code(n *ast.CodeBlock) {
	segments := n.Value.Segments()
	first, end := m.linesOf(n, segments)
	if n.CodeBlockKind == ast.CodeBlockKindFenced {
		if isRule(strings.TrimLeft(m.line(end), "> \t"), "`~", 3) {
			end++
		}
	} else if m.followsMkDocsAside(first) {
		m.quotes++
		m.prose(segments, false)
		m.quotes--
		return
	}
	m.skip(first, end)
}

// followsMkDocsAside reports whether line i is the first under an admonition's opening, with or without a blank line between.
func (m *markdown) followsMkDocsAside(i int) bool {
	if isBlank(m.line(i - 1)) {
		i--
	}
	return isMkDocsAside(m.line(i - 1))
}

// isMkDocsAside reports whether a line opens an admonition whose text is indented beneath it.
func isMkDocsAside(line string) bool { return hasPrefix(strings.TrimSpace(line), "!!! ", "??? ") }

// table reads the table whose header is at a column of line i.
func (m *markdown) table(i, column int) {
	m.row(i, column, 1)
	for i += 2; strings.Contains(m.line(i), "|"); i++ {
		m.row(i, span(m.lines[i], "> \t"), 0)
	}
	m.done = i
}

// prose reads the lines of a paragraph, among which stands what CommonMark does not know: tables, admonitions, mathematics and MDX.
func (m *markdown) prose(lines []mdtext.Segment, opensItem bool) {
	for n, s := range lines {
		i, column := m.place(s.Start)
		rest := strings.TrimSpace(m.lines[i][column:])
		if i < m.done {
			continue
		}
		if end := m.endOfNonProse(i, rest); end > i {
			m.skip(i, end)
			continue
		}
		switch {
		case rest == "":
			m.flush()
		case strings.Contains(rest, "|") && isTableRule(m.line(i+1)):
			m.table(i, column)
		case strings.HasPrefix(rest, ":::"):
			m.flush()
			m.inAside = !isRule(rest, ":", 3)
		case isMkDocsAside(rest):
			m.begin(Quotation, 0)
		case m.quotes > 0 && strings.HasPrefix(rest, "[!") && strings.HasSuffix(rest, "]"):
		case n == 0 && opensItem && m.quotes == 0:
			m.item(i, column, m.depth)
		default:
			m.addProse(i, column, rest)
		}
	}
	m.flush()
}

func (m *markdown) addProse(i, column int, rest string) {
	// Lines such as "Status: accepted" and "Date: today" are meant to stand apart.
	nextLabel := m.open.Kind == Paragraph && isLabelled(rest) && isLabelled(m.line(m.open.Start-1))
	switch {
	case m.open.Kind != "" && !nextLabel:
	case m.quotes > 0 || m.inAside:
		m.begin(Quotation, 0)
	default:
		m.begin(Paragraph, 0)
	}
	m.add(i, column)
}

// endOfNonProse returns the line after the mathematics, drawing, link definition or MDX that starts at line i, or i if none does.
func (m *markdown) endOfNonProse(i int, rest string) int {
	through := func(from int, mark string) int {
		return m.until(from, func(s string) bool { return strings.Contains(s, mark) }) + 1
	}
	isComponent := strings.HasPrefix(rest, "<") && tagName(rest[1:]) != "" && !startsLower(strings.TrimLeft(rest, "</"))
	switch {
	case rest == "$$":
		return through(i+1, "$$")
	case strings.HasPrefix(rest, "<!--") && !strings.Contains(rest, "-->"):
		return through(i, "-->")
	case strings.HasPrefix(rest, "<") && text.Among(tagName(rest[1:]), "pre script style svg") && rest[1] != '/':
		return through(i, "</"+tagName(rest[1:]))
	case m.open.Kind == "" && isLinkDefinition(rest):
		return i + 1
	case !m.mdx:
	case strings.HasPrefix(rest, "{/*"):
		return through(i, "*/}")
	case m.open.Kind == "" && hasPrefix(rest, "import ", "export "):
		return m.until(i, isBlank)
	case isComponent && !strings.Contains(rest[1:], "</"):
		return through(i, ">")
	}
	return i
}

// isLinkDefinition reports whether a line is such as "[the plan]: plan.md".
func isLinkDefinition(line string) bool {
	label, _, found := strings.Cut(line, "]:")
	return found && strings.HasPrefix(label, "[") && !strings.HasPrefix(label, "[^") && !strings.Contains(label, "]")
}

// listMarker returns the length of the bullet or number that s starts with, or 0.
func listMarker(s string) int {
	n := span(s, "0123456789")
	isBullet := hasPrefix(s, "-", "*", "+")
	isNumber := 0 < n && n < 4 && hasPrefix(s[n:], ".", ")")
	isMarker := isBullet || isNumber
	if isMarker && isSpace(byteAt(s, n+1)) {
		return n + 1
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
