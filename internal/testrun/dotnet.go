package testrun

import (
	"slices"
	"strings"
)

const toolDotnet = "dotnet"

// dotnetReader reads dotnet test, whichever of xUnit, NUnit and MSTest it runs.
type dotnetReader struct{ *scan }

var (
	dotnetResult = pattern{prefix: " ", expr: `^  (Passed|Failed|Skipped) (\S.*?) \[[\d<> .hms]+\]$`}
	dotnetTotals = pattern{needle: "!  - Failed:", expr: `^(?:Passed|Failed)!  - (Failed:.*), Total:`}
)

func (r *dotnetReader) read(line string) bool {
	if m := dotnetTotals.match(line); m != nil {
		r.summarize(toolDotnet, countsAfter(m[1]))
		return true
	}
	if hasPrefix(line, "[xUnit.net ") { // It repeats what follows.
		return true
	}
	if !hasPrefix(line, "  Passed ", "  Failed ", "  Skipped ") {
		return false
	}
	m := dotnetResult.match(line)
	if m == nil {
		return false
	}
	class, name := dotnetName(m[2])
	if result := resultOf(m[1]); result != Failed {
		r.test(toolDotnet, class, name, result)
		return true
	}
	inReport := until("Failed!", "Test Run ", "Results File", "[xUnit.net ")
	r.collect(line, func(next string) bool { return inReport(next) && !dotnetResult.matches(next) }, func(lines []string) {
		lines = before(lines, startingWith("Standard Output Messages:"))
		start := slices.IndexFunc(lines, startingWith("Error Message:")) + 1
		message := gist(before(lines[max(start, 1):], startingWith("Stack Trace:")))
		r.fail(testFinding(toolDotnet, class, name, message, lines))
	})
	return true
}

// dotnetName parts a test's full name, whose arguments may hold dots, into its class and the rest.
func dotnetName(test string) (class, name string) {
	method, _, _ := strings.Cut(test, "(")
	if contains(method, " ") {
		return "", test
	}
	class, _ = cutLast(method, ".")
	return class, strings.TrimPrefix(test[len(class):], ".")
}
