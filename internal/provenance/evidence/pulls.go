package evidence

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"annals/internal/store/git"
)

// Merges finds the merge that brought a commit. It reads the history's shape only as far back as it is asked.
// The zero value is ready, and may be shared by concurrent callers in one repository.
type Merges struct {
	mu        sync.Mutex
	tip       string
	since     time.Time
	broughtBy map[string]string
}

// Of returns the innermost merge that brought a commit into a tip's history, or "" if it was made on the main line.
func (m *Merges) Of(ctx context.Context, repo git.Repo, tip string, c git.Commit) string {
	const slack = 48 * time.Hour // for clocks that were wrong
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tip != tip || c.Time.Before(m.since) {
		lines, err := repo.Lines(ctx, "rev-list", "--parents", "--max-count=50000", fmt.Sprint("--max-age=", max(c.Time.Add(-slack).Unix(), 0)), tip, "--")
		if err != nil {
			return "" // no merge is named, and the next caller tries again
		}
		m.tip, m.since, m.broughtBy = tip, c.Time, mergesOf(tip, lines)
	}
	return m.broughtBy[c.ID]
}

// mergesOf maps each commit to the merge that brought it, given lines that each have a commit and its parents.
func mergesOf(tip string, lines []string) map[string]string {
	broughtBy := map[string]string{}
	parents := make(map[string][]string, len(lines))
	for _, line := range lines {
		ids := strings.Fields(line)
		parents[ids[0]] = ids[1:]
	}
	// A line of first parents is claimed whole before the branches that were merged into it, the oldest first.
	seen := make(map[string]bool, len(lines))
	type branch struct{ tip, merge string }
	for stack := []branch{{tip: tip}}; len(stack) > 0; {
		b := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for id := b.tip; id != "" && !seen[id]; {
			seen[id], broughtBy[id] = true, b.merge
			all := parents[id]
			if len(all) == 0 {
				break
			}
			for _, other := range all[1:] {
				stack = append(stack, branch{other, id})
			}
			id = all[0]
		}
	}
	return broughtBy
}
