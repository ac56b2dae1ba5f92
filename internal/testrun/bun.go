package testrun

import (
	"cmp"
	"slices"
	"strings"
)

const toolBun = "bun"

// bunReader reads bun test, which names a test only after it has printed its error.
type bunReader struct {
	*scan
	running bool
	file    string
	listing bool // in the closing list, which repeats the failures
}

var (
	bunFile   = pattern{needle: ":", expr: `^(?:::group::|##\[group\])?(\S+[._](?:test|spec)\.[cm]?[jt]sx?):$`}
	bunResult = pattern{expr: `^(?:\((pass|fail|skip|todo)\)|([✓✗»✎])) (.+?)( \[[\d.]+m?s\])?$`}
	bunTotal  = pattern{prefix: " ", expr: `^ (\d+ (?:pass|fail|skip|todo))$`}
	bunList   = pattern{needle: " test", expr: `^\d+ tests? (?:failed|skipped|todo):$`}
	bunError  = pattern{expr: `^(?:error|\w*(?:Error|Exception)): `}
)

func (r *bunReader) read(line string) bool {
	switch {
	case hasPrefix(line, "bun test v"):
		r.running, r.file, r.listing = true, "", false
	case strings.HasSuffix(line, ":") && bunFile.matches(line):
		r.running, r.file, r.listing = true, bunFile.match(line)[1], false
	case line == "# Unhandled error between tests":
		r.collectUnhandled(line)
	case hasPrefix(line, "(", "✓ ", "✗ ", "» ", "✎ "):
		return r.readResult(line)
	case hasShape(line, " 0") && bunTotal.matches(line):
		r.summarize(toolBun, countsBefore(line))
		r.running, r.file, r.listing = false, "", false
	case strings.HasSuffix(line, " expect() calls"), hasPrefix(line, "Ran ") && contains(line, " across "):
		r.saw(toolBun)
	case r.running && bunList.matches(line):
		r.file, r.listing = "", true
	default:
		return false
	}
	return true
}

func (r *bunReader) readResult(line string) bool {
	m := bunResult.match(line)
	if m == nil {
		return false
	}
	isBareMark := m[1] == "" && m[4] == "" // with neither a word for the result nor a time
	if isBareMark && !r.running {          // Other programs print these marks too.
		return false
	}
	r.running = true
	name, result := m[3], cmp.Or(resultOf(m[1]+m[2]), Skipped)
	printed := r.unclaimed.take()
	switch {
	case result != Failed && r.listing:
	case result != Failed:
		r.test(toolBun, r.file, name, result)
	default:
		r.collect(line, startingWith("^ "), func(lines []string) { r.failTest(name, r.redactLines(printed), lines) })
	}
	return true
}

// failTest records a failure from what was printed before its result, and from the result with any note under it.
func (r *bunReader) failTest(name string, printed, result []string) {
	report := bunReport(printed)
	file := r.file
	if m := jsTestFile.first(printed); m != nil {
		file = cmp.Or(file, m[1])
	}
	message := cmp.Or(strings.TrimPrefix(gist(result[1:]), "^ "), bunMessage(report))
	f := testFinding(toolBun, file, name, message, slices.Concat(result, report))
	if message == "" {
		r.mention(f)
	} else {
		r.fail(f)
	}
}

func (r *bunReader) collectUnhandled(heading string) {
	rules := 0
	holds := func(line string) bool {
		if rules == 2 || startsRun(line) {
			return false
		}
		if hasPrefix(line, "-----") {
			rules++
		}
		return true
	}
	r.collect(heading, holds, func(lines []string) {
		r.fail(buildFinding(toolBun, r.file, bunMessage(bunReport(lines)), lines))
	})
}

// bunReport returns the last error in lines, and what follows it. The test's own log comes before.
func bunReport(lines []string) []string {
	for i, line := range slices.Backward(lines) {
		if bunError.matches(line) {
			return lines[i:]
		}
	}
	return nil
}

func bunMessage(report []string) string {
	return strings.TrimPrefix(gist(before(report, startingWith("-----", "{\""))), "error: ")
}
