package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzJournal checks that whatever a journal holds, torn or not, spoils no line that is appended to it.
func FuzzJournal(f *testing.F) {
	f.Add("", "toolu_1", "mend the refund")
	f.Add("\nkey id -1 [{\"kind\":\"prompt\",\"text\":\"whole\"}]\nkey - 1 null\nkey id -1 [{\"ki", "an id\nwith gaps", "two\nlines")
	f.Add("\n\n   \n- - x ", "-", "")
	path := filepath.Join(f.TempDir(), "journal")
	f.Fuzz(func(t *testing.T, held, id, text string) {
		text = strings.ToValidUTF8(text, "")
		if err := os.WriteFile(path, []byte(held), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := journal(path).append(lineHead{"key", id, fromHook}, []Step{{Text: text}}); err != nil {
			t.Fatal(err)
		}
		lines, err := journal(path).lines()
		if err != nil || len(lines) == 0 {
			t.Fatalf("%d lines, error %v", len(lines), err)
		}
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		var steps []Step
		for i, l := range lines {
			if steps = l.read(file); l.number != i+1 || l.bytes < 0 || l.offset+l.bytes > journal(path).size() {
				t.Errorf("line %d is %+v", i+1, l)
			}
		}
		if last := lines[len(lines)-1]; last.key != "key" || last.after != fromHook || len(steps) != 1 || steps[0].Text != text {
			t.Errorf("the appended line is read as %+v, with %+v", last, steps)
		}
	})
}

// FuzzInOrder checks that no account of late steps, which another clone may have written, loses or repeats one.
func FuzzInOrder(f *testing.F) {
	f.Add([]byte{0, 0, 1, 2, 6, 0, 2, 255})
	f.Fuzz(func(t *testing.T, kinds []byte) {
		var s Session
		for i, kind := range kinds {
			step := Step{Number: i + 1, Imported: kind&1 != 0}
			if kind&2 != 0 {
				step.Follows = new(int(int8(kind)) >> 2)
			}
			s.Steps = append(s.Steps, step)
		}
		ordered, seen := s.InOrder(), map[int]bool{}
		for _, step := range ordered {
			seen[step.Number] = true
		}
		if len(ordered) != len(kinds) || len(seen) != len(kinds) {
			t.Errorf("%d steps became %d, of which %d differ", len(kinds), len(ordered), len(seen))
		}
	})
}
