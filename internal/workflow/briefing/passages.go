package briefing

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/passage"
	"annals/internal/memory/brief"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workspace"
)

// passages returns the sections of the documents that answer a query, but for those whose words an atom has brought already.
func passages(ctx context.Context, ws *workspace.Workspace, b knowledge.Briefing, atoms []knowledge.Relevant) (candidates []brief.Candidate, err error) {
	const worth = 300 // about a requirement's
	found, err := ws.Knowledge().PassagesWorthKnowing(ctx, b)
	for i, it := range found {
		f := passage.FactsOf(it)
		e := f.Evidence[0]
		isBrought := slices.ContainsFunc(atoms, func(a knowledge.Relevant) bool {
			quoted := atom.FactsOf(a.Item).Evidence[0]
			return quoted.Path == e.Path && strings.Contains(e.Snippet, quoted.Snippet) && 2*len(quoted.Snippet) > len(e.Snippet)
		})
		if isBrought {
			continue
		}
		candidates = append(candidates, brief.Candidate{
			Item: item.Item{
				ID: it.ID, Type: brief.Passage, Title: text.Line(it.Title+": "+e.Snippet, 2*brief.DocumentBytes), Status: it.Status, Place: item.Saved,
				Fields: map[string]string{brief.FieldSource: fmt.Sprintf("passage in %s:%d", e.Path, f.Line)},
			},
			Relevance: 1 - float64(i)/10, Worth: worth, Reasons: []string{"matches the query"},
		})
	}
	return candidates, err
}

// agentOf returns the agent that a name stands for, such as an MCP client's "claude-code", or "".
func agentOf(name string) string {
	for _, known := range []string{"claude", "codex", "cursor", "gemini", "copilot", "opencode", "qwen", "cline"} {
		if strings.Contains(strings.ToLower(name), known) {
			return known
		}
	}
	return ""
}
