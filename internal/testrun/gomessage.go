package testrun

import (
	"slices"
	"strings"
)

// goEntries returns the message of each t.Log or t.Error call in a test's log.
func goEntries(lines []string) (entries []string) {
	for i, line := range lines {
		m := goLog.match(line)
		if m == nil {
			continue
		}
		rest := before(lines[i+1:], func(next string) bool { return indentOf(next) <= indentOf(line) || goResult.matches(next) })
		entries = append(entries, gist(append([]string{m[1]}, testifyError(rest)...)))
	}
	return entries
}

// testifyError returns the Error field of a testify report, up to its diff, and
// any other lines as they are.
func testifyError(lines []string) []string {
	start := slices.IndexFunc(lines, startingWith("Error:"))
	if start < 1 || !contains(lines[0], "Error Trace:") {
		return lines
	}
	return before(lines[start:], startingWith("Diff:", "Test:"))
}

func isGoAssertion(entry string) bool {
	return hasPrefix(entry, "Error:") ||
		contains(strings.ToLower(entry), "want", "expect", "mismatch", "should", "must ", "!=", "failed", "race detected")
}

// goMessageOr returns the entry that most likely failed the test, or otherwise
// if there is none. The output does not tell t.Log from t.Error, so that is the
// first that reads like an assertion, or else the last.
func goMessageOr(lines []string, otherwise string) string {
	entries := goEntries(lines)
	if i := slices.IndexFunc(entries, isGoAssertion); i >= 0 {
		return entries[i]
	}
	if len(entries) > 0 {
		return entries[len(entries)-1]
	}
	return otherwise
}

// isGoStack reports whether line can be part of a dump of goroutines.
func isGoStack(line string) bool {
	isCall := strings.HasSuffix(line, ")") && strings.Index(line, "(") < strings.Index(line+" ", " ")
	return line == "" || isIndented(line) || isCall || hasPrefix(line, "goroutine ", "created by ", "[signal ")
}

func goPanicMessage(line string) string {
	message, _, _ := strings.Cut(line, " [recovered")
	return message
}

var (
	goRunningTest = pattern{prefix: "\t\t", expr: `^\t\t(\S+) \(\S+\)$`}
	goTestFrame   = pattern{needle: ".Test", expr: `^(?:created by )?[\w./-]+\.(Test\w*)[.( ]`}
)

// crashedTest returns the test that a panic or timeout struck, or "". It does
// not use the test that -v shows as running, which plain output lacks.
func crashedTest(crash, failed []string) (name string) {
	for _, line := range crash { // A timeout lists parents before their subtests.
		m := goRunningTest.match(line)
		if m == nil {
			continue
		}
		if name == "" || hasPrefix(m[1], name+"/") {
			name = m[1]
		}
	}
	if name != "" {
		return name
	}
	// The testing package reports the test as failed just before it panics again.
	if len(failed) > 0 && contains(crash[0], " [recovered") {
		name = failed[len(failed)-1]
		for _, other := range slices.Backward(failed) { // -json lists a parent after its subtests.
			if hasPrefix(other, name+"/") {
				name = other
			}
		}
		return name
	}
	if m := goTestFrame.first(crash); m != nil {
		return m[1]
	}
	return ""
}

// offerGoCrash proposes a panic outside go test as the failure.
func (s *scan) offerGoCrash(crash []string) {
	if file := firstFile(crash[1:]); file != "" {
		s.offer(crashFinding(file, goPanicMessage(crash[0]), crash))
	} else {
		s.unclaimed.add(crash...)
	}
}
