package rename_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"annals/internal/memory/lesson/rename"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// renamed returns a repository in which old/a.go has become new/b.go.
func renamed(t *testing.T) *project.Project {
	t.Helper()
	dir := testenv.Repo(t)
	testenv.Write(t, dir, "old/a.go", strings.Repeat("package a\n", 9))
	testenv.Commit(t, dir, "add")
	testenv.Git(t, dir, "branch", "before")
	testenv.Git(t, dir, "mv", "old", "new")
	testenv.Commit(t, dir, "move the folder")
	testenv.Git(t, dir, "mv", "new/a.go", "new/b.go")
	testenv.Commit(t, dir, "rename the file")
	repo, _ := git.At(dir)
	return project.Open(repo)
}

func TestNow(t *testing.T) {
	p := renamed(t)
	log := rename.Cached(t.Context(), p, rename.Usual)
	for was, want := range map[string]string{"old/a.go": "new/b.go", "old": "new", "old/*.go": "new/*.go", "old/never.go": "", "new/b.go": ""} {
		if got := strings.Join(log.Now(was, time.Time{}), " "); got != want {
			t.Errorf("%s is now %q, want %q", was, got, want)
		}
	}
	testenv.Write(t, p.Root, "old/a.go", "package other\n")
	if got := log.Now("old/a.go", time.Time{}); len(got) != 1 {
		t.Errorf("what was recorded before the rename leads to %q", got)
	}
	if got := log.Now("old/a.go", time.Now().Add(time.Hour)); len(got) != 0 {
		t.Errorf("what was recorded about the new file leads to %q", got)
	}
}

func TestCacheFollowsHeadAndOtherwiseStartsNoGit(t *testing.T) {
	p := renamed(t)
	knows := func() bool {
		return slices.Contains(rename.Cached(t.Context(), p, rename.Hurried).Former("new/b.go"), "old/a.go")
	}
	for _, branch := range []string{"main", "before", "main"} {
		testenv.Git(t, p.Root, "switch", "--quiet", branch)
		if got := knows(); got != (branch == "main") {
			t.Errorf("on %s, the rename is known: %v", branch, got)
		}
	}
	testenv.Write(t, project.CheckoutState(p.Repo), "renames-1", "damaged")
	if !knows() {
		t.Error("a damaged cache was not rebuilt")
	}
	trace := testenv.Dir(t) + "/trace"
	t.Setenv("GIT_TRACE", trace)
	if !knows() {
		t.Error("the cache forgot")
	}
	if _, err := os.Stat(trace); err == nil {
		t.Error("git was started with nothing changed")
	}
}
