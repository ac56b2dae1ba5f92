package evidence

import (
	"strings"
	"testing"
)

func FuzzComments(f *testing.F) {
	f.Add("a.go", "// Wait is long, since the disk is slow.\nconst Wait = 30 // minutes\n/* open")
	f.Add("a.py", "def f():\r\n    \"\"\"Doc.\"\"\"\r\n    # why\r\n    return '#'")
	f.Add("a.rb", "=begin\n\xff\n=end\n#")
	f.Fuzz(func(t *testing.T, file, content string) {
		lines := strings.Count(content, "\n") + 1
		for _, c := range Comments(file, content) {
			if c.Lines.Start < 0 || c.Lines.End < c.Lines.Start || c.Lines.End > lines+1 {
				t.Errorf("a comment is at %v, in %d lines", c.Lines, lines)
			}
		}
	})
}

func FuzzChangelog(f *testing.F) {
	f.Add("CHANGES.rst", "1.0\n---\n", "1.1\n---\n\n-   Fix a crash\n    on exit. :issue:`3`\n\n1.0\n---\n")
	f.Add("changelog/unreleased/issue-1", "", "Bugfix: Keep the lock\n\nIt was lost.\n\nhttps://example.com/1\n")
	f.Add("CHANGELOG.md", "* a", "* a\r\n*\r\n- \xff")
	f.Fuzz(func(t *testing.T, file, before, after string) {
		addedEntries(Versions{Path: file, Before: []byte(before), After: []byte(after)})
		if entries := addedEntries(Versions{Path: file, Before: []byte(after), After: []byte(after)}); len(entries) > 0 {
			t.Errorf("a file that did not change gained %q", entries)
		}
	})
}
