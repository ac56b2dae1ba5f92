package evidence

import (
	"testing"
	"time"

	"annals/internal/store/git"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestKeptMergesFollowTheTip(t *testing.T) {
	root := testenv.Repo(t)
	repo, err := git.Discover(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	testenv.Git(t, root, "commit", "--allow-empty", "--message", "Begin")
	testenv.Git(t, root, "switch", "--create", "side")
	testenv.Git(t, root, "commit", "--allow-empty", "--message", "Work")
	work := git.Commit{ID: repo.Commit(t.Context()), Time: time.Unix(0, 0)}
	testenv.Git(t, root, "switch", "-")
	testenv.Git(t, root, "merge", "--no-ff", "--message", "Merge", "side")
	merge := repo.Commit(t.Context())

	var merges Merges
	if got := merges.Of(t.Context(), repo, work.ID, work); got != "" {
		t.Errorf("on its own branch it was brought by %s", got)
	}
	if got := merges.Of(t.Context(), repo, merge, work); got != merge {
		t.Errorf("after the merge it was brought by %q", got)
	}
}
