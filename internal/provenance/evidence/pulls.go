package evidence

import (
	"context"
	"fmt"
	"strings"
	"time"

	"annals/internal/store/git"
)

// Merges finds the merge that brought a commit. It reads the history's shape only as far back as it is asked.
type Merges struct {
	Repo git.Repo

	since     time.Time
	broughtBy map[string]string
}

// Of returns the innermost merge that brought a commit into a tip's history, or "" if it was made on the main line.
func (m *Merges) Of(ctx context.Context, tip string, c git.Commit) string {
	const slack = 48 * time.Hour // for clocks that were wrong
	if m.broughtBy == nil || c.Time.Before(m.since) {
		m.since = c.Time
		m.read(ctx, tip, c.Time.Add(-slack))
	}
	return m.broughtBy[c.ID]
}

func (m *Merges) read(ctx context.Context, tip string, since time.Time) {
	m.broughtBy = map[string]string{}
	// Without them, no merge is named.
	lines, _ := m.Repo.Lines(ctx, "rev-list", "--parents", "--max-count=50000", fmt.Sprint("--max-age=", max(since.Unix(), 0)), tip, "--")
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
			seen[id], m.broughtBy[id] = true, b.merge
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
}
