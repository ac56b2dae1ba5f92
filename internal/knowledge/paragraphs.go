package knowledge

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"annals/internal/knowledge/claim"
	"annals/internal/knowledge/passage"
	"annals/internal/knowledge/source"
	"annals/internal/store/event"
	"annals/internal/text"
)

// anyNumber is a term of every text that gives a number, since a value conflicts only with another.
const anyNumber = "#"

// paragraph is a block of prose, with its terms.
type paragraph struct {
	doc   *source.Document
	block source.Block
	terms text.Set
	score float64
}

// paragraphs finds those that are most like a statement. It remembers the sections that it has taken apart.
type paragraphs struct {
	*Knowledge
	index     *passage.Index
	bySection map[event.ItemID][]paragraph
}

func (p *paragraphs) in(ctx context.Context, hit passage.Hit) []paragraph {
	const kept, fewestTerms = 2000, 3
	found, known := p.bySection[hit.ID]
	if known {
		return found
	}
	if p.bySection == nil || len(p.bySection) == kept {
		p.bySection = map[event.ItemID][]paragraph{}
	}
	// HTML in a repository is mostly a program's own pages.
	if d, c, exists := p.chunkOf(ctx, hit); exists && d.Format != source.HTML {
		for _, b := range d.BlocksIn(c.Start, c.End) {
			terms := text.SetOf(b.Text)
			if b.Kind == source.Heading || b.Kind == source.Verbatim || len(terms) < fewestTerms || d.Suspect(b.Start, b.End) {
				continue
			}
			if claim.HasNumber(b.Text) {
				terms[anyNumber] = true
			}
			found = append(found, paragraph{doc: d, block: b, terms: terms})
		}
	}
	p.bySection[hit.ID] = found
	return found
}

// ranked returns the paragraphs of the nearest sections, those that share the rarest terms with a statement first.
func (p *paragraphs) ranked(ctx context.Context, s side, terms text.Set) (all []paragraph, err error) {
	const sections = 25
	hits, _, err := p.index.Search(ctx, passage.Query{Terms: terms, OnlyCurrent: true, Limit: sections})
	for _, hit := range hits {
		all = append(all, p.in(ctx, hit)...)
	}
	sought := slices.Sorted(maps.Keys(terms))
	if claim.HasNumber(s.text) {
		sought = append(sought, anyNumber)
	}
	shared := make([]int, len(all))
	for _, term := range sought {
		var holders []int
		for i := range all {
			if all[i].terms[term] {
				holders = append(holders, i)
			}
		}
		for _, i := range holders {
			all[i].score += math.Log(1 + float64(len(all))/float64(len(holders)))
			shared[i]++
		}
	}
	var near []paragraph
	for i, one := range all {
		isOwnSection := one.doc.Path == s.Path && innermost(one.block.Under) == s.heading
		if shared[i] >= leastShared && !isOwnSection {
			one.score /= math.Pow(float64(len(one.terms)), 0.25) // a long one has more terms by chance
			near = append(near, one)
		}
	}
	slices.SortStableFunc(near, func(a, b paragraph) int { return cmp.Compare(b.score, a.score) })
	return near, err
}

// addNear adds to a statement's neighbours the nearest paragraph of each of a few documents.
// One from each is enough, since a document seldom disagrees with itself and often repeats itself.
func (p *paragraphs) addNear(ctx context.Context, s side, terms text.Set, near []side) ([]side, error) {
	const most, longest = 4, 400
	ranked, err := p.ranked(ctx, s, terms)
	met := map[string]bool{}
	for _, one := range ranked {
		if met[one.doc.Path] || len(met) == most {
			continue
		}
		q := passage.Quote(one.doc, one.block, terms, longest)
		other := side{Path: one.doc.Path, Start: q.Start, End: q.End, heading: innermost(one.block.Under), text: oneLine(q.Snippet)}
		other.Digest = event.Digest(other.Path, other.text)
		isShown := slices.ContainsFunc(near, func(shown side) bool { return shown.overlaps(other) && 5*len(shown.text) > 4*len(other.text) })
		if !isShown && !s.overlaps(other) {
			near = append(near, other)
			met[other.Path] = true
		}
	}
	return near, err
}
