package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"annals/internal/problem"
	"annals/internal/store/fault"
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

func openAt(t *testing.T, dir string) *Project {
	t.Helper()
	repo, err := git.Discover(t.Context(), dir)
	check(t, err)
	return Open(repo)
}

func code(err error) string {
	if err == nil {
		return ""
	}
	return problem.From(err).Code
}

func TestPublishStaysInTheWorkTree(t *testing.T) {
	p, outside := openAt(t, testenv.Repo(t)), testenv.Dir(t)
	testenv.Write(t, p.Root, "docs/a", "")
	for link, target := range map[string]string{
		"out": outside, "docs/chain": "../out", "dangling": filepath.Join(outside, "new"), "meta": ".git", "loop": "loop", "in": "docs",
	} {
		if err := os.Symlink(target, filepath.Join(p.Root, link)); err != nil {
			t.Skip(err)
		}
	}
	for _, rel := range []string{
		"../x", "docs/../../x", "out/x", "docs/chain/new/x", "dangling", "dangling/x", "loop", ".git/x", ".GIT/x", "meta/x", "vendor/lib/.git/config",
	} {
		if err := p.Publish(rel, nil); code(err) != "outside_repository" {
			t.Errorf("%s: error %v", rel, err)
		}
	}
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Errorf("wrote %v outside", entries)
	}
	for rel, want := range map[string]string{"in/new/x": "docs/new/x", "docs/../..x": "..x", ".github/x": ".github/x"} {
		if got, err := p.Contain(rel); got != filepath.Join(p.Root, want) {
			t.Errorf("%s is at %q, error %v", rel, got, err)
		}
	}
}

func TestRelative(t *testing.T) {
	p := openAt(t, testenv.Repo(t))
	for given, want := range map[string]string{"a.go": "src/a.go", `..\docs\*.md`: "docs/*.md", "..": ".", p.Root + "/x": "x", "../..": ""} {
		if got, err := p.Relative(filepath.Join(p.Root, "src"), given); got != want || (err != nil) != (want == "") {
			t.Errorf("%s is %q, error %v", given, got, err)
		}
	}
}

func TestAFailedPublishChangesNothing(t *testing.T) {
	defer func() { fault.Inject = nil }()
	for _, previous := range []string{"", "previous"} {
		for n, struck := 1, true; struck; n++ {
			p := &Project{Repo: git.Repo{Root: testenv.Dir(t)}}
			if previous != "" {
				testenv.Write(t, p.Root, "page", previous)
			}
			left := n
			fault.Inject = func(string) error {
				if left--; left == 0 {
					return errors.New("disk fault")
				}
				return nil
			}
			err := p.Publish("page", []byte("new"))
			want := "new"
			if struck = left <= 0; struck {
				want = previous
			}
			data, _ := os.ReadFile(filepath.Join(p.Root, "page"))
			if entries, _ := os.ReadDir(p.Root); struck != (err != nil) || string(data) != want || len(entries) != min(len(want), 1) {
				t.Errorf("fault at step %d: error %v, content %q, files %v", n, err, data, entries)
			}
		}
	}
}

func TestLockIsReentrantAndSharedByWorktrees(t *testing.T) {
	dir, linked := testenv.Repo(t), filepath.Join(testenv.Dir(t), "linked")
	testenv.Commit(t, dir, "start")
	testenv.Git(t, dir, "worktree", "add", "--quiet", linked)
	p, other := openAt(t, dir), openAt(t, linked)
	nothing, errInner := func() error { return nil }, errors.New("inner")
	err := p.WithLock(t.Context(), func() error {
		check(t, p.WithLock(t.Context(), nothing))
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		if err := other.WithLock(ctx, nothing); code(err) != "locked" {
			t.Errorf("while it is held: error %v", err)
		}
		return errInner
	})
	if !errors.Is(err, errInner) {
		t.Errorf("error %v", err)
	}
	check(t, other.WithLock(t.Context(), nothing))
}

func TestConfigErrorsNameTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"schema = 'x'\nrepository_id = ": "line 2", "schema = 1": "line 1", "<<<<<<< HEAD": "line 1",
		"schema = 'annals-project/v2'": "this version reads", "": "it has no schema",
	} {
		var id Identity
		_, err := DecodeConfig(text, &id)
		if err == nil {
			err = id.Check()
		}
		if code(err) != "bad_config" || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", text, err, want)
		}
	}
	var id Identity
	unknown, err := DecodeConfig("colour = 1\nschema = '"+Schema+"'", &id)
	if err != nil || id.Check() != nil || !slices.Equal(unknown, []string{"colour"}) {
		t.Errorf("%+v, unknown keys %v, error %v", id, unknown, err)
	}
}

func TestSetupKeepsIgnoreRulesOffTheLedger(t *testing.T) {
	dir := testenv.Repo(t)
	if _, err := Find(t.Context(), dir); code(err) != "not_initialized" {
		t.Errorf("before setup: error %v", err)
	}
	p := openAt(t, dir)
	testenv.Write(t, dir, ".gitignore", "*.jsonl\n")
	check(t, p.Setup([]byte("config")))
	if p.Missing() != nil || p.Ignored(t.Context(), LedgerDir+"/2026-03/x.jsonl") || !p.Ignored(t.Context(), LedgerDir+"/2026-03/.annals-1.tmp") {
		t.Error("a file is missing, a segment is ignored or a temporary file is not")
	}
	check(t, os.RemoveAll(filepath.Join(dir, Dir)))
	if config, err := p.ReadConfig(); string(config) != "config" {
		t.Errorf("on a branch without one the config is %q, error %v", config, err)
	}
}

func TestCheckoutIDOutlastsARenameButNotAClone(t *testing.T) {
	idOf := func(dir string) string {
		id, err := openAt(t, dir).EnsureCheckoutID(t.Context())
		check(t, err)
		return id
	}
	dir, clone, renamed := testenv.Repo(t), testenv.Dir(t), filepath.Join(testenv.Dir(t), "renamed")
	id := idOf(dir)
	testenv.Write(t, dir, sandboxDir+"/"+checkoutFile, id)
	testenv.Commit(t, dir, "a sandbox's folder, by mistake")
	testenv.Git(t, clone, "clone", "--quiet", dir, ".")
	check(t, os.Rename(dir, renamed))
	if id == "" || idOf(renamed) != id || idOf(clone) == id {
		t.Errorf("id %q, renamed %q, cloned %q", id, idOf(renamed), idOf(clone))
	}
}
