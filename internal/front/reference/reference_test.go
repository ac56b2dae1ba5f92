package reference_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"annals/internal/front/reference"
	"annals/internal/testenv"
)

//go:generate go test . -update

var update = flag.Bool("update", false, "rewrite docs/reference.md")

func TestPageIsCurrent(t *testing.T) {
	path := filepath.Join(testenv.Module(), "docs", "reference.md")
	if *update {
		if err := os.WriteFile(path, []byte(reference.Page()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != reference.Page() {
		t.Errorf("docs/reference.md is out of date (%v): run `go generate ./internal/front/reference`", err)
	}
}
