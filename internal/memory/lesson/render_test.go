package lesson

import (
	"slices"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	for value, want := range map[string]string{
		"plain words":          "plain words\n",
		"<img src=x> *a*":      "\\<img src=x\\> \\*a\\*\n",
		"---":                  "\\---\n",
		"1. first":             "1\\. first\n",
		"a\n```\n# b\x1b[2J":   "````text\na\n```\n# b\uFFFD[2J\n````\n",
		"2 cents, or 3. Maybe": "2 cents, or 3. Maybe\n",
	} {
		if got := block(value); got != want {
			t.Errorf("%q: got %q, want %q", value, got, want)
		}
	}
}

func TestDeclaredSymbols(t *testing.T) {
	l := Lesson{Fields: map[string]string{"symbol": "`Cart.total` and split(a, b)", "symbols": "round; -"}}
	if got, want := l.declared(), []string{"Cart.total", "round", "split(a  b)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
