package textindex

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"annals/internal/text"
)

func TestPartsAreFoundReplacedAndRemoved(t *testing.T) {
	file := filepath.Join(t.TempDir(), "index.db")
	if err := os.WriteFile(file, []byte(strings.Repeat("not a database ", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	ix, err := Open[int](t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	defer ix.Close()
	finds := func(query string, want ...int) {
		t.Helper()
		hits, err := ix.Search(t.Context(), slices.Collect(text.Terms(query)), 10)
		var got []int
		for _, hit := range hits {
			got = append(got, hit.Data)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q finds %v, %v; want %v", query, got, err, want)
		}
	}
	err = errors.Join(
		ix.Put(t.Context(), "a", "1", []Part[int]{{"Shipping", "refunds are rare", 1}, {"Refunds", "round down", 2}}),
		ix.Put(t.Context(), "b", "1", []Part[int]{{"配置", "parseHeader in v1.2", 3}, {"x", "y", 4}, {"z", "w", 5}}),
	)
	if err != nil {
		t.Fatal(err)
	}
	finds("refund", 2, 1)
	finds(`"parse" NEAR(header) * -q:`, 3)
	finds("配置", 3)
	finds("the")
	if holding, parts, _ := ix.Frequencies(t.Context(), []string{"refund", "absent"}); holding["refund"] != 2 || holding["absent"] != 0 || parts != 5 {
		t.Errorf("frequencies are %v of %d", holding, parts)
	}

	if err := errors.Join(ix.Put(t.Context(), "a", "2", []Part[int]{{"Taxes", "", 6}}), ix.Remove(t.Context(), "b")); err != nil {
		t.Fatal(err)
	}
	finds("refund header taxes", 6)
	if versions, _ := ix.Versions(t.Context()); !maps.Equal(versions, map[string]string{"a": "2"}) {
		t.Errorf("versions are %v", versions)
	}
}
