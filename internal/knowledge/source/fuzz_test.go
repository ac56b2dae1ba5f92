package source

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

// invariants returns the first promise that a document breaks, or "".
func invariants(d *Document) string {
	var previous Block
	for i, b := range d.Blocks {
		if b.Start < max(1, previous.Start) || b.End < max(b.Start, previous.End) || b.End > len(d.Lines) {
			return fmt.Sprintf("block %+v is out of place", b)
		}
		if previous = b; b.Text == "" || strings.Contains(b.Text, "\n") || !utf8.ValidString(b.Text) {
			return fmt.Sprintf("block %+v is not one line of text", b)
		}
		if b.Kind != Verbatim && d.ChunkAt(b.Start).ID == "" && !isBlank(d.Lines[b.Start-1]) {
			return fmt.Sprintf("block %+v is in no chunk", b)
		}
		for _, from := range []int{0, strings.LastIndex(b.Text, " ") + 1} {
			q := d.Quote(b, from, len(b.Text))
			if q.Start < b.Start || q.End > b.End || !strings.Contains(strings.Join(d.Lines[q.Start-1:q.End], "\n"), q.Snippet) {
				return fmt.Sprintf("quote %+v is not at the lines of %+v", q, b)
			}
			if i > 20 {
				continue
			}
			if found, ok := d.Find(q.Snippet, q.Start); ok && !strings.Contains(d.TextOf(Chunk{Start: found.Start, End: found.End}), found.Snippet) {
				return fmt.Sprintf("found %+v, which is not at its lines", found)
			}
		}
	}
	for _, c := range d.Chunks {
		if c.Hash != hash(d.TextOf(c)) {
			return fmt.Sprintf("chunk %+v has another's hash", c)
		}
	}
	return ""
}

// FuzzRead goes round Read's recovery, so that a panic shows.
func FuzzRead(f *testing.F) {
	names := strings.Fields("a.md a.mdx a.txt a.rst a.adoc a.html a.pdf a.docx a.go a.py a.ts a.lua a.rb - go.mod package.json pyproject.toml Cargo.toml pom.xml requirements.txt compose.yaml Gemfile")
	for i, name := range names {
		if data, err := os.ReadFile("testdata/design" + filepath.Ext(name)); err == nil {
			f.Add(uint8(i), data)
		}
		for _, c := range blockCases {
			if c.path == name {
				f.Add(uint8(i), []byte(c.source))
			}
		}
	}
	f.Fuzz(func(t *testing.T, n uint8, data []byte) {
		d, err := read(names[int(n)%len(names)], data, nil)
		if _, skipped := errors.AsType[*Skip](err); skipped {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		if broken := invariants(d); broken != "" {
			t.Fatal(broken)
		}
	})
}

func FuzzFind(f *testing.F) {
	f.Add("// The *queue*\n// is “full”.", "queue is \"full\"", 1)
	f.Fuzz(func(t *testing.T, text, snippet string, near int) {
		d, err := read("a.txt", []byte(text), nil)
		if err != nil {
			t.Skip()
		}
		if q, ok := d.Find(snippet, near); ok && (q.Snippet == "" || !strings.Contains(d.TextOf(Chunk{Start: q.Start, End: q.End}), q.Snippet)) {
			t.Fatalf("%+v is not at its lines", q)
		}
	})
}
