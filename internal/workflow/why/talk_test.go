package why

import "testing"

func TestAReportOfStatusIsNoReason(t *testing.T) {
	for message, want := range map[string]bool{
		"Done.":                            true,
		"Fixed the panic. All tests pass.": true,
		"Tests pass. tsc still fails, only on modules that are not installed.": true,
		"The tests failed because both shares round down.":                     false,
		"Fixed it. The remainder now goes to the first share. Tests pass.":     false,
	} {
		if got := isStatusReport(message); got != want {
			t.Errorf("%q: got %v", message, got)
		}
	}
}
