package foreign

import (
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/store/git"
	"annals/internal/text/unidiff"
)

// change is what a commit did to a file.
type change struct {
	from  string // its path in the parent, or ""
	added []int  // lines, from 1 and in order
}

// readChanges returns what commits added to their files, as git blame sees it. A merge adds nothing.
func readChanges(ctx context.Context, repo git.Repo, commits []*commitFiles) (map[Version]*change, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	var ids strings.Builder
	paths := map[string]bool{}
	for _, c := range commits {
		ids.WriteString(c.id + "\n")
		for _, path := range c.paths {
			paths[":(top,literal)"+path] = true
		}
	}
	cmd := git.Offline(repo.Command(ctx, slices.Concat(diffTree(), slices.Sorted(maps.Keys(paths)))...))
	cmd.Stdin = strings.NewReader(ids.String())
	out, err := git.Run(cmd)
	return parseChanges(string(out)), err
}

// diffTree returns git's arguments for a patch of each commit on its input. Paths may follow.
func diffTree() []string {
	return []string{"diff-tree", "--stdin", "--root", "-r", "-M", "-U0", "--inter-hunk-context=0", "--no-prefix", "--no-ext-diff", "--no-textconv", "--"}
}

// parseChanges reads what diffTree prints: each commit's id on a line, and then its patch.
func parseChanges(out string) map[Version]*change {
	patches := map[string]*strings.Builder{}
	patch := &strings.Builder{}
	for line := range strings.Lines(out) {
		if id := strings.TrimSuffix(line, "\n"); git.IsID(id) {
			patch = &strings.Builder{}
			patches[id] = patch
		} else {
			patch.WriteString(line)
		}
	}
	changes := map[Version]*change{}
	for commit, patch := range patches {
		for _, file := range unidiff.Parse(patch.String()) {
			if file.To != "" {
				changes[Version{commit, file.To}] = &change{from: file.From, added: addedLines(file)}
			}
		}
	}
	return changes
}

// addedLines returns the numbers of the lines that a diff without context adds.
func addedLines(file unidiff.File) (numbers []int) {
	for _, hunk := range file.Hunks {
		for i := range hunk.Without(unidiff.Removed) {
			numbers = append(numbers, hunk.NewStart+i)
		}
	}
	return numbers
}
