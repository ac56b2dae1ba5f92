package foreign

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"annals/internal/store/git"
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
	cmd := offline(repo.Command(ctx, slices.Concat(diffTree(), slices.Sorted(maps.Keys(paths)))...))
	cmd.Stdin = strings.NewReader(ids.String())
	out, err := git.Run(cmd)
	return parseChanges(string(out)), err
}

// diffTree returns git's arguments for a patch of each commit on its input. Paths may follow.
func diffTree() []string {
	return []string{"diff-tree", "--stdin", "--root", "-r", "-M", "-U0", "--inter-hunk-context=0", "--no-prefix", "--no-ext-diff", "--no-textconv", "--"}
}

func parseChanges(patch string) map[Version]*change {
	changes := map[Version]*change{}
	var commit string
	current, inHunks := &change{}, false
	for line := range strings.SplitSeq(patch, "\n") {
		switch {
		case git.IsID(line):
			commit = line
		case strings.HasPrefix(line, "diff "):
			current, inHunks = &change{}, false
		case strings.HasPrefix(line, "@@ "):
			_, after, _ := strings.Cut(line, " +")
			after, _, _ = strings.Cut(after, " ")
			first, count, _ := strings.Cut(after, ",")
			start, _ := strconv.Atoi(first)
			n, err := strconv.Atoi(count)
			if err != nil {
				n = 1
			}
			for i := range n {
				current.added = append(current.added, start+i)
			}
			inHunks = true
		case inHunks: // a line of the file, whatever it looks like
		case strings.HasPrefix(line, "--- "):
			current.from = patchPath(line[4:])
		case strings.HasPrefix(line, "+++ ") && patchPath(line[4:]) != "":
			changes[Version{commit, patchPath(line[4:])}] = current
		}
	}
	return changes
}

// patchPath returns the path in a patch's header, or "" for no file.
func patchPath(s string) string {
	s = strings.TrimSuffix(s, "\t")
	if plain, err := strconv.Unquote(s); err == nil && s[0] == '"' {
		return plain
	}
	if s == "/dev/null" {
		return ""
	}
	return s
}
