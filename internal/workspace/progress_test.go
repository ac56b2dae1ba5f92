package workspace

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestSteadyProgressFillsSilences(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var said []string
		progress, stop := Steady(func(what string) { said = append(said, what) }, "reading", LongestSilence)
		time.Sleep(5 * time.Second)
		progress("1 of 2 files")
		time.Sleep(9 * time.Second)
		stop()
		time.Sleep(time.Minute)
		if want := []string{"reading (4s so far)", "1 of 2 files", "1 of 2 files (9s so far)", "1 of 2 files (13s so far)"}; !slices.Equal(said, want) {
			t.Errorf("it said %q", said)
		}
	})
}
