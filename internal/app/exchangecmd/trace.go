package exchangecmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"annals/internal/app"
	"annals/internal/provenance/foreign"
	"annals/internal/workflow/why"
)

// The formats that export writes of who wrote which lines.
const (
	formatAgentTrace = "agent-trace"
	formatGitAI      = "git-ai"
)

// exportLines prints, or adds as notes, which lines of some commits agents wrote.
func exportLines(ctx context.Context, env *app.Env, in exportInput) (ExportOutput, error) {
	commits, err := why.AgentsCommits(ctx, env.Workspace, in.Base, cmp.Or(in.Rev, "HEAD"))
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
