package why

import (
	"context"
	"strconv"
	"strings"
	"time"

	"annals/internal/problem"
	"annals/internal/provenance/foreign"
	"annals/internal/workspace"
)

// AgentsCommits returns the commits in base..rev, or rev alone if base is "", that added lines by agents. The oldest is first.
func AgentsCommits(ctx context.Context, ws *workspace.Workspace, base, rev string) ([]foreign.Commit, error) {
	tip, err := ws.Project().Resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	span := []string{"--max-count=1", tip}
	if base != "" {
		if base, err = ws.Project().Resolve(ctx, base); err != nil {
			return nil, err
		}
		span = []string{"--topo-order", "--reverse", base + ".." + tip}
	}
	lines, err := ws.Project().Lines(ctx, append([]string{"rev-list", "--timestamp"}, span...)...)
	if err != nil {
		return nil, err
	}
	var commits []foreign.Commit
	for _, line := range lines {
		stamp, id, _ := strings.Cut(line, " ")
		seconds, _ := strconv.ParseInt(stamp, 10, 64) // git wrote it
		files, err := agentsLines(ctx, ws, id)
		if err != nil {
			return nil, err
		}
		if len(files) > 0 {
			commits = append(commits, foreign.Commit{ID: id, Time: time.Unix(seconds, 0), Files: files})
		}
	}
	return commits, nil
}

// agentsLines returns, by path, the lines that a commit added and an agent wrote.
func agentsLines(ctx context.Context, ws *workspace.Workspace, commit string) (map[string][]foreign.Claim, error) {
	changed, err := ws.Project().Fields(ctx, "diff-tree", "-z", "-r", "--root", "--no-commit-id", "--name-only", "--ignore-submodules",
		"--diff-filter=d", commit, "--", ":(top,exclude).annals/ledger")
	if err != nil {
		return nil, err
	}
	files := map[string][]foreign.Claim{}
	for _, path := range changed {
		file, err := ws.Blame(ctx, path, commit)
		if err != nil && problem.From(err).Kind == problem.KindInvalid {
			continue // it has no lines to speak of, as a binary file has none
		} else if err != nil {
			return nil, err
		}
		for _, l := range file.Lines {
			if l.Commit == commit && l.IsAgent() {
				files[path] = append(files[path], foreign.Claim{Start: l.Line, End: l.Line, Agent: string(l.Agent), AgentSession: l.AgentSession, Model: l.Model})
			}
		}
	}
	return files, nil
}
