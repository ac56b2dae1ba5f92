package worktree

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"annals/internal/store/git"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestContentFollowsTheWorkTreeAlone(t *testing.T) {
	dir := testenv.Repo(t)
	repo, _ := git.At(dir)
	content := func() Content {
		index := filepath.Join(repo.GitDir, "index")
		before, _ := os.ReadFile(index)
		c, err := ContentOf(t.Context(), repo)
		check(t, err)
		if after, _ := os.ReadFile(index); !slices.Equal(before, after) {
			t.Error("git's index was rewritten")
		}
		return c
	}
	seen := map[string]bool{content().All: true}
	changed := func(change string) {
		t.Helper()
		all := content().All
		if seen[all] {
			t.Errorf("%s went unseen", change)
		}
		seen[all] = true
		if testenv.Git(t, dir, "add", "--all"); content().All != all {
			t.Errorf("staging %s changed it", change)
		}
		if testenv.Commit(t, dir, "change"); content().All != all {
			t.Errorf("committing %s changed it", change)
		}
	}
	names := []string{"with space", "-dash", "漢字/é"}
	if runtime.GOOS != "windows" {
		names = append(names, "\"quote\\\ttab\nline\r")
		check(t, os.Symlink("nowhere", filepath.Join(dir, "link")))
		changed("a symlink")
	}
	for _, text := range []string{"new", "edited"} {
		for _, name := range names {
			testenv.Write(t, dir, name, text)
			changed(text + " " + name)
		}
	}
	check(t, os.Remove(filepath.Join(dir, "-dash")))
	changed("a deletion")
	testenv.Git(t, dir, "config", "core.autocrlf", "true")
	testenv.Write(t, dir, "windows.txt", "a\r\nb\r\n")
	changed("a file whose line ends git converts")
	testenv.Write(t, dir, ".gitignore", "*.log\n")
	changed("an ignore rule")

	before := content()
	check(t, os.Chtimes(filepath.Join(dir, "with space"), time.Time{}, time.Unix(1e9, 0)))
	testenv.Write(t, dir, "test.log", "ignored")
	testenv.Write(t, dir, ".annals/x", "left out")
	if content() != before {
		t.Error("a touched, ignored or excepted file changed it")
	}
	testenv.Write(t, dir, "untracked", "")
	if c := content(); c.All == before.All || c.Tracked != before.Tracked {
		t.Error("an untracked file must change All and not Tracked")
	}
}

func TestSnapshotReadsOnlyWhatItMust(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		dir := testenv.Repo(t, "--object-format", format)
		repo, _ := git.At(dir)
		testenv.Write(t, dir, "small", "text")
		testenv.Write(t, dir, "huge", strings.Repeat("x", MaxFileBytes+1))
		check(t, os.Chtimes(filepath.Join(dir, "small"), time.Time{}, time.Unix(1e9, 0)))
		var kept []string
		r := Reader{Format: repo.Format(), Keep: func(_ string, content []byte) error {
			kept = append(kept, string(content))
			return nil
		}}
		first, err := r.Take(t.Context(), repo, Snapshot{})
		check(t, err)
		_, err = r.Take(t.Context(), repo, first)
		check(t, err)
		if !slices.Equal(kept, []string{"text"}) || !first.Dirty["huge"].Unread {
			t.Errorf("%s: read %d files, and the huge one is %+v", format, len(kept), first.Dirty["huge"])
		}
		if got, want := first.Dirty["small"].Blob, testenv.Git(t, dir, "hash-object", "small"); got != want {
			t.Errorf("%s: blob %s, want git's own %s", format, got, want)
		}
	}
}

func TestAGlancePassesOverCrowdsAndInspectDoesNot(t *testing.T) {
	for folder, want := range map[string]Crowds{"data [raw]": {"data [raw]/"}, "src": {everywhere}} {
		dir := testenv.Repo(t)
		repo, _ := git.At(dir)
		testenv.Write(t, dir, "src/a", "one")
		testenv.Commit(t, dir, "start")
		for n := range maxUntracked + 1 {
			testenv.Write(t, dir, folder+"/"+strconv.Itoa(n), "")
		}
		testenv.Write(t, dir, "src/a", "two")

		var glance Snapshot
		for range 2 { // the second knows the crowds already
			var err error
			glance, err = (&Reader{Format: repo.Format()}).Glance(t.Context(), repo, glance)
			check(t, err)
			if _, listed := glance.Dirty["src/a"]; !listed || len(glance.Dirty) != 1 || !slices.Equal(glance.Crowds, want) {
				t.Fatalf("%s: a glance lists %d files, and passes over %q", folder, len(glance.Dirty), glance.Crowds)
			}
		}
		content, err := glance.Content(t.Context(), repo)
		check(t, err)
		before, err := Inspect(t.Context(), repo, Snapshot{})
		check(t, err)
		testenv.Write(t, dir, folder+"/7", "changed")
		after, err := Inspect(t.Context(), repo, before.Snapshot)
		check(t, err)
		if before.Content != content || before.Exact == after.Exact {
			t.Errorf("%s: the content is %v for hooks and %v for the gate, which sees a change: %v", folder, content, before.Content, before.Exact != after.Exact)
		}
	}
}
