package store_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"annals/internal/memory"
	"annals/internal/store"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func TestTheFilterIsSilentOnlyWhereTheIndexIs(t *testing.T) {
	dir := testenv.Repo(t)
	testenv.Write(t, dir, project.ConfigFile, "")
	p := must(project.Find(t.Context(), dir))
	with := func(do func(*store.Store) error) {
		t.Helper()
		s := must(store.Open(t.Context(), p, store.Options{Catalog: item.NewCatalog(memory.Parts()...)}))
		defer s.Close()
		if err := do(s); err != nil {
			t.Fatal(err)
		}
	}
	record := func(paths ...string) {
		with(func(s *store.Store) error {
			fields := map[string]string{"what": "a", "alternatives": "b", "why": "c"}
			_, err := memory.New(s).Add(t.Context(), memory.Report{Content: item.Content{Type: "decision", Title: "t", Fields: fields, Paths: paths}})
			return err
		})
		for _, folder := range must(filepath.Glob(filepath.Join(dir, project.LedgerDir, "*"))) {
			if err := os.Chtimes(folder, time.Time{}, time.Unix(1e9, 0)); err != nil {
				t.Fatal(err)
			}
		}
	}
	silent := func(file string) bool {
		silent, _ := index.Silent(p, index.StampOf(p), []string{file})
		return silent
	}

	record("a/one.go", "b", "*.sql")
	stamp := index.StampOf(p)
	with(func(s *store.Store) error { return s.Index.WriteFilter(t.Context(), stamp) })
	for file, want := range map[string]bool{"a/one.go": false, "b/deep/two.go": false, "db/x.sql": false, "a/two.go": true, "c.go": true} {
		if silent(file) != want {
			t.Errorf("silent about %s: %v", file, !want)
		}
	}
	if record("c.go"); silent("c.go") {
		t.Error("the filter outlived a write")
	}
}
