package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestQuoteIsVerbatim(t *testing.T) {
	for _, c := range []struct {
		path, source, words string
		want                Quote
	}{
		{"a.md", "First. **It** must\n  use [TLS](x.md). Last.", "It must use TLS.", Quote{1, 2, "**It** must\n  use [TLS](x.md)."}},
		{"a.md", "Yes. Yes\nand _no_", "Yes and no", Quote{1, 2, "Yes\nand _no_"}},
		{"a.go", "x()\n// One. Two\n// three. Four.", "Two three.", Quote{2, 3, "Two\n// three."}},
		{"a.html", "<p>No.\n<b>Fish</b> &amp; chips</p>", "Fish &", Quote{2, 2, "<b>Fish</b> &amp;"}},
		{"package.json", "{\"dependencies\": {\n  \"pg\": \"^8\"\n}}", "pg", Quote{2, 2, `"pg": "^8"`}},
	} {
		d := mustRead(t, c.path, c.source)
		from := strings.Index(d.Blocks[0].Text, c.words)
		if got := d.Quote(d.Blocks[0], from, from+len(c.words)); got != c.want {
			t.Errorf("%q: got %+v, want %+v", c.source, got, c.want)
		}
	}
}

func TestFind(t *testing.T) {
	d := mustRead(t, "a.go", "// The queue holds\n// 100 jobs.\n\n\n// The queue holds 100 jobs.\n// It’s **full** at x >= 2.5")
	for _, c := range []struct {
		snippet string
		near    int
		want    Quote
	}{
		{"The queue holds 100 jobs.", 0, Quote{1, 2, "The queue holds\n// 100 jobs."}},
		{"The  queue\n\t// holds 100 jobs.", 4, Quote{5, 5, "The queue holds 100 jobs."}},
		{"// 100 jobs.", 2, Quote{2, 2, "// 100 jobs."}},
		{"It's full at", 99, Quote{6, 6, "It’s **full** at"}},
		{"The queue holds 10", 1, Quote{}},
		{"at x = 2.5", 6, Quote{}},
		{"at x >= 2", 6, Quote{}},
		{" ", 1, Quote{}},
	} {
		if got, ok := d.Find(c.snippet, c.near); got != c.want || ok != (c.want != Quote{}) {
			t.Errorf("%q: got %+v, want %+v", c.snippet, got, c.want)
		}
	}
}

func TestChunksOutlastEditsElsewhere(t *testing.T) {
	before := mustRead(t, "a.md", "# A\n\nOne.\n\n## B\n\nTwo.").ChunkAt(7)
	d := mustRead(t, "a.md", "# A\n\nOne.\n\nMore.\n\n## B\n\nTwo.\n\n")
	if after := d.ChunkAt(9); after.ID != before.ID || d.TextOf(after) != "## B\n\nTwo." || fmt.Sprint(after.Under) != "[A B]" {
		t.Errorf("got %+v, was %+v", after, before)
	}
}

func TestLongSectionsOverlap(t *testing.T) {
	for _, gap := range []string{"\n", "\n\n"} {
		d := mustRead(t, "a.md", strings.Repeat("The pump shall stop when the door is opened."+gap, 500))
		for i, c := range d.Chunks {
			if len(d.TextOf(c)) > chunkBytes || i > 0 && c.Start > d.Chunks[i-1].End {
				t.Errorf("chunk %d is %+v", i, c)
			}
		}
		if n := len(d.Chunks); n < 4 || n > 5 || d.Chunks[n-1].End != len(d.Lines) {
			t.Errorf("got %+v", d.Chunks)
		}
	}
}

func TestCodeWithoutProseIsNoChunk(t *testing.T) {
	d := mustRead(t, "a.go", "package a\n\nfunc quiet() {\n\t// x := f(1)\n}\n\n// told is explained.\nfunc told() {\n}")
	if len(d.Chunks) != 1 || d.Chunks[0].Start != 7 || d.Chunks[0].End != 9 || d.ChunkAt(3).ID != "" {
		t.Errorf("got %+v", d.Chunks)
	}
}
