package passage

import (
	"cmp"
	"slices"
	"strings"

	"annals/internal/text"
)

// reranked is how many of the best matches are ordered again.
const reranked = 60

// What a score is multiplied by.
const (
	frontPage = 1.25 // in the README, which is written for newcomers
	sameTitle = 0.75 // under the same heading as a better match, of which it is often a variant
)

// match is a hit, with what it is ranked by.
type match struct {
	Hit
	digest string // of its terms
	title  string // its heading's terms
	score  float64
}

// rerank raises the sections whose heading says little but what was asked, and lowers those that only repeat a better match.
// BM25 sees neither: it thinks little of "Supported tools" where every page speaks of tools.
func rerank(matches []match, asked text.Set) {
	met, titled := map[string]bool{}, map[string]bool{}
	for i, m := range matches {
		title := strings.Fields(m.title)
		shared := 0
		for _, term := range title {
			if asked[term] {
				shared++
			}
		}
		share := float64(shared) / float64(max(len(title), len(asked)))
		matches[i].score *= 1 + share*share
		if strings.HasPrefix(strings.ToLower(m.Path), "readme.") {
			matches[i].score *= frontPage
		}
		if met[m.digest] {
			matches[i].score = 0
		} else if m.title != "" && titled[m.title] {
			matches[i].score *= sameTitle
		}
		met[m.digest], titled[m.title] = true, true
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
}
