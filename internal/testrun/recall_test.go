package testrun_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"annals/internal/memory/failure"
	"annals/internal/testrun"
)

// These tests hold what the readers are for: that memory can tell the same failure from another.

func readFixture(t *testing.T, file string) string {
	t.Helper()
	output, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join("testdata", pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("no fixtures match %s: %v", pattern, err)
	}
	return files
}

func likeness(seen, recorded []testrun.Failure) (best float64) {
	for _, s := range seen {
		for _, r := range recorded {
			best = max(best, failure.Compare(failure.SignatureOf(s), failure.SignatureOf(r)))
		}
	}
	return best
}

// another returns a different failure of the tool whose output red is. Where none was recorded, it
// is red with other names and values, which leaves all of the tool's own words as they were.
func another(t *testing.T, red string) string {
	t.Helper()
	if other, err := os.ReadFile(filepath.Join(filepath.Dir(red), "other.txt")); err == nil {
		return string(other)
	}
	return strings.NewReplacer(
		"total", "rebate", "Total", "Rebate", "count", "weight", "cart", "basket", "Cart", "Basket", "404", "500", "card", "voucher",
		`"x"`, `"y"`, "unused", "spare", "os", "re", "price", "toll", "Race", "Clash", "Slow", "Late", "missing", "absent",
		"tax", "duty", "index is 3", "key is 7", "billing", "plotlib",
	).Replace(readFixture(t, red))
}

func TestTheGeneralReaderStandsInForAnyOther(t *testing.T) {
	recalled, pairs := 0, 0
	for _, file := range glob(t, "*/red.txt") {
		red, other := readFixture(t, file), another(t, file)
		whole := testrun.Parse(red, testrun.Options{}, true)
		check := func(name string, from, to int) {
			recorded := testrun.ParseWithout(red, from, to)
			if reflect.DeepEqual(recorded, whole) && to-from == 1 {
				return // It is not this tool's reader.
			}
			for _, seen := range testrun.ParseWithout(other, from, to).Failures {
				if l := likeness([]testrun.Failure{seen}, recorded.Failures); l > 0 && seen.Kind == testrun.KindOther {
					t.Errorf("%s without %s: another failure has likeness %.2f: %s", file, name, l, seen.Class)
				}
			}
		}
		for i := range testrun.Readers() {
			check("its reader", i, i+1)
		}
		check("any reader", 0, testrun.Readers())

		again, _ := filepath.Glob(filepath.Join(filepath.Dir(file), "red-*.txt"))
		for _, variant := range again {
			pairs++
			if likeness(testrun.ParseWithout(readFixture(t, variant), 0, testrun.Readers()).Failures, testrun.ParseWithout(red, 0, testrun.Readers()).Failures) > 0 {
				recalled++
			}
		}
	}
	t.Logf("with no reader, %d of %d runs with other flags are recalled", recalled, pairs)
	if 2*recalled < pairs {
		t.Error("want at least half, or it is safe only by being silent")
	}
}

func TestAnotherFailureOfTheSameToolIsNotRecalled(t *testing.T) {
	for _, file := range glob(t, "*/other.txt") {
		recorded := testrun.Parse(readFixture(t, filepath.Join(filepath.Dir(file), "red.txt")), testrun.Options{}, true).Failures
		for _, view := range cuts(readFixture(t, file)) {
			if seen := testrun.Parse(view, testrun.Options{}, true).Failures; likeness(seen, recorded) > 0 {
				t.Errorf("%s is taken for red.txt, when cut to\n%s", file, view)
				break
			}
		}
	}
}

// cuts returns all that head and tail can make of an output.
func cuts(output string) (views []string) {
	lines := slices.Collect(strings.Lines(output))
	for i := range lines {
		views = append(views, strings.Join(lines[:i+1], ""), strings.Join(lines[i:], ""))
	}
	return views
}

func TestCutOutputMatchesTheWhole(t *testing.T) {
	matched, views := 0, 0
	for tool := range strings.FieldsSeq("go pytest unittest jest vitest node cargo maven gradle rspec mocha playwright bun phpunit tape pyright biome") {
		red := readFixture(t, filepath.Join("testdata", tool, "red.txt"))
		whole := testrun.Parse(red, testrun.Options{}, true).Failures
		for _, view := range cuts(red) {
			seen := testrun.Parse(view, testrun.Options{}, false).Failures
			if !slices.ContainsFunc(seen, func(f testrun.Failure) bool { return f.Operation != "" && !f.Vague }) {
				continue
			}
			views++
			if likeness(seen, whole) >= failure.Partial && likeness(whole, seen) >= failure.Partial {
				matched++
			}
		}
	}
	// The rest end before the error, and show only what was logged or raised on the way to it.
	t.Logf("%d of %d cuts that name a failure match the whole", matched, views)
	if 100*matched < 95*views {
		t.Error("want at least 95%")
	}
}
