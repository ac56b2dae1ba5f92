package rejected

import (
	"slices"
	"strings"
	"testing"

	"annals/internal/provenance/mark"
	"annals/internal/text"
)

// FuzzDiff checks that a rejected change is read back from its diff as the lines that it wrote.
func FuzzDiff(f *testing.F) {
	f.Add("total = 0\n", "total = 0\nshare = round(total / n)\n")
	f.Add("select 1;\r\n", "@@ odd\n+ plus\nno end")
	f.Fuzz(func(t *testing.T, before, after string) {
		p := Path{Path: "f", Diff: text.Unified("f", before, after)}
		var fromLines mark.Marks
		for _, line := range p.Lines() {
			fromLines = append(fromLines, mark.Of(line))
			if !strings.Contains(after, line) {
				t.Errorf("%q was not written", line)
			}
		}
		if fromPatch := mark.ReadPatch(p.Diff).Added().Significant(); len(fromLines) != len(fromPatch) {
			t.Errorf("%q has %d lines one way and %d the other", p.Diff, len(fromLines), len(fromPatch))
		}
		if !text.IsBinary(before+after) && !slices.Equal(mark.ReadPatch(text.Unified("f", "", after)).Added().Significant(), mark.Lines(after).Significant()) {
			t.Errorf("the diff of a new file lacks lines of %q", after)
		}
		if NewEdit(after, after).Repeats(p) {
			t.Error("no change repeats it")
		}

		// A decision's field can hold any text at all.
		p.Diff = after
		NewEdit(before, after).Repeats(p)
		if share := p.ShareIn(mark.Lines(before).Counts()); !(share >= 0 && share <= 1) || strings.Contains(p.title(), "\n") {
			t.Errorf("its share is %v, and its title %q", share, p.title())
		}
	})
}
