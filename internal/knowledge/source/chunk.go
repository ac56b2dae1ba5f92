package source

import (
	"slices"
	"sort"
)

// A section longer than chunkBytes is cut into windows, which share up to overlapBytes.
const (
	chunkBytes   = 6000
	overlapBytes = 600
)

// section is a heading with its text, or a declaration with its comments.
type section struct {
	start, end int // lines, inclusive
	under      []string
}

// byHeading parts blocks into sections. A heading with no text of its own goes with the one that follows it.
func byHeading(blocks []Block) []section {
	var sections []section
	for i, b := range blocks {
		endsSection := i > 0 && b.Kind == Heading && blocks[i-1].Kind != Heading && b.Start > sections[len(sections)-1].end
		if i == 0 || endsSection {
			sections = append(sections, section{start: b.Start})
		}
		s := &sections[len(sections)-1]
		s.end = max(s.end, b.End)
		if b.Kind == Heading {
			s.under = slices.Concat(b.Under, []string{b.Text})
		}
	}
	return sections
}

// chunk adds a section's chunks, cutting between blocks where it can.
func (d *Document) chunk(s section) {
	starts := d.laid.starts
	for start, done := s.start, s.start-1; ; {
		end := min(s.end, max(done+1, d.laid.lineAt(starts[start-1]+chunkBytes)-1))
		if b, ok := d.blockAt(end + 1); ok && end < s.end && b.Start > done+1 {
			end = b.Start - 1
		}
		d.addChunk(start, end, s.under)
		if end == s.end {
			return
		}
		next := max(start+1, d.laid.lineAt(starts[end]-overlapBytes)+1)
		// The overlap is of whole blocks, unless the cut itself had to go through one.
		if b, ok := d.blockAt(next); ok && b.Start < next && b.End <= end {
			next = b.End + 1
		}
		start, done = min(next, end+1), end
	}
}

// BlocksIn returns the blocks that touch some lines.
func (d *Document) BlocksIn(start, end int) []Block {
	rest := d.Blocks[sort.Search(len(d.Blocks), func(i int) bool { return d.Blocks[i].End >= start }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].Start > end })]
}

func (d *Document) blockAt(line int) (Block, bool) {
	if blocks := d.BlocksIn(line, line); len(blocks) > 0 {
		return blocks[0], true
	}
	return Block{}, false
}

// addChunk adds lines as a chunk, unless they are only code or markup.
func (d *Document) addChunk(start, end int, under []string) {
	for start < end && isBlank(d.Lines[start-1]) {
		start++
	}
	for start < end && isBlank(d.Lines[end-1]) {
		end--
	}
	for _, b := range d.BlocksIn(start, end) {
		if d.Format != Code || b.Kind == Comment {
			sum := hash(d.laid.between(start, end))
			d.Chunks = append(d.Chunks, Chunk{ID: sum[len("sha256:"):][:16], Start: start, End: end, Under: under, Hash: sum})
			return
		}
	}
}

// ChunkAt returns the first chunk that holds a line, or the zero Chunk. Every line of prose is in a chunk.
func (d *Document) ChunkAt(line int) Chunk {
	i := sort.Search(len(d.Chunks), func(i int) bool { return d.Chunks[i].End >= line })
	if i == len(d.Chunks) || d.Chunks[i].Start > line {
		return Chunk{}
	}
	return d.Chunks[i]
}

// TextOf returns those of a chunk's lines that the document has, parted by "\n".
func (d *Document) TextOf(c Chunk) string {
	start, end := max(c.Start, 1), min(c.End, len(d.Lines))
	if start > end {
		return ""
	}
	return d.layout().between(start, end)
}
