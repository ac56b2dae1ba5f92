package unidiff

import (
	"reflect"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for name, tc := range map[string]struct {
		diff string
		want []File
	}{
		"two files, the second cut short": {
			"--- a/f\n+++ b/f\n@@ -1,2 +3,2 @@ func f() {\n a\r\n-b\n+c\n\\ No newline at end of file\n--- a/g\n+++ b/g\n@@ -0,0 +1,9 @@\n+d",
			[]File{
				{"a/f", "b/f", []Hunk{{3, "func f() {", []Line{{Kept, "a"}, {Removed, "b"}, {Added, "c"}}}}},
				{"a/g", "b/g", []Hunk{{1, "", []Line{{Added, "d"}}}}},
			},
		},
		"a diff of a diff": {
			"diff --git x x\n--- /dev/null\n+++ \"caf\\303\\251 x\"\t\n@@ -1 +1 @@\n--- a/f\n+++ b/f\n",
			[]File{{"", "café x", []Hunk{{1, "", []Line{{Removed, "-- a/f"}, {Added, "++ b/f"}}}}}},
		},
		"no header": {"@@ def f():\n+x\n", []File{{Hunks: []Hunk{{0, "", []Line{{Added, "x"}}}}}}},
		"no diff":   {"+ not\n- a diff\n", nil},
	} {
		if got := Parse(tc.diff); !reflect.DeepEqual(got, tc.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

// FuzzParse checks that every line which is read stands in the diff.
func FuzzParse(f *testing.F) {
	f.Add("diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n")
	f.Add("--- \n+++ \n@@\n \n--- a/")
	f.Fuzz(func(t *testing.T, diff string) {
		for _, file := range Parse(diff) {
			for _, hunk := range file.Hunks {
				for _, line := range hunk.Lines {
					if !strings.Contains(diff, string(line.Op)+line.Text) {
						t.Errorf("%q is not in the diff", line)
					}
				}
			}
		}
	})
}
