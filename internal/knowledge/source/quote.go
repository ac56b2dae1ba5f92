package source

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"annals/internal/text"
)

func (d *Document) layout() layout {
	d.laying.Do(func() { d.laid = layOut(strings.Join(d.Lines, "\n"), d.Lines) })
	return d.laid
}

func (l layout) quote(from, to int) Quote {
	return Quote{l.lineAt(from), l.lineAt(max(from, to-1)), l.text[from:to]}
}

// Quote returns the source behind b.Text[from:to], with the markup, line ends
// and comment marks that stand in it. If that range holds no words, or b is not
// one of d's blocks, it returns all of b's lines.
func (d *Document) Quote(b Block, from, to int) Quote {
	l := d.layout()
	first := sort.Search(len(b.runs), func(i int) bool { return b.runs[i].at+b.runs[i].n > from })
	last := sort.Search(len(b.runs), func(i int) bool { return b.runs[i].at >= to }) - 1
	if first > last || from >= to || b.runs[last].trail > len(l.text) {
		return Quote{b.Start, b.End, d.TextOf(Chunk{Start: b.Start, End: b.End})}
	}
	head, tail := b.runs[first], b.runs[last]
	start, end := head.lead, tail.trail
	if from > head.at && head.from >= 0 {
		start = head.from + from - head.at
	}
	if to < tail.at+tail.n && tail.from >= 0 {
		end = tail.from + to - tail.at
	}
	// The cells of a grid table wrap side by side, so their words are out of order in the source.
	for i := first; i < last; i++ {
		start, end = min(start, b.runs[i+1].lead), max(end, b.runs[i].trail)
	}
	return l.quote(start, end)
}

// folded is text without what wrapping and retyping change.
type folded struct {
	text    string
	offsets []int32 // of each byte's character in the original
}

// fold leaves out white space, emphasis, and the marks that open the lines of comments and block quotes, and straightens quotes.
func fold(s string) folded {
	out, offsets := make([]byte, 0, len(s)), make([]int32, 0, len(s))
	lineStart, skipTo := true, 0
	for i, r := range s {
		if isSpace(byteAt(s, i-1)) && strings.ContainsRune("/#->", r) {
			n := span(s[i:], "/#!->")
			mark := s[i : i+n]
			opensQuote := lineStart && isRule(mark, ">", 1)
			isLineMark := opensQuote || text.Among(mark, "// /// //! # --")
			if isLineMark && isSpace(byteAt(s, i+n)) {
				skipTo = i + n
			}
		}
		lineStart = lineStart || r == '\n'
		switch {
		case i < skipTo || r == '*' || r == '`' || unicode.IsSpace(r) || isInvisible(r):
			continue
		case r == '‘' || r == '’':
			r = '\''
		case r == '“' || r == '”':
			r = '"'
		}
		lineStart = false
		out = utf8.AppendRune(out, r)
		for len(offsets) < len(out) {
			offsets = append(offsets, int32(i))
		}
	}
	return folded{string(out), offsets}
}

// bounds returns where text[from:to] stands in the original.
func (f folded) bounds(original string, from, to int) (int, int) {
	last := int(f.offsets[to-1])
	_, size := utf8.DecodeRuneInString(original[last:])
	return int(f.offsets[from]), last + size
}

// Find returns the place nearest to a line at which a snippet stands, with the
// text as it is there. White space, wrapping, comment marks, emphasis and the
// curl of quotes may differ; words and numbers may not, nor be parts of longer
// ones. It is safe for concurrent use.
func (d *Document) Find(snippet string, near int) (Quote, bool) {
	l := d.layout()
	d.folding.Do(func() { d.folded = fold(l.text) })
	want := fold(snippet)
	if want.text == "" {
		return Quote{}, false
	}
	head, tail := want.bounds(snippet, 0, len(want.text))
	lead, trail := snippet[margin(snippet):head], strings.TrimRight(snippet[tail:], " \t\r\n")

	var best Quote
	for at := 0; best.Start == 0 || best.End < near; at += len(want.text) {
		n := strings.Index(d.folded.text[at:], want.text)
		if n < 0 {
			break
		}
		at += n
		from, to := d.folded.bounds(l.text, at, at+len(want.text))
		if splitsWord(l.text, from) || splitsWord(l.text, to) {
			continue
		}
		if strings.HasSuffix(l.text[:from], lead) {
			from -= len(lead)
		}
		if strings.HasPrefix(l.text[to:], trail) {
			to += len(trail)
		}
		q := l.quote(from, to)
		if best.Start != 0 && q.Start-near >= near-best.End {
			break
		}
		best = q
	}
	return best, best.Start != 0
}

// splitsWord reports whether offset i is inside a word, or a number such as 1.5.
func splitsWord(s string, i int) bool {
	isPoint := func(i int) bool {
		isSeparator := byteAt(s, i) == '.' || byteAt(s, i) == ','
		return isSeparator && isDigit(byteAt(s, i-1)) && isDigit(byteAt(s, i+1))
	}
	inWord := isAlnum(byteAt(s, i-1)) && isAlnum(byteAt(s, i))
	return inWord || isPoint(i) || isPoint(i-1)
}
