package check

import (
	"slices"
	"strconv"
	"strings"

	"annals/internal/store/event"
	"annals/internal/testrun"
	"annals/internal/text"
)

// Failure is a failure as the gate remembers it.
type Failure struct {
	// Key is the same whenever the same test fails in the same way.
	Key    string `json:"key"`
	Module string `json:"module,omitempty"`
	Test   string `json:"test,omitempty"` // "" unless it is a test that failed
}

// FailureOf returns what is remembered of a failure.
func FailureOf(f testrun.Failure) Failure {
	kept := Failure{Key: event.Digest(f.Class, f.Module, f.Operation), Module: f.Module}
	if f.Kind == testrun.KindTest {
		kept.Test = f.Operation
	}
	return kept
}

// Failures returns the failures of a run that count. After a clean exit, only a known tool's do, since
// a passing test may well print "error:". Nor does a test that the runner tried again, and that then passed.
func Failures(report testrun.Report, exitFailed bool) []testrun.Failure {
	if exitFailed {
		return report.Failures
	}
	return slices.DeleteFunc(slices.Clone(report.Failures), func(f testrun.Failure) bool {
		if f.Kind == testrun.KindTest {
			return endedGreen(report)
		}
		return f.Kind != testrun.KindBuild
	})
}

// endedGreen reports whether the runner's own count has no failure, whatever it printed on the way.
func endedGreen(report testrun.Report) bool { return report.Failed == 0 && report.Passed > 0 }

// RanTests reports whether an output shows a test that ran.
func RanTests(report testrun.Report) bool {
	return report.Passed+report.Failed+len(report.Tests)+len(report.PassedModules) > 0
}

// FailingSummary returns the line by which the end of an output says that a check failed, or "".
// It is for output that was cut, as by `| tail -1`, and for tools that have no reader.
func FailingSummary(output string) string {
	const lastLines = 8
	lines := strings.Split(strings.TrimSpace(output), "\n")
	for _, line := range slices.Backward(lines[max(len(lines)-lastLines, 0):]) {
		if saysFailed(strings.TrimSpace(line)) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

func saysFailed(line string) bool {
	words := text.LowerWords(line, "")
	const longestSummary = 16 // words
	if len(words) == 0 {
		return false
	}
	for _, opening := range []string{
		"FAIL", "--- FAIL", "make: ***", "error: could not compile", "error: test failed", "test result: FAILED", "Result: FAIL", "error: Recipe ",
		"error: the following build command failed", "[ERROR] Failed to execute goal", "[error] Failed tests", "ELIFECYCLE ",
		"The following tests FAILED", "** TEST FAILED", "✘ Test run with", "evaluation failed :(", "Error: cabal: Tests failed",
	} {
		if strings.HasPrefix(line, opening) {
			return true
		}
	}
	if strings.Contains(line, "BUILD FAIL") || strings.HasSuffix(line, "ERROR task failed") || strings.HasSuffix(line, "Some tests failed.") {
		return true
	}
	return len(words) <= longestSummary && countsFailures(line, words)
}

// countsFailures reports whether a short line has a number above zero that counts failures, or is an exit code.
func countsFailures(line string, words []string) bool {
	for i, word := range words {
		if n, err := strconv.Atoi(word); err != nil || n == 0 {
			continue
		}
		next := ""
		if i+1 < len(words) {
			next = words[i+1]
		}
		errorsOfTests := next == "errors" && slices.Contains(words, "assertions")
		nextIsFailures := errorsOfTests || text.Among(next, "fail fails failed failing failure failures issues")
		// "Failures: 0" must not be read as a count of the number before it.
		counted := nextIsFailures && !strings.Contains(strings.ToLower(line), next+": ")
		exitCode := i >= 1 && i == len(words)-1 && words[0] == "exit"
		found := i == 1 && words[0] == "found" && text.Among(next, "error errors")
		labelled := len(words) == 2 && text.Among(words[0], "fail failed failures")
		if counted || exitCode || found || labelled {
			return true
		}
	}
	return false
}
