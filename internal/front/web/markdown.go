package web

import (
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	tables "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/text"
)

// longestMarkdown is the size above which a text is shown as it was written. Parsing some texts takes quadratic time.
const longestMarkdown = 32 << 10

var markdownParser = sync.OnceValue(func() parser.Parser { return parser.New(parser.WithExtensions(extension.NewTableParser())) })

// markdown renders a message. It builds its own elements, so any HTML in the
// text stays text, no image is fetched, and only a web address becomes a link.
func markdown(message string) g.Node {
	if len(message) > longestMarkdown {
		return Div(Class("kept"), txt(message))
	}
	source := []byte(message)
	return Div(Class("markdown"), markdownNode(markdownParser().Parse(source), source))
}

// plainText returns the words of a message without its markup.
func plainText(message string) string {
	source := []byte(text.Cut(message, longestMarkdown))
	var out strings.Builder
	writeWords(&out, markdownParser().Parse(source), source)
	return out.String()
}

func writeWords(out *strings.Builder, node ast.Node, source []byte) {
	switch n := node.(type) {
	case *ast.Text:
		out.WriteString(n.Value.Value(source))
		if n.SoftLineBreak() || n.HardLineBreak() {
			out.WriteByte(' ')
		}
	case *ast.CodeSpan:
		out.WriteString(n.Value.Value(source))
	case *ast.CodeBlock:
		out.WriteString(n.Value.Str(source))
	case *ast.HTMLBlock:
		out.WriteString(n.Value.Str(source))
	case *ast.RawHTML:
		out.WriteString(n.Value.Str(source))
	case *ast.AutoLink:
		out.WriteString(n.Label.Value(source))
	case *ast.Paragraph, *ast.Heading, *tables.TableCell:
		defer out.WriteByte(' ')
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		writeWords(out, child, source)
	}
}

func markdownNode(node ast.Node, source []byte) g.Node {
	var inside g.Group
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		inside = append(inside, markdownNode(child, source))
	}
	switch n := node.(type) {
	case *ast.Text:
		return g.Group{txt(n.Value.Value(source)), g.If(n.SoftLineBreak() || n.HardLineBreak(), Br())}
	case *ast.Paragraph:
		return P(inside)
	case *ast.Heading:
		return P(Class("title"), inside)
	case *ast.Emphasis:
		return Em(inside)
	case *ast.Strong:
		return Strong(inside)
	case *ast.CodeSpan:
		return Code(txt(n.Value.Value(source)))
	case *ast.CodeBlock:
		return preformatted(strings.TrimRight(n.Value.Str(source), "\n"))
	case *ast.HTMLBlock:
		return P(Class("kept"), txt(strings.TrimRight(n.Value.Str(source), "\n")))
	case *ast.RawHTML:
		return txt(n.Value.Str(source))
	case *ast.LinkReferenceDefinition:
		return P(txt("[" + n.Label.Str(source) + "]: " + n.Destination.Str(source)))
	case *ast.Link:
		return webLink(n.Destination.Value(source), inside)
	case *ast.Image:
		return webLink(n.Destination.Value(source), inside)
	case *ast.AutoLink:
		return webLink(n.Destination.Value(source), txt(n.Label.Value(source)))
	case *ast.Blockquote:
		return BlockQuote(inside)
	case *ast.ThematicBreak:
		return Hr()
	case *ast.List:
		if n.IsOrdered() {
			return Ol(g.Attr("start", strconv.Itoa(n.Start)), inside)
		}
		return Ul(inside)
	case *ast.ListItem:
		return Li(inside)
	case *tables.Table:
		return Table(inside)
	case *tables.TableHeader:
		return THead(Tr(inside))
	case *tables.TableRow:
		return Tr(inside)
	case *tables.TableCell:
		return Td(inside)
	}
	return inside
}

// webLink links to another site. Any other destination is shown as text.
func webLink(destination string, label g.Node) g.Node {
	if !strings.HasPrefix(destination, "https://") && !strings.HasPrefix(destination, "http://") {
		return g.Group{label, muted(txt(" (" + destination + ")"))}
	}
	return A(Href(destination), Rel("noreferrer"), label)
}
