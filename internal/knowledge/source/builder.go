package source

import (
	"slices"
	"sort"
	"strings"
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

	// under holds the headings above the open block, and ranks their levels.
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
		endsLastCell := at == len(line) && at > from
		if endsLastCell || isCellBar(line, at) {
			b.nextCell()
			b.addPart(i, from, at)
			from = at + 1
		}
	}
	b.flush()
}

// isCellBar reports whether line[at] is a bar that no backslash escapes.
func isCellBar(line string, at int) bool {
	return byteAt(line, at) == '|' && byteAt(line, at-1) != '\\'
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
		column += len("[x]")
		b.open.Box = "x"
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
	b.open = Block{}
	b.pieces = b.pieces[:0]
	if len(block.runs) == 0 {
		return
	}
	if block.Start == 0 {
		// Its words were given by their offsets, and not by lines.
		q := b.quote(block.runs[0].lead, block.runs[len(block.runs)-1].trail)
		block.Start, block.End = q.Start, q.End
	}
	if block.Kind == Heading {
		n := sort.SearchInts(b.ranks, block.Level)
		block.Under = slices.Clip(b.under[:n])
		b.under = slices.Concat(block.Under, []string{block.Text})
		b.ranks = append(b.ranks[:n], block.Level)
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
