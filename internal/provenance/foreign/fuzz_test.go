package foreign

import (
	"strings"
	"testing"

	"annals/internal/agent"
)

// FuzzNote checks that a note claims only lines that it lists, and each for someone.
func FuzzNote(f *testing.F) {
	const metadata = "\n---\n" + `{"schema_version":"authorship/3.0.0","prompts":{"p":{"agent_id":{"tool":"claude"}}},"humans":{"h":{}}}`
	f.Add("a.go\n  p 1-3,7\n  h 2\n\"b c.go\"\r\n  p::edit 4-99999999999"+metadata, uint8(9))
	f.Add("a.go\n  nobody 1"+metadata, uint8(1))
	f.Fuzz(func(t *testing.T, content string, lines uint8) {
		n, err := parseNote(content)
		if err != nil {
			return
		}
		for path, listed := range n.files {
			w, err := n.writers(path, int(lines), nil, func(c Claim) *Claim { return &c })
			if err == nil && len(w) != int(lines) {
				t.Fatalf("%d lines have %d writers", lines, len(w))
			}
			for i, writer := range w {
				isListed := false
				for _, a := range listed {
					key, _, _ := strings.Cut(a.key, "::")
					if _, known := n.writer(key, nil); known && a.start <= i+1 && i+1 <= a.end {
						isListed = true
					}
				}
				if isListed != (writer != nil) || isListed && writer.Agent+writer.Human == "" {
					t.Errorf("line %d of %q is by %+v", i+1, path, writer)
				}
			}
		}
	})
}

// FuzzReplay checks that a transcript's edits, fitting or not, claim only lines that the commit added.
func FuzzReplay(f *testing.F) {
	f.Add("a\n}\n", "}\n", "}\nb\n}\n", "a\n}\nb\n}\n", uint16(0b1100))
	f.Add("a\r\n", "gone", "return the whole amount\n", "a\r\nreturn the whole amount\r\n", uint16(0b10))
	f.Fuzz(func(t *testing.T, before, old, now, committed string, isAdded uint16) {
		var added []int
		for i := range 16 {
			if isAdded>>i&1 != 0 {
				added = append(added, i+1)
			}
		}
		e := edit{Edit: agent.Edit{Replacements: []agent.Replacement{{Old: old, New: now}}}, writer: &Claim{}}
		w := replay(before, []edit{e, e}, committed, added)
		if len(w) != len(splitLines(committed)) {
			t.Fatalf("%d lines have %d writers", len(splitLines(committed)), len(w))
		}
		for i, writer := range w {
			if writer != nil && isAdded>>i&1 == 0 {
				t.Errorf("line %d is claimed, and was not added", i+1)
			}
		}
	})
}
