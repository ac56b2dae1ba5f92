package text

import (
	"slices"
	"testing"
)

func TestWords(t *testing.T) {
	const s = "Read-only café_2, twice."
	for joiners, want := range map[string][]string{
		"":   {"Read", "only", "café", "2", "twice"},
		"_-": {"Read-only", "café_2", "twice"},
	} {
		if got := Words(s, joiners); !slices.Equal(got, want) {
			t.Errorf("with joiners %q: got %q, want %q", joiners, got, want)
		}
	}
	if got := LowerWords("Read-Only", "-"); !slices.Equal(got, []string{"read-only"}) {
		t.Errorf("got %q", got)
	}
}

func TestAmongTakesOnlyAWholeWord(t *testing.T) {
	for word, want := range map[string]bool{"go": true, "test": true, "vet": true, "": false, "tes": false, "go test": false} {
		if got := Among(word, "go test\n\tvet"); got != want {
			t.Errorf("%q: got %v", word, got)
		}
	}
}
