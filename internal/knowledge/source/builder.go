package source

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// layout is a document's lines as one string.
type layout struct {
	text   string
	starts []int // where each line starts, and where one more would
}

func layOut(text string, lines []string) layout {
	starts := make([]int, len(lines)+1)
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line) + 1
	}
	return layout{text, starts}
}

// lineAt returns the line, from 1, that holds an offset.
func (l layout) lineAt(offset int) int { return sort.SearchInts(l.starts, offset+1) }

// between returns lines start to end, inclusive and from 1.
func (l layout) between(start, end int) string { return l.text[l.starts[start-1] : l.starts[end]-1] }

// run ties some bytes of a block's Text to the source.
type run struct {
	at, n int // Text[at:at+n]
	// from is the offset of the same bytes in the source, or -1 if they are spelt otherwise there.
	from int
	// lead and trail bound them in the source, with the markup that opens before them and closes after them.
	lead, trail int
}

// piece is the source text [from, to).
type piece struct{ from, to int }

// builder gathers blocks. A parser begins one and adds pieces of the source to it; the next begin, or a flush, ends it.
type builder struct {
	layout
	lines  []string
	blocks []Block
	// markup is the syntax to take out of prose.
	markup Format

	open   Block // none if it has no Kind
	pieces []piece
	words  words

	under []string
	ranks []int
}

// cellBreak stands among a row's pieces between two cells.
func cellBreak() piece { return piece{-1, -1} }

func (b *builder) begin(kind BlockKind, level int) {
	b.flush()
	b.open = Block{Kind: kind, Level: level}
}

// line returns line i, from 0, or "" outside the document.
func (b *builder) line(i int) string {
	if i < 0 || i >= len(b.lines) {
		return ""
	}
	return b.lines[i]
}

// add gives the open block line i, from 0, from a column on.
func (b *builder) add(i, column int) { b.addPart(i, column, len(b.lines[i])) }

func (b *builder) addPart(i, from, to int) {
	b.cover(i)
	to = min(to, len(b.lines[i]))
	b.pieces = append(b.pieces, piece{b.starts[i] + min(from, to), b.starts[i] + to})
}

// cover makes line i part of the open block, without adding to its text.
func (b *builder) cover(i int) {
	if b.open.Start == 0 {
		b.open.Start = i + 1
	}
	b.open.End = i + 1
}

// verbatim makes a block of the lines from i up to end.
func (b *builder) verbatim(i, end int) {
	b.begin(Verbatim, 0)
	for end = min(end, len(b.lines)); end > i && isBlank(b.lines[end-1]); {
		end--
	}
	for ; i < end; i++ {
		b.add(i, 0)
	}
	b.flush()
}

// until returns the first line from i on that satisfies stop, or the number of lines.
func (b *builder) until(i int, stop func(string) bool) int {
	for i < len(b.lines) && !stop(b.lines[i]) {
		i++
	}
	return min(i, len(b.lines))
}

// row makes a block of a line whose cells are parted by bars.
func (b *builder) row(i, column, level int) {
	b.begin(Row, level)
	line := strings.TrimRight(b.lines[i], " \t")
	from := column + margin(line[column:])
	if byteAt(line, from) == '|' {
		from++
	}
	for at := from; at <= len(line); at++ {
		if at == len(line) && at > from || byteAt(line, at) == '|' && byteAt(line, at-1) != '\\' {
			b.nextCell()
			b.addPart(i, from, at)
			from = at + 1
		}
	}
	b.flush()
}

func (b *builder) nextCell() {
	if len(b.pieces) > 0 {
		b.pieces = append(b.pieces, cellBreak())
	}
}

// item begins a list item whose text starts at a column of line i, and reads its task box.
func (b *builder) item(i, column, level int) {
	b.begin(Item, level)
	column += margin(b.lines[i][column:])
	rest := b.lines[i][column:]
	if hasPrefix(rest, "[ ]", "[x]", "[X]", "[*]") && isSpace(byteAt(rest, 3)) {
		b.open.Box, column = "x", column+3
		if rest[1] == ' ' {
			b.open.Box = " "
		}
	}
	b.add(i, column)
}

func (b *builder) field(key string) {
	b.begin(Field, 0)
	b.open.Key = strings.ToLower(strings.TrimSpace(key))
}

// flush ends the open block, and drops it if it has no words.
func (b *builder) flush() {
	if b.open.Kind == "" {
		return
	}
	markup := b.markup
	if b.open.Kind == Verbatim {
		markup = ""
	}
	for rest := b.pieces; ; {
		n := slices.Index(rest, cellBreak())
		if n < 0 {
			b.words.inline(b.text, rest, markup)
			break
		}
		b.words.inline(b.text, rest[:n], markup)
		b.words.bar()
		rest = rest[n+1:]
	}
	block := b.open
	block.Text, block.runs, block.Links = b.words.take()
	b.open, b.pieces = Block{}, b.pieces[:0]
	if len(block.runs) == 0 {
		return
	}
	if block.Kind == Heading {
		n := sort.SearchInts(b.ranks, block.Level)
		block.Under = slices.Clip(b.under[:n])
		b.under, b.ranks = slices.Concat(block.Under, []string{block.Text}), append(b.ranks[:n], block.Level)
	} else if block.Under == nil {
		block.Under = slices.Clip(b.under)
	}
	if len(block.Under) == 0 {
		block.Under = nil
	}
	b.blocks = append(b.blocks, block)
}

// nesting turns the indentation of list items into their depth.
type nesting []int

func (n *nesting) level(indent int) int {
	for len(*n) > 0 && indent < (*n)[len(*n)-1]+2 {
		*n = (*n)[:len(*n)-1]
	}
	*n = append(*n, indent)
	return len(*n)
}

// words collects a block's Text, with single spaces, and notes where each byte came from.
type words struct {
	text  []byte
	runs  []run
	links []string
	// gap says that a space is due before the next word, and wrap that only a line end made it so.
	gap, wrap bool
	// opened says that markup began at lead since the last word.
	opened bool
	lead   int
}

// copy adds s, which stands at an offset of the source.
func (w *words) copy(s string, offset int) {
	start := 0
	for i, r := range s {
		// A single space within s need not part two runs.
		if r > ' ' && r < utf8.RuneSelf || r == ' ' && i > start && i+1 < len(s) && s[i+1] > ' ' && s[i+1] < utf8.RuneSelf {
			continue
		}
		if space := r <= ' ' || unicode.IsSpace(r); space || isInvisible(r) {
			w.put(s[start:i], offset+start, offset+start, offset+i)
			start = i + utf8.RuneLen(r)
			if space {
				w.gap, w.wrap = true, r == '\n' || w.wrap
			}
		}
	}
	w.put(s[start:], offset+start, offset+start, offset+len(s))
}

// replace adds s, which the source spells otherwise at [from, to).
func (w *words) replace(s string, from, to int) {
	for i, word := range strings.Fields(s) {
		w.gap = w.gap || i > 0
		w.put(word, -1, from, to)
	}
	w.gap = w.gap || s != "" && isBlank(s)
}

func (w *words) put(s string, from, lead, trail int) {
	if s == "" {
		return
	}
	if w.gap && len(w.text) > 0 && w.text[len(w.text)-1] != ' ' {
		last, _ := utf8.DecodeLastRune(w.text)
		if next, _ := utf8.DecodeRuneInString(s); !w.wrap || !isUnspaced(last) || !isUnspaced(next) {
			w.text = append(w.text, ' ')
		}
	}
	if w.opened {
		lead = w.lead
	}
	w.runs = append(w.runs, run{len(w.text), len(s), from, lead, trail})
	w.text = append(w.text, s...)
	w.gap, w.wrap, w.opened = false, false, false
}

// opens notes markup at an offset that belongs with the next word.
func (w *words) opens(offset int) {
	if !w.opened {
		w.opened, w.lead = true, offset
	}
}

// closes notes markup up to an offset that belongs with the last word.
func (w *words) closes(offset int) {
	if w.opened = false; len(w.runs) > 0 && !w.gap {
		w.runs[len(w.runs)-1].trail = offset
	}
}

// bar parts two cells. An empty cell keeps its place.
func (w *words) bar() {
	w.text = append(w.text, " | "...)
	w.gap, w.opened = false, false
}

func (w *words) take() (text string, runs []run, links []string) {
	text, runs, links = string(w.text), slices.Clone(w.runs), w.links
	*w = words{text: w.text[:0], runs: w.runs[:0]}
	return text, runs, links
}
