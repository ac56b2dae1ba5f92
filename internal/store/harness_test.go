package store_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/memory"
	"annals/internal/memory/record"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == victimArg {
		runVictim(os.Args[2], os.Args[3], os.Args[4])
		return
	}
	testenv.Main(m)
}

var catalog = item.NewCatalog(memory.Parts()...)

// secret is text that no redaction rule knows, so only a purge removes it.
const secret = "xylophonequagga"

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// must is for steps that are not under test.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func projectAt(ctx context.Context, dir string) *project.Project {
	return project.Open(must(git.Discover(ctx, dir)))
}

// command opens dir's store for do alone, as one run of the program does.
func command(ctx context.Context, dir string, do func(*store.Store) error) error {
	s, err := store.Open(ctx, projectAt(ctx, dir), store.Options{Catalog: catalog, Actor: event.Actor{Kind: event.Agent}})
	if err != nil {
		return err
	}
	defer s.Close()
	return do(s)
}

func run(t *testing.T, dir string, do func(*store.Store) error) {
	t.Helper()
	check(t, command(t.Context(), dir, do))
}

func second[T any](_ T, err error) error { return err }

func idOf(name string) event.ItemID { return event.ItemID(event.Digest(name)) }

// decision drafts the record that idOf(name) names.
func decision(name, why string, paths ...string) store.Draft {
	return store.Draft{Item: idOf(name), Op: record.OpAdded, Body: record.Added{Content: item.Content{
		Type: record.Decision, Title: name, Paths: paths, Fields: map[string]string{"what": name, "alternatives": "none", "why": why},
	}}}
}

func save(t *testing.T, dir string, drafts ...store.Draft) (saved store.Saved) {
	t.Helper()
	run(t, dir, func(s *store.Store) (err error) { saved, err = s.Commit(t.Context(), drafts...); return err })
	return saved
}

func note(t *testing.T, dir string, drafts ...store.Draft) {
	t.Helper()
	run(t, dir, func(s *store.Store) error { return s.Note(t.Context(), drafts...) })
}

func pack(t *testing.T, dir string) (p store.Packed) {
	t.Helper()
	run(t, dir, func(s *store.Store) (err error) { p, err = s.Pack(t.Context()); return err })
	return p
}

// purge purges the item named "leak".
func purge(t *testing.T, dir string) {
	t.Helper()
	run(t, dir, func(s *store.Store) error { return second(s.Purge(t.Context(), idOf("leak"), "leaked")) })
}

func history(t *testing.T, dir, name string) (h item.History) {
	t.Helper()
	run(t, dir, func(s *store.Store) (err error) { h, err = s.Index.History(t.Context(), idOf(name)); return err })
	return h
}

// harms returns the codes of what Verify finds wrong.
func harms(t *testing.T, dir string) (codes []string) {
	t.Helper()
	run(t, dir, func(s *store.Store) error {
		audit, err := s.Verify(t.Context(), func(item.Item) []store.Finding { return nil })
		for _, f := range audit.Findings {
			if f.Severity == store.Harm {
				codes = append(codes, f.Code)
			}
		}
		return err
	})
	return codes
}

func wantSound(t *testing.T, dir string) {
	t.Helper()
	if codes := harms(t, dir); codes != nil {
		t.Fatalf("verify finds %v", codes)
	}
}

// wantSoundElsewhere verifies dir's ledger as a clone that has none of its private state would.
func wantSoundElsewhere(t *testing.T, dir string) {
	t.Helper()
	other := testenv.Repo(t, "--template=")
	check(t, os.CopyFS(filepath.Join(other, project.LedgerDir), os.DirFS(filepath.Join(dir, project.LedgerDir))))
	wantSound(t, other)
}

func wantPlace(t *testing.T, dir string, place item.Place, names ...string) {
	t.Helper()
	for _, name := range names {
		if h := history(t, dir, name); !h.Found || h.Item.Place != place {
			t.Fatalf("%s: found %v as %q, want it %s", name, h.Found, h.Item.Place, place)
		}
	}
}

func worktree(t *testing.T, dir, branch string) string {
	t.Helper()
	other := filepath.Join(testenv.Dir(t), branch)
	testenv.Git(t, dir, "worktree", "add", "--quiet", "-b", branch, other)
	return other
}

func pathOf(dir string, name ledger.Name) string { return filepath.Join(dir, name.Path()) }

// holding returns the files below dirs that hold text, compressed or not. Git's objects are passed over.
func holding(t *testing.T, text string, dirs ...string) (paths []string) {
	t.Helper()
	for _, dir := range dirs {
		check(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() || strings.Contains(filepath.ToSlash(path), "/.git/objects/") {
				return err
			}
			data, err := os.ReadFile(path)
			if zr, notGzip := gzip.NewReader(bytes.NewReader(data)); notGzip == nil {
				data, _ = io.ReadAll(zr) // a cut pack gives what it can
			}
			if bytes.Contains(data, []byte(text)) {
				paths = append(paths, path)
			}
			return err
		}))
	}
	return paths
}

func wantNowhere(t *testing.T, text string, dirs ...string) {
	t.Helper()
	if paths := holding(t, text, dirs...); paths != nil {
		t.Fatalf("%q is still in %v", text, paths)
	}
}
