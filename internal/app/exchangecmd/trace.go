package exchangecmd

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"annals/internal/app"
	"annals/internal/problem"
	"annals/internal/provenance/foreign"
)

// The formats that export writes of who wrote which lines.
const (
	formatAgentTrace = "agent-trace"
	formatGitAI      = "git-ai"
)

// exportLines prints, or adds as notes, which lines of some commits agents wrote.
func exportLines(ctx context.Context, env *app.Env, in exportInput) (ExportOutput, error) {
	commits, err := agentsCommits(ctx, env, in.Base, cmp.Or(in.Rev, "HEAD"))
	if err != nil {
		return ExportOutput{}, err
	}
	if len(commits) == 0 {
		env.Warn("no agent is known to have written a line of those commits")
	}
	if in.Write {
		added, err := foreign.AddNotes(ctx, env.Project().Repo, commits)
		return ExportOutput{Exported: added, Notes: &NotesWritten{Added: added, Kept: len(commits) - added}}, err
	}
	var content strings.Builder
	for _, commit := range commits {
		switch {
		case in.Format == formatAgentTrace:
			content.Write(commit.Trace())
		case len(commits) == 1:
			content.Write(commit.Note())
		default:
			fmt.Fprintf(&content, "commit %s\n%s", commit.ID, commit.Note())
		}
	}
	return ExportOutput{Exported: len(commits), Text: content.String()}, nil
}

// agentsCommits returns the commits in base..rev, or rev alone if base is "", that added lines by agents. The oldest is first.
func agentsCommits(ctx context.Context, env *app.Env, base, rev string) ([]foreign.Commit, error) {
	tip, err := env.Project().Resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	span := []string{"--max-count=1", tip}
	if base != "" {
		if base, err = env.Project().Resolve(ctx, base); err != nil {
			return nil, err
		}
		span = []string{"--topo-order", "--reverse", base + ".." + tip}
	}
	lines, err := env.Project().Lines(ctx, append([]string{"rev-list", "--timestamp"}, span...)...)
	if err != nil {
		return nil, err
	}
	var commits []foreign.Commit
	for _, line := range lines {
		stamp, id, _ := strings.Cut(line, " ")
		seconds, _ := strconv.ParseInt(stamp, 10, 64) // git wrote it
		files, err := agentsLines(ctx, env, id)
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
func agentsLines(ctx context.Context, env *app.Env, commit string) (map[string][]foreign.Claim, error) {
	changed, err := env.Project().Fields(ctx, "diff-tree", "-z", "-r", "--root", "--no-commit-id", "--name-only", "--ignore-submodules",
		"--diff-filter=d", commit, "--", ":(top,exclude).annals/ledger")
	if err != nil {
		return nil, err
	}
	files := map[string][]foreign.Claim{}
	for _, path := range changed {
		file, err := env.Blame(ctx, path, commit)
		if err != nil && problem.From(err).Kind == problem.KindInvalid {
			continue // it has no lines to speak of, as a binary file has none
		} else if err != nil {
			return nil, err
		}
		for _, l := range file.Lines {
			if l.Commit == commit && l.IsAgent() {
				files[path] = append(files[path], foreign.Claim{Start: l.Line, End: l.Line, Agent: string(l.Agent), AgentSession: l.AgentSession})
			}
		}
	}
	return files, nil
}
