package testrun

import "slices"

// idleReader notes the lines by which runners say that they have no test to run,
// where that is not a summary of zeros. It claims none of them.
type idleReader struct{ *scan }

var idleLines = [...]pattern{
	{needle: "no tests ran in ", expr: `^(?:=+ )?no tests ran in [\d.]+ ?s`},                // pytest
	{prefix: "Ran 0 tests in ", expr: `^`},                                                  // unittest
	{prefix: "No test", expr: `^No test(?:s| files) found(?:, exiting with| related to) `},  // Jest and Vitest
	{prefix: "[INFO] ", needle: "ests ", expr: ` (?:No tests to run|Tests are skipped)\.$`}, // Maven
}

func (r *idleReader) read(line string) bool {
	for i := range idleLines {
		r.idle = r.idle || idleLines[i].matches(line)
	}
	return false
}

// ranNothing reports whether the runners behind r say that no test ran.
func (s *scan) ranNothing(r Report) bool {
	// Gradle names no passes, so its silence beside a skip proves nothing.
	if r.Passed+r.Failed+len(r.Failures) > 0 || r.Truncated || slices.Contains(r.Tools, toolGradle) {
		return false
	}
	// A module that passed ran tests, unless all that it named were skipped.
	for _, module := range r.PassedModules {
		if !slices.ContainsFunc(r.Tests, func(t Test) bool { return t.Module == module }) {
			return false
		}
	}
	return s.idle || r.Skipped > 0
}
