package frontmatter

import (
	"strings"
	"testing"
)

var cases = []struct {
	text, want string
	next       int
}{
	{"---\ntitle: Fix #12: no crash\nglobs: *.ts\n---\nBody", "title=Fix #12: no crash;globs=*.ts;", 4},
	{"\n---\n# a comment\ntags:\n  - a: b\n  - c\nnote: wrapped\n  like: this\n...", "tags=;tags=a: b;tags=c;note=wrapped like: this;", 9},
	{"+++\ndate = 10:30\n+++", "date=10:30;", 3},
	{"---\nkind: never closed", "kind=never closed;", 0},
	{"# Title\n---\na: b\n---", "", 0},
	{"", "", 0},
}

func TestRead(t *testing.T) {
	for _, c := range cases {
		lines := strings.Split(c.text, "\n")
		entries, next := Read(lines)
		var got strings.Builder
		for _, e := range entries {
			got.WriteString(e.Key + "=" + e.Value(lines) + ";")
		}
		if got.String() != c.want || next != c.next {
			t.Errorf("%q: got %q and line %d, want %q and %d", c.text, got.String(), next, c.want, c.next)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		entries, _ := Read(lines)
		for _, e := range entries {
			if strings.Contains(e.Value(lines), "\n") {
				t.Errorf("%+v is not one line", e)
			}
		}
	})
}
