package source

import (
	"html"
	"sort"
	"strings"
	"unicode/utf8"

	"annals/internal/text"
)

// reach bounds the search for the end of inline markup, so that no text takes quadratic time.
const reach = 1000

// inliner takes the markup out of the pieces of one block or cell.
type inliner struct {
	*words
	s      string // the pieces, parted by line feeds
	pieces []piece
	starts []int // of each piece in s
	// closers maps the start of closing markup, whose opener was seen, to its end.
	closers map[int]int
	copied  int
}

// inline adds some pieces of source, less the markup of a format.
func (w *words) inline(source string, pieces []piece, markup Format) {
	if markup == "" || len(pieces) == 0 {
		for _, p := range pieces {
			w.copy(source[p.from:p.to], p.from)
			w.gap, w.wrap = true, true
		}
		return
	}
	in := inliner{words: w, pieces: pieces, closers: map[int]int{}}
	var joined strings.Builder
	for _, p := range pieces {
		in.starts = append(in.starts, joined.Len())
		joined.WriteString(source[p.from:p.to])
		joined.WriteByte('\n')
	}
	in.s = joined.String()
	read := (*inliner).markdown
	switch markup {
	case RST:
		read = (*inliner).rst
	case AsciiDoc:
		read = (*inliner).asciidoc
	}
	for i := 0; i < len(in.s); {
		if end, ok := in.closers[i]; ok {
			i = in.close(i, end)
			continue
		}
		i = max(i+1, read(&in, i))
	}
	in.copyTo(len(in.s))
}

func (in *inliner) pieceAt(i int) int { return sort.SearchInts(in.starts, i+1) - 1 }

// offset returns where s[i] stands in the source.
func (in *inliner) offset(i int) int {
	p := in.pieceAt(i)
	return in.pieces[p].from + i - in.starts[p]
}

// copyTo passes on the text that comes before s[end].
func (in *inliner) copyTo(end int) {
	for in.copied < end {
		n := end
		if feed := strings.IndexByte(in.s[in.copied:end], '\n'); feed >= 0 {
			n = in.copied + feed + 1
		}
		in.copy(in.s[in.copied:n], in.offset(in.copied))
		in.copied = n
	}
}

// drop leaves s[i:end] out. Like open, close and swap it returns end.
func (in *inliner) drop(i, end int) int {
	in.copyTo(i)
	in.copied = end
	return end
}

func (in *inliner) open(i, end int) int {
	in.drop(i, end)
	in.opens(in.offset(i))
	return end
}

func (in *inliner) close(i, end int) int {
	in.drop(i, end)
	in.closes(in.offset(end-1) + 1)
	return end
}

func (in *inliner) swap(i, end int, with string) int {
	in.drop(i, end)
	in.replace(with, in.offset(i), in.offset(end-1)+1)
	return end
}

// find returns where mark next stands from s[i] on, or -1.
func (in *inliner) find(i int, mark string) int {
	if n := strings.Index(in.s[i:min(len(in.s), i+reach)], mark); n >= 0 {
		return i + n
	}
	return -1
}

// match returns where the bracket that opens at s[i] closes, or -1.
func (in *inliner) match(i int, closer byte) int {
	depth := 0
	for at := i; at < min(len(in.s), i+reach); at++ {
		switch in.s[at] {
		case '\\':
			at++
		case in.s[i]:
			depth++
		case closer:
			depth--
			if depth == 0 {
				return at
			}
		}
	}
	return -1
}

// markdown reads the markup that starts at s[i], if any, and returns where to go on.
func (in *inliner) markdown(i int) int {
	switch s := in.s; s[i] {
	case '\\':
		next := s[i+1]
		if next == '\n' {
			return in.drop(i, i+1)
		}
		isPunctuation := next > ' ' && next < utf8.RuneSelf && !isAlnum(next)
		if isPunctuation {
			return in.open(i, i+1) + 1
		}
	case '`':
		return in.code(i)
	case '*', '_':
		return in.emphasis(i)
	case '~':
		// Struck text is no longer asserted.
		if strings.HasPrefix(s[i:], "~~") && !isSpace(s[i+2]) {
			if end := in.find(i+2, "~~"); end > 0 {
				return in.drop(i, end+2)
			}
		}
	case '!':
		if _, end := in.link(i + 1); end > 0 {
			return in.drop(i, end)
		}
	case '[':
		if byteAt(s, i+1) == '^' && in.match(i, ']') > 0 {
			return in.close(i, in.match(i, ']')+1)
		}
		if label, end := in.link(i); end > 0 {
			if target := strings.Fields(s[label+2 : end-1]); len(target) > 0 && s[label+1] == '(' {
				in.links = append(in.links, strings.Trim(target[0], "<>"))
			}
			in.closers[label] = end
			return in.open(i, i+1)
		}
	case '<':
		return in.tag(i)
	case '&':
		return in.entity(i)
	}
	return i
}

// code steps over a code span, and makes its backquotes single.
func (in *inliner) code(i int) int {
	n := span(in.s[i:], "`")
	end := in.find(i+n, in.s[i:i+n])
	switch {
	case end < 0:
		return i + n
	case n == 1 || strings.Contains(in.s[i+n:end], "`"):
		return end + n
	}
	in.open(i, i+n-1)
	return in.close(end+1, end+n)
}

func (in *inliner) emphasis(i int) int {
	s := in.s
	n := span(s[i:], s[i:i+1])
	// Only strong emphasis with asterisks may open or close inside a word.
	mayTouchWord := s[i] == '*' && n > 1
	opensInWord := !mayTouchWord && isAlnum(byteAt(s, i-1))
	if n > 3 || isSpace(s[i+n]) || opensInWord {
		return i + n
	}
	for at := i + n + 1; at < min(len(s), i+reach); at++ {
		if s[at] == '`' {
			at = max(at, in.find(at+1, "`"))
			continue
		}
		if s[at] != s[i] {
			continue
		}
		m := span(s[at:min(len(s), at+4)], s[i:i+1])
		fitsOpener := m == n || m == 3
		followsText := !isSpace(s[at-1]) && s[at-1] != '\\'
		closesInWord := !mayTouchWord && isAlnum(byteAt(s, at+m))
		if fitsOpener && followsText && !closesInWord {
			if _, taken := in.closers[at+m-n]; taken {
				m = n
			}
			in.closers[at+m-n] = at + m
			return in.open(i, i+n)
		}
		at += m - 1
	}
	return i + n
}

// link returns where the label of the link at s[i] closes and where the link ends, or zeros.
func (in *inliner) link(i int) (label, end int) {
	if byteAt(in.s, i) != '[' {
		return 0, 0
	}
	label = in.match(i, ']')
	switch {
	case label < 0:
	case in.s[label+1] == '(':
		return label, in.match(label+1, ')') + 1
	case in.s[label+1] == '[' && !isWord(byteAt(in.s, i-1)):
		return label, in.match(label+1, ']') + 1
	}
	return 0, 0
}

// tag drops HTML, but not a placeholder such as <name>.
func (in *inliner) tag(i int) int {
	if strings.HasPrefix(in.s[i:], "<!--") {
		if end := in.find(i, "-->"); end > 0 {
			return in.drop(i, end+3)
		}
		return in.drop(i, len(in.s))
	}
	end := in.find(i, ">")
	if end < 0 {
		return i
	}
	inside := in.s[i+1 : end]
	switch name := tagName(inside); {
	case hasPrefix(inside, "http://", "https://", "mailto:"):
		in.links = append(in.links, inside)
		in.open(i, i+1)
		return in.close(end, end+1)
	case text.Among(name, "br p div li ul ol td th tr table thead tbody details summary center hr h1 h2 h3 h4 h5 h6 dl dt dd blockquote"):
		return in.swap(i, end+1, " ")
	case name == "code":
		return in.swap(i, end+1, "`")
	case !text.Among(name, "a b i u em strong span sub sup kbd img small mark abbr picture source font ins"):
		return i
	case inside[0] == '/':
		return in.close(i, end+1)
	}
	return in.open(i, end+1)
}

// tagName returns the name of the tag that s holds after its "<", or "".
func tagName(s string) string {
	s = strings.TrimPrefix(s, "/")
	n := 0
	for isAlnum(byteAt(s, n)) {
		n++
	}
	if c := byteAt(s, n); !isSpace(c) && c != '/' && c != '>' {
		return ""
	}
	return strings.ToLower(s[:n])
}

func (in *inliner) entity(i int) int {
	if n, plain := entity(in.s[i:]); n > 0 {
		return in.swap(i, i+n, plain)
	}
	return i
}

// entity returns the length and meaning of the character reference that s starts with, or 0.
func entity(s string) (int, string) {
	const longest = 32
	isInName := func(c byte) bool { return isAlnum(c) || c == '#' }
	n := 1
	for n < longest && isInName(byteAt(s, n)) {
		n++
	}
	if byteAt(s, n) != ';' {
		return 0, ""
	}
	plain := html.UnescapeString(s[:n+1])
	if plain == s[:n+1] {
		return 0, ""
	}
	return n + 1, plain
}
