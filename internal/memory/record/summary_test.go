package record

import "testing"

func TestSummary(t *testing.T) {
	for value, want := range map[string]string{
		"two steps:\n- round down\n- carry": "two steps: - round down - carry",
		"After these edits:\n--- a/f.py\n+++ b/f.py\n@@ -1,2 +1,3 @@\n   keep()\n-  old()\n+  new()\n+\n": "After these edits: removed `old()`, added `new()`",
	} {
		if got := Summary(value, 200); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
