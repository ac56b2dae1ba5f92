package worktree

import (
	"context"
	"slices"
	"strings"

	"annals/internal/store/git"
	"annals/internal/store/project"
)

const (
	// maxUntracked is how many untracked files a hook can afford to follow.
	maxUntracked = 3000
	// crowdSize is how many files make a crowd of a folder that git does not track, once there are too many in all.
	crowdSize = 500
	// everywhere stands for the whole work tree, where untracked files lie too thickly among tracked ones.
	everywhere = ""
)

// Crowds are folders with too many untracked files to follow, such as packages or data that nobody has ignored. Each ends in a slash.
type Crowds []string

// Hold reports whether an untracked file lies in one of them.
func (c Crowds) Hold(path string) bool {
	return slices.ContainsFunc(c, func(folder string) bool { return strings.HasPrefix(path, folder) })
}

// Glance is Take without the untracked files of crowded folders, so that its cost has a bound.
func (r *Reader) Glance(ctx context.Context, repo git.Repo, earlier Snapshot) (Snapshot, error) {
	s := Snapshot{Head: repo.Commit(ctx)}
	// Until the index changes, git tracks no file in a crowd, and need not list it again.
	if len(earlier.Crowds) > 0 && earlier.Head == s.Head && earlier.Index == indexStamp(repo) {
		s.Crowds = slices.Clone(earlier.Crowds)
	}
	differences, err := statusOutside(ctx, repo, s.Crowds)
	if err != nil {
		return s, err
	}
	var untracked []string
	for _, d := range differences {
		if d.Untracked {
			untracked = append(untracked, d.Path)
		}
	}
	more, err := findCrowds(ctx, repo, untracked)
	if err != nil {
		return s, err
	}
	s.Crowds = append(s.Crowds, more...)
	if len(s.Crowds) > 0 {
		s.Index = indexStamp(repo)
	}
	differences = slices.DeleteFunc(differences, func(d git.Difference) bool { return d.Untracked && s.Crowds.Hold(d.Path) })
	s.Dirty, err = r.lookAtAll(repo, differences, earlier)
	return s, err
}

func statusOutside(ctx context.Context, repo git.Repo, crowds Crowds) ([]git.Difference, error) {
	if slices.Contains(crowds, everywhere) {
		return repo.TrackedStatus(ctx, project.Dir)
	}
	return repo.Status(ctx, append([]string{project.Dir}, crowds...)...)
}

// findCrowds returns the folders to pass over, so that few enough of the untracked files are left.
func findCrowds(ctx context.Context, repo git.Repo, untracked []string) (Crowds, error) {
	if len(untracked) <= maxUntracked {
		return nil, nil
	}
	// Git names a folder in place of its files if it tracks none of them.
	entries, err := repo.Fields(ctx, "ls-files", "-z", "--others", "--directory", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	slices.Sort(untracked)
	var crowds Crowds
	left := len(untracked)
	for _, entry := range entries {
		folder, isFolder := strings.CutSuffix(entry, "/")
		if !isFolder {
			continue
		}
		first, _ := slices.BinarySearch(untracked, folder+"/")
		end, _ := slices.BinarySearch(untracked, folder+string('/'+1))
		if end-first >= crowdSize {
			crowds = append(crowds, entry)
			left -= end - first
		}
	}
	if left > maxUntracked {
		return Crowds{everywhere}, nil
	}
	return crowds, nil
}

// hideCrowds marks the files that Glance would pass over.
func (s Snapshot) hideCrowds(ctx context.Context, repo git.Repo) error {
	var untracked []string
	for path, d := range s.Dirty {
		if d.Untracked {
			untracked = append(untracked, path)
		}
	}
	crowds, err := findCrowds(ctx, repo, untracked)
	for _, path := range untracked {
		if d := s.Dirty[path]; crowds.Hold(path) {
			d.Hidden = true
			s.Dirty[path] = d
		}
	}
	return err
}
