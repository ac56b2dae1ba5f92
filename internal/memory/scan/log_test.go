package scan

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"annals/internal/testrun"
)

func TestReadLog(t *testing.T) {
	const red = "--- FAIL: TestSplit (0.00s)\n    code_test.go:9: got 99, want 100\nFAIL\tshop\t0.01s\n"
	saved, ran := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2024, 3, 4, 10, 0, 0, 0, time.UTC)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(red)
	for _, c := range []struct {
		name, text string
		failures   int
		date       time.Time
	}{
		{"plain", red, 1, saved},
		{"UTF-16", wide, 1, saved},
		{"stamped by a service", "2024-03-04T10:00:00.1234567Z Run go test\n" + red, 1, ran},
		{"a time that a test printed", "due at 2024-03-04T10:00:00Z\n" + red, 1, saved},
		{"green", "ok  \tshop\t0.01s\n", 0, saved},
	} {
		run, err := ReadLog(Log{Name: c.name, Time: saved, Reader: strings.NewReader(c.text)}, testrun.Options{})
		if err != nil || !run.Understood || len(run.Signals) != c.failures {
			t.Fatalf("%s: %+v, %v", c.name, run, err)
		}
		for _, s := range run.Signals {
			if s.Subject != "shop TestSplit: got 99, want 100" || !s.Date.Equal(c.date) {
				t.Errorf("%s: %q on %v, want it on %v", c.name, s.Subject, s.Date, c.date)
			}
		}
	}
}
