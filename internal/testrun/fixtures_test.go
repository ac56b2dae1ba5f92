package testrun

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// A fixture is a real tool's output, in testdata/FOLDER/NAME.txt. In each
// folder, red-*.txt are the failures of red.txt again, from another checkout
// with shifted lines and other flags, and other.txt is another failure.
type fixture struct{ name, output string }

func (f fixture) isGreen() bool { return strings.Contains(f.name, "/green") }

func (f fixture) parse() Report { return Parse(f.output, Options{}, !f.isGreen()) }

func fixtures(tb testing.TB, pattern string) (all []fixture) {
	tb.Helper()
	files, err := filepath.Glob(filepath.Join("testdata", pattern+".txt"))
	if err != nil || len(files) == 0 {
		tb.Fatalf("no fixtures match %s: %v", pattern, err)
	}
	for _, file := range files {
		output, err := os.ReadFile(file)
		if err != nil {
			tb.Fatal(err)
		}
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(file), "testdata/"), ".txt")
		all = append(all, fixture{name, string(output)})
	}
	return all
}

func triple(f Failure) string { return f.Module + " | " + f.Operation + " | " + f.Class }

// triples returns what the fingerprints of r's failures are made from, sorted.
func triples(r Report) (all []string) {
	for _, f := range r.Failures {
		all = append(all, triple(f))
	}
	slices.Sort(all)
	return all
}

func wantTriples(t *testing.T, r Report, want ...string) {
	t.Helper()
	if got := triples(r); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got failures\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func render(r Report) string {
	var out strings.Builder
	fmt.Fprintf(&out, "tools %v: %d passed, %d failed, %d skipped; passed modules %v\n", r.Tools, r.Passed, r.Failed, r.Skipped, r.PassedModules)
	for _, t := range r.Tests {
		fmt.Fprintf(&out, "%s: %s | %s\n", t.Result, t.Module, t.Name)
	}
	for _, f := range r.Failures {
		fmt.Fprintf(&out, "* %s %s: %s\n  files %v\n    %s\n", f.Tool, f.Kind, triple(f), f.Files, strings.ReplaceAll(f.Excerpt, "\n", "\n    "))
	}
	return out.String()
}

func TestFixturesMatchGoldens(t *testing.T) {
	got := map[string]string{}
	for _, f := range fixtures(t, "*/*") {
		golden := filepath.Join("testdata", filepath.Dir(f.name), "reports.golden")
		got[golden] += "## " + f.name + "\n" + render(f.parse())
	}
	for golden, reports := range got {
		if *update {
			if err := os.WriteFile(golden, []byte(reports), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(golden); err != nil || string(want) != reports {
			t.Errorf("%s differs (rewrite it with -update): %v\n%s", golden, err, reports)
		}
	}
}

func TestFailuresAreTheSameInAnotherCheckout(t *testing.T) {
	for _, again := range fixtures(t, "*/red-*") {
		t.Run(again.name, func(t *testing.T) {
			first := fixtures(t, filepath.Dir(again.name)+"/red")[0]
			for _, roots := range [][2]string{{"", ""}, {"", "/srv/elsewhere"}, {"/tmp/shop", "/tmp/ci/build/shop"}, {"/tmp/store", "/tmp/ci/build/store"}} {
				want := triples(Parse(first.output, Options{Root: roots[0]}, true))
				wantTriples(t, Parse(again.output, Options{Root: roots[1]}, true), want...)
			}
		})
	}
}

func TestExitCodeDoesNotDecide(t *testing.T) {
	for _, f := range fixtures(t, "*/*") {
		t.Run(f.name, func(t *testing.T) {
			if strings.HasPrefix(f.name, "unlisted-") {
				t.Skip("what a tool with no reader complains of is a failure only if the command failed")
			}
			r := Parse(f.output, Options{}, false)
			if f.isGreen() != (len(r.Failures) == 0) {
				t.Errorf("got %d failures", len(r.Failures))
			}
			wantTriples(t, r, triples(f.parse())...)
		})
	}
}

func TestFailedTestsAreListedUnderTheSameNames(t *testing.T) {
	for _, f := range fixtures(t, "*/red*") {
		r := f.parse()
		for _, failure := range r.Failures {
			if failure.Kind == KindTest && !slices.Contains(r.Tests, Test{failure.Tool, failure.Module, failure.Operation, Failed}) {
				t.Errorf("%s: no test for %s", f.name, triple(failure))
			}
		}
	}
}

func TestTwoToolsInOneLog(t *testing.T) {
	runs := slices.DeleteFunc(fixtures(t, "*/red"), func(f fixture) bool { return f.parse().Failures[0].Kind == KindOther })
	alone := map[string][]string{}
	for _, f := range runs {
		alone[f.name] = triples(f.parse())
	}
	for _, a := range runs {
		for _, b := range runs {
			want := slices.Compact(slices.Sorted(slices.Values(slices.Concat(alone[a.name], alone[b.name]))))
			if got := triples(Parse(a.output+"\n"+b.output, Options{}, true)); !slices.Equal(got, want) {
				t.Errorf("%s then %s: got\n\t%s", a.name, b.name, strings.Join(got, "\n\t"))
			}
		}
	}
}

func TestCutOutputKeepsAWholeFailure(t *testing.T) {
	for _, c := range []struct {
		name       string
		head, tail int
	}{
		{"go/red", 17, 23}, {"pytest/red", 30, 22}, {"unittest/red", 24, 22}, {"jest/red", 30, 45}, {"vitest/red", 50, 35},
		{"node/red", 25, 0}, {"cargo/red", 60, 36}, {"maven/red", 38, 45}, {"gradle/red", 14, 22},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := fixtures(t, c.name)[0]
			lines, whole := slices.Collect(strings.Lines(f.output)), triples(f.parse())
			for _, part := range [][]string{lines[:c.head], lines[len(lines)-c.tail:]} {
				got := triples(Parse(strings.Join(part, ""), Options{}, false))
				if len(part) > 0 && !slices.ContainsFunc(got, func(s string) bool { return slices.Contains(whole, s) }) {
					t.Errorf("%d lines gave %q", len(part), got)
				}
			}
		})
	}
}
