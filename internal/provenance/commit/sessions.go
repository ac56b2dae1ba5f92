package commit

import (
	"context"
	"slices"

	"annals/internal/agent"
	"annals/internal/provenance/attempt"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/session"
)

// Share is the lines of a commit that one session wrote.
type Share struct {
	Session session.ID `json:"session"`
	Agent   agent.Name `json:"agent"`
	Lines   int        `json:"lines"`
	Step    int        `json:"step" jsonschema:"the first that wrote any of them"`
}

// Shares returns the sessions that wrote the lines which the commit added to some files, the largest share first.
func (c Commit) Shares(ctx context.Context, b blame.Blamer, files []File) ([]Share, error) {
	shares := []Share{}
	for _, f := range files {
		touched, err := b.Trails.Touches(ctx, f.Path)
		if err != nil {
			return nil, err
		}
		summaries, err := attempt.In(ctx, b.Ledger, f.Path, nil)
		if err != nil {
			return nil, err
		}
		mayBeAgents := touched || len(summaries) > 0
		if f.Added == 0 || !mayBeAgents {
			continue
		}
		blamed, err := b.File(ctx, f.Path, c.ID)
		if err != nil {
			continue // a link, or too large to follow
		}
		for _, line := range blamed.Lines {
			if line.Commit == c.ID && line.Session != "" && line.IsAgent() {
				shares = addLine(shares, line)
			}
		}
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return b.Lines - a.Lines })
	return shares, ctx.Err()
}

func addLine(shares []Share, line blame.Line) []Share {
	i := slices.IndexFunc(shares, func(s Share) bool { return s.Session == line.Session })
	if i < 0 {
		return append(shares, Share{Session: line.Session, Agent: line.Agent, Lines: 1, Step: line.Step})
	}
	shares[i].Lines++
	shares[i].Step = min(shares[i].Step, line.Step)
	return shares
}
