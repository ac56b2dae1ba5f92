package git

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"annals/internal/problem"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func discover(t *testing.T, dir string) Repo {
	t.Helper()
	repo, err := Discover(t.Context(), dir)
	check(t, err)
	return repo
}

func TestDiscoverAgreesWithGit(t *testing.T) {
	plain, parent := testenv.Repo(t), testenv.Dir(t)
	testenv.Write(t, plain, "src/deep/a.go", "")
	testenv.Commit(t, plain, "start")
	testenv.Git(t, plain, "worktree", "add", "--quiet", "nested")
	testenv.Git(t, parent, "clone", "--quiet", "--bare", plain, ".bare")
	testenv.Write(t, parent, ".git", "gitdir: .bare\n")
	testenv.Git(t, parent, "worktree", "add", "--quiet", "main")
	separate := testenv.Repo(t, "--separate-git-dir", filepath.Join(testenv.Dir(t), "meta"))
	for dir, checkouts := range map[string]int{plain + "/src/deep": 2, plain + "/nested/src": 2, parent + "/main": 1, separate: 1} {
		ask := func(what string) string {
			return filepath.Clean(testenv.Git(t, dir, "rev-parse", "--path-format=absolute", what))
		}
		repo := discover(t, dir)
		all, err := repo.Checkouts(t.Context())
		if want := (Repo{ask("--show-toplevel"), ask("--git-dir"), ask("--git-common-dir")}); repo != want || len(all) != checkouts {
			t.Errorf("found %v among %v, error %v; want %v", repo, all, err, want)
		}
	}
	t.Setenv("GIT_CEILING_DIRECTORIES", plain)
	for dir, want := range map[string]string{
		parent: "not_a_repository", parent + "/.bare": "not_a_repository", plain + "/src": "not_a_repository", plain + "/absent": "no_such_directory",
	} {
		if _, err := Discover(t.Context(), dir); err == nil || problem.From(err).Code != want {
			t.Errorf("%s: error %v, want %s", dir, err, want)
		}
	}
}

func TestBranchAndCommit(t *testing.T) {
	dir := testenv.Repo(t)
	repo := discover(t, dir)
	want := func(state, branch, commit string) {
		t.Helper()
		if b, c := repo.Branch(t.Context()), repo.Commit(t.Context()); b != branch || c != commit {
			t.Errorf("%s: on %q at %q", state, b, c)
		}
	}
	want("before the first commit", "main", "")
	testenv.Commit(t, dir, "start")
	head := testenv.Git(t, dir, "rev-parse", "HEAD")
	testenv.Git(t, dir, "switch", "--quiet", "-c", "fix/a")
	want("a loose ref", "fix/a", head)
	testenv.Git(t, dir, "pack-refs", "--all")
	want("a packed ref", "fix/a", head)
	testenv.Git(t, dir, "-c", "sequence.editor=echo break >", "rebase", "--interactive", "--root")
	want("in a rebase", "fix/a", testenv.Git(t, dir, "rev-parse", "HEAD"))
	testenv.Git(t, dir, "rebase", "--abort")
	testenv.Git(t, dir, "switch", "--quiet", "--detach")
	want("detached", "", head)
}

func TestVersionsReadsWhatHistoryHeld(t *testing.T) {
	dir := testenv.Repo(t)
	for _, text := range []string{"\nfirst\n", "", "12\n"} {
		testenv.Write(t, dir, "kept/a b", text)
		testenv.Write(t, dir, "other", text)
		testenv.Commit(t, dir, "change")
	}
	check(t, os.RemoveAll(filepath.Join(dir, "kept")))
	testenv.Commit(t, dir, "delete")
	repo := discover(t, dir)
	files, err := repo.Versions(t.Context(), "kept")
	check(t, err)
	var got []string
	check(t, repo.ReadBlobs(t.Context(), files, func(f File, data []byte) error {
		got = append(got, f.Path+"="+string(data))
		return nil
	}))
	if want := []string{"kept/a b=12\n", "kept/a b=", "kept/a b=\nfirst\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
