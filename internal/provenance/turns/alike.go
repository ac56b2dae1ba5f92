package turns

import (
	"context"
	"maps"
	"math"
	"slices"

	"annals/internal/provenance/session"
	"annals/internal/store/textindex"
	"annals/internal/text"
)

// Most prompts say "commit this" or "go on", or are a template that is sent again and again.
// An earlier turn is worth a word only if it shares most of what is particular to a prompt.
const (
	// leastRareTerms is how many rare terms two prompts must share. One is rare if at most rareShare of all turns hold it, or rareCount.
	leastRareTerms = 3
	rareShare      = 0.03
	rareCount      = 2
	// leastLikeness is the share of both prompts' weight that they must have in common.
	leastLikeness = 0.5
	// templateSessions is the number of sessions from which a prompt is a habit, and not a problem that came back.
	templateSessions = 3

	examinedTurns = 12
	queryTerms    = 24
)

// Alike returns the turns of other sessions that were asked much the same as a prompt and changed files for it, the most alike first.
func (ix *Index) Alike(ctx context.Context, prompt string, except session.ID) ([]Turn, error) {
	asked := text.SetOf(text.Cut(prompt, promptBytes))
	if len(asked) < leastRareTerms {
		return nil, nil
	}
	weights := weigher{index: ix, holding: map[string]int{}}
	if err := weights.load(ctx, asked); err != nil {
		return nil, err
	}
	hits, err := ix.parts.Search(ctx, weights.rarest(asked), examinedTurns)
	if err != nil {
		return nil, err
	}
	var alike []textindex.Hit[Turn]
	for _, hit := range hits {
		earlier := text.SetOf(hit.Data.Prompt)
		if hit.Data.Session == except || asked.Likeness(earlier) < leastLikeness/2 {
			continue
		}
		if err := weights.load(ctx, earlier); err != nil {
			return nil, err
		}
		if weights.areAlike(asked, earlier) {
			alike = append(alike, hit)
		}
	}
	alike = firstOfEachSession(alike)
	if len(alike) >= templateSessions {
		return nil, nil
	}
	var turns []Turn
	for _, hit := range alike {
		if len(hit.Data.Edited) > 0 {
			turns = append(turns, hit.Data)
		}
	}
	return turns, nil
}

// weigher weighs terms by how few turns hold them.
type weigher struct {
	index   *Index
	holding map[string]int
	turns   int
}

func (w *weigher) load(ctx context.Context, terms text.Set) error {
	var unknown []string
	for term := range terms {
		if _, known := w.holding[term]; !known {
			unknown = append(unknown, term)
		}
	}
	holding, turns, err := w.index.parts.Frequencies(ctx, unknown)
	maps.Copy(w.holding, holding)
	w.turns = turns
	return err
}

func (w *weigher) weight(term string) float64 {
	return math.Log(1 + float64(w.turns)/float64(max(w.holding[term], 1)))
}

func (w *weigher) isRare(term string) bool {
	return float64(w.holding[term]) <= max(rareShare*float64(w.turns), rareCount)
}

// rarest returns the rarest of the terms that any turn holds.
func (w *weigher) rarest(terms text.Set) []string {
	held := slices.DeleteFunc(slices.Sorted(maps.Keys(terms)), func(term string) bool { return w.holding[term] == 0 })
	slices.SortStableFunc(held, func(a, b string) int { return w.holding[a] - w.holding[b] })
	return held[:min(len(held), queryTerms)]
}

func (w *weigher) areAlike(a, b text.Set) bool {
	var shared, total float64
	rare := 0
	for term := range a {
		total += w.weight(term)
		if b[term] {
			shared += 2 * w.weight(term)
		}
		if b[term] && w.isRare(term) {
			rare++
		}
	}
	for term := range b {
		total += w.weight(term)
	}
	return rare >= leastRareTerms && shared >= leastLikeness*total
}
