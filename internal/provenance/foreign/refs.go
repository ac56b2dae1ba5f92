package foreign

import (
	"context"
	"path"
	"strings"

	"annals/internal/store/git"
)

const (
	notesRef         = "refs/notes/ai"
	checkpointBranch = "entire/checkpoints/v1"
	checkpointRefs   = "refs/entire/checkpoints/"
)

// refs is where the other tools have written. It holds commits' ids, this clone's own before those fetched.
type refs struct {
	notes       []string
	branches    []string          // each holds many checkpoints
	checkpoints map[string]string // each holds the one that it is keyed by
}

func (r refs) none() bool { return len(r.notes)+len(r.branches)+len(r.checkpoints) == 0 }

func findRefs(ctx context.Context, repo git.Repo) (refs, error) {
	lines, err := repo.Lines(ctx, "for-each-ref", "--format=%(objectname) %(refname)",
		notesRef, "refs/notes/ai-remote/", "refs/notes/**/ai", "refs/remotes/**/notes/ai",
		"refs/heads/"+checkpointBranch, "refs/remotes/**/"+checkpointBranch, checkpointRefs)
	found := refs{checkpoints: map[string]string{}}
	for _, line := range lines {
		switch id, name, _ := strings.Cut(line, " "); {
		case name == notesRef:
			found.notes = append([]string{id}, found.notes...)
		case strings.HasPrefix(name, checkpointRefs):
			found.checkpoints[path.Base(name)] = id
		case strings.HasSuffix(name, checkpointBranch):
			found.branches = append(found.branches, id) // git lists heads before remotes
		default:
			found.notes = append(found.notes, id)
		}
	}
	return found, err
}
