package view

import (
	"slices"

	"annals/internal/knowledge/atom"
	"annals/internal/text"
)

// addImportance raises the worth of what the other documents build on, by up to a quarter, so that it is the last to be cut.
// That is a decision which is the first to name a system that many others name, and anything whose title is in words that many others use.
func addImportance(facts []Fact) {
	terms, names := documentCounts{}, documentCounts{}
	ordered := make([]*Fact, 0, len(facts))
	for i := range facts {
		if !facts[i].Recorded && !facts[i].InCode {
			ordered = append(ordered, &facts[i])
		}
	}
	slices.SortFunc(ordered, readingOrder)
	for _, f := range ordered {
		for term := range text.Terms(f.Text) {
			terms.add(term, f)
		}
		for _, name := range f.Entities {
			names.add(atom.NameKey(name), f)
		}
	}
	scores, top := make([]float64, len(ordered)), 0.0
	byTitle, introduced := map[string]float64{}, map[string]bool{}
	for i, f := range ordered {
		if _, known := byTitle[f.Document]; !known {
			byTitle[f.Document] = terms.mean(text.SetOf(f.Document))
		}
		scores[i] = byTitle[f.Document]
		for _, name := range f.Entities {
			if key := atom.NameKey(name); f.Main && !introduced[key] {
				introduced[key] = true
				scores[i] = max(scores[i], float64(names[key].n))
			}
		}
		top = max(top, scores[i])
	}
	const fewest = 4 // documents, below which a count tells nothing
	for i, f := range ordered {
		if top >= fewest {
			f.Worth += int(float64(f.Worth) / 4 * scores[i] / top)
		}
	}
}

// documentCounts says how many documents have each word. Facts are added document by document.
type documentCounts map[string]struct {
	n    int
	last string
}

func (c documentCounts) add(word string, f *Fact) {
	if count := c[word]; count.last != f.Source.Path {
		count.n++
		count.last = f.Source.Path
		c[word] = count
	}
}

func (c documentCounts) mean(words text.Set) float64 {
	sum := 0
	for word := range words {
		sum += c[word].n
	}
	return float64(sum) / float64(max(len(words), 1))
}
