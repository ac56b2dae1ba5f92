package web

import (
	"path"
	"slices"
	"strings"
	"unicode"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/code"
	"annals/internal/text"
)

// keywords are those of the common languages together. One that is a plain name in some language only looks a little bolder there.
const keywords = " and as async await break case catch class const continue def default defer do elif else end enum except export extends false " +
	"final finally fn for from func function go if impl implements import in interface is lambda let loop map match mod module mut new nil none not null or " +
	"package private protected pub public raise range return select self static struct switch then this throw throws trait true try type use var void while with yield "

// highlighter colours the lines of one file, in order. It knows comments, strings, numbers and keywords, which is most of what the eye wants.
type highlighter struct {
	plain   bool
	comment string      // begins one that runs to the line's end
	spans   [][2]string // begin and end what may cover several lines
	// closer and class are those of the span that the last line left open.
	closer, class string
}

func newHighlighter(file string) *highlighter {
	switch ext := path.Ext(file); {
	case slices.Contains([]string{".py", ".rb", ".sh", ".bash", ".toml", ".yaml", ".yml", ".tf", ".pl", ".r", ".ex", ".exs"}, ext), path.Base(file) == "Makefile", path.Base(file) == "Dockerfile":
		return &highlighter{comment: "#", spans: [][2]string{{`"""`, `"""`}, {"'''", "'''"}}}
	case slices.Contains([]string{".sql", ".lua", ".hs"}, ext):
		return &highlighter{comment: "--", spans: [][2]string{{"/*", "*/"}}}
	case code.IsProse(file) || ext == "" || slices.Contains([]string{".html", ".xml", ".svg", ".csv"}, ext):
		return &highlighter{plain: true}
	}
	return &highlighter{comment: "//", spans: [][2]string{{"/*", "*/"}, {"`", "`"}}}
}

func (h *highlighter) line(line string) (nodes g.Group) {
	const longest = 2000
	if len(line) > longest {
		return g.Group{txt(text.Cut(line, longest)), muted(txt(" … cut"))}
	}
	if h.plain {
		return g.Group{txt(line)}
	}
	plainFrom := 0
	for at := 0; at < len(line); {
		n, class := h.token(line[at:])
		if class != "" {
			nodes, plainFrom = append(nodes, txt(line[plainFrom:at]), Span(Class(class), txt(line[at:at+n]))), at+n
		}
		at += n
	}
	return append(nodes, txt(line[plainFrom:]))
}

// token returns the length and the class of what a line's rest begins with.
func (h *highlighter) token(rest string) (n int, class string) {
	for _, span := range h.spans {
		if h.closer == "" && strings.HasPrefix(rest, span[0]) {
			if n, h.closer, h.class = len(span[0]), span[1], "str"; span[0] == "/*" {
				h.class = "com"
			}
		}
	}
	isWord := func(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isWord))]
	switch {
	case h.closer != "":
		i := strings.Index(rest[n:], h.closer)
		if i < 0 {
			return len(rest), h.class
		}
		n, h.closer = n+i+len(h.closer), ""
		return n, h.class
	case strings.HasPrefix(rest, h.comment):
		return len(rest), "com"
	case rest[0] == '"' || rest[0] == '\'':
		for i := 1; i < len(rest); i++ {
			switch rest[i] {
			case '\\':
				i++
			case rest[0]:
				return i + 1, "str"
			}
		}
	case word == "":
	case word[0] >= '0' && word[0] <= '9':
		return len(word), "num"
	case strings.Contains(keywords, " "+word+" ") || word == "None" || word == "True" || word == "False":
		return len(word), "key"
	case strings.HasPrefix(rest[len(word):], "("):
		return len(word), "fun"
	default:
		return len(word), ""
	}
	return 1, ""
}
