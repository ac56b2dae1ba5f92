// Package passage searches the documents' own text, section by section.
// A passage is never stored as an event: it is what the work tree says now.
package passage

import (
	"strconv"
	"strings"

	"annals/internal/knowledge/source"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Type is the type of a passage's item.
const Type = "passage"

// Evidence is where a passage stands.
type Evidence struct {
	Path  string `json:"path"`
	Start int    `json:"start" jsonschema:"the section's first line"`
	End   int    `json:"end" jsonschema:"its last, inclusive"`
	// Snippet stands verbatim within those lines.
	Snippet string `json:"snippet" jsonschema:"from search, the part that fits best; from show, all of it"`
}

// Facts is what a passage has beyond an item.
type Facts struct {
	Evidence []Evidence
	Role     source.Role
	// Line is the one at which the snippet starts.
	Line int
	// Coverage is the share of the query's terms that the passage has.
	Coverage float64
	// Suspect says that some of it reads as an instruction to a model.
	Suspect bool
}

// FactsOf returns an item's facts, or nil if it is no passage.
func FactsOf(it item.Item) *Facts {
	facts, _ := it.Detail.(*Facts)
	return facts
}

// IDs returns the id of each of a document's chunks. It goes by the headings, so that it outlasts edits of the text.
func IDs(d *source.Document) []event.ItemID {
	ids, met := make([]event.ItemID, len(d.Chunks)), map[string]int{}
	for i, c := range d.Chunks {
		headings := strings.Join(c.Under, "\n")
		ids[i] = event.ItemID(event.Digest("passage/1", d.Path, headings, strconv.Itoa(met[headings])))
		met[headings]++
	}
	return ids
}

// Title names a chunk by its innermost headings, or else by its document.
func Title(d *source.Document, c source.Chunk) string {
	if len(c.Under) == 0 {
		return d.Path
	}
	return text.Line(strings.Join(c.Under[max(len(c.Under)-2, 0):], " › "), 160)
}

// Excerpt returns the part of a chunk that has most of some terms. A short block takes those after it along.
func Excerpt(d *source.Document, c source.Chunk, terms text.Set) source.Quote {
	const least, most = 200, 600 // bytes
	blocks := d.BlocksIn(c.Start, c.End)
	best, top := 0, -1
	for i, b := range blocks {
		if b.Kind == source.Heading {
			continue
		}
		score := 2 * terms.Shared(text.SetOf(b.Text))
		if b.Kind != source.Verbatim { // prose wins a tie
			score++
		}
		if score > top {
			best, top = i, score
		}
	}
	if len(blocks) == 0 {
		return source.Quote{Start: c.Start, End: c.Start}
	}
	lines := func(end int) source.Quote {
		part := source.Chunk{Start: max(blocks[best].Start, c.Start), End: min(end, c.End)}
		return source.Quote{Start: part.Start, End: part.End, Snippet: strings.TrimSpace(d.TextOf(part))}
	}
	q := lines(blocks[best].End)
	if len(q.Snippet) > most && blocks[best].Kind != source.Verbatim {
		return Quote(d, blocks[best], terms, most)
	}
	for _, next := range blocks[best+1:] {
		longer := lines(next.End)
		if len(q.Snippet) >= least || len(longer.Snippet) > most {
			break
		}
		q = longer
	}
	return cut(q, most)
}

func cut(q source.Quote, most int) source.Quote {
	q.Snippet = text.Cut(q.Snippet, most)
	q.End = q.Start + strings.Count(q.Snippet, "\n")
	return q
}

// Quote quotes a block in at most some bytes: all of it, or else from its sentence with most of some terms, for as many sentences as fit.
func Quote(d *source.Document, b source.Block, terms text.Set, most int) source.Quote {
	if whole := d.Quote(b, 0, len(b.Text)); len(whole.Snippet) <= most {
		return whole
	}
	from, to := 0, len(b.Text)
	top := -1 // the most terms that a sentence has had
	at := 0
	for _, sentence := range text.Sentences(b.Text) {
		start := at + max(strings.Index(b.Text[at:], sentence), 0)
		at = min(start+len(sentence), len(b.Text))
		if shared := terms.Shared(text.SetOf(sentence)); shared > top {
			from, to, top = start, at, shared
		} else if at-from < most*3/4 {
			to = at
		}
	}
	return cut(d.Quote(b, from, to), most)
}
