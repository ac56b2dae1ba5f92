package search

import (
	"context"
	"math"
	"slices"
	"strings"

	"annals/internal/knowledge/passage"
	"annals/internal/workspace"
)

// passageWorth is what a passage is worth beside a record that fits as well.
const passageWorth = 0.8

// AtomWorth is the same for an atom, after some others. The first two go before a passage that fits as well, and the rest, which only repeat passages, after it.
// A question is answered by a passage, so there all atoms go after.
func AtomWorth(query string, earlier int) float64 {
	if earlier < 2 && !isQuestion(query) {
		return passageWorth
	}
	return passageWorth / 2
}

func isQuestion(query string) bool {
	first, _, _ := strings.Cut(strings.ToLower(query), " ")
	return strings.HasSuffix(query, "?") || slices.Contains([]string{"how", "what", "which", "where"}, first)
}

// Passages returns up to limit sections of the documents, or with 0 all, and how many match. Under, if set, is where to look.
func Passages(ctx context.Context, ws *workspace.Workspace, query, under string, limit int) (found []Found, total int, err error) {
	passages, total, err := ws.Knowledge().Passages(ctx, query, under, limit)
	for i, it := range passages {
		// Their order goes by more than the terms that they hold, so one that holds few must not keep back those after it.
		nearBest := passage.FactsOf(passages[0]).Coverage * math.Pow(0.98, float64(i))
		found = append(found, Found{it, passageWorth * max(passage.FactsOf(it).Coverage, nearBest)})
	}
	return found, total, err
}
