package git_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/store/git"
	"annals/internal/testenv"
)

func TestLocalObjectsPassOverWhatIsLargeOrWouldBeFetched(t *testing.T) {
	origin := testenv.Repo(t)
	testenv.Write(t, origin, "small", "old")
	testenv.Commit(t, origin, "One")
	testenv.Write(t, origin, "small", "new")
	testenv.Write(t, origin, "large", strings.Repeat("x", 200_000))
	testenv.Commit(t, origin, "Two")
	testenv.Git(t, origin, "config", "uploadpack.allowFilter", "true")
	clone := git.Repo{Root: filepath.Join(testenv.Dir(t), "clone")}
	testenv.Git(t, origin, "clone", "--quiet", "--no-local", "--filter=blob:none", origin, clone.Root)

	local := clone.LocalObjects(t.Context(), 100)
	defer local.Close()
	if _, err := local.Read("HEAD:large"); !errors.Is(err, git.ErrTooLarge) {
		t.Errorf("a large object: %v", err)
	}
	if got, err := local.Read("HEAD:small"); string(got) != "new" {
		t.Errorf("the object after it: %q, %v", got, err)
	}
	if got, err := local.Read("HEAD~:small"); !errors.Is(err, git.ErrMissing) {
		t.Errorf("an absent object: %q, %v", got, err)
	}
	if got, err := local.Read("HEAD:small"); string(got) != "new" {
		t.Errorf("the object after an absent one: %q, %v", got, err)
	}
	all := clone.Objects(t.Context())
	defer all.Close()
	if got, err := all.Read("HEAD~:small"); string(got) != "old" {
		t.Errorf("with leave to fetch: %q, %v", got, err)
	}
}
