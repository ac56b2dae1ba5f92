package testrun

import (
	"slices"
	"strings"
)

const toolJUnit = "junit"

// junitReader reads the consoles of JUnit 4 and 5, and lists of traces that are
// each headed "--- Class::test".
type junitReader struct {
	*scan
	class string // the last container in JUnit 5's tree
}

var (
	junitTrace  = pattern{prefix: "--- ", expr: `^--- ([\w$.]+)::(\S.*)$`}
	junit4Trace = pattern{needle: ") ", expr: `^\d+\) (.*\S)\(([\w$.]+)\)$`}
	junit4Green = pattern{prefix: "OK (", expr: `^OK \((\d+) tests?\)$`}
	junit4Red   = pattern{prefix: "Tests run: ", expr: `^Tests run: (\d+),  (Failures: .*)`}
	junit5Trace = pattern{prefix: "  JUnit ", expr: `^  JUnit \w+:(?:(.*):)?(.+)$`}
	junit5Class = pattern{needle: "Source [", expr: `className = '([^']+)'`}
	junit5Tree  = pattern{expr: `^[│| ]{3,}(?:[├└]─|[+']--) (.+?) (✔|✘|↷|■|\[(?:OK|X|S|A)\])(?: (.*))?$`}
	junit5Total = pattern{prefix: "[ ", expr: `^\[ +(\d+) tests (\w+) +\]$`}
)

func (r *junitReader) read(line string) bool {
	if m := junitTrace.match(line); m != nil {
		r.collectJavaTest(toolJUnit, line, m[1], m[2])
	} else if m := junit4Trace.match(line); m != nil {
		r.collectJavaTest(toolJUnit, line, m[2], m[1])
	} else if m := junit4Green.match(line); m != nil {
		r.summarize(toolJUnit, counts{passed: number(m[1])})
	} else if m := junit4Red.match(line); m != nil {
		r.summarize(toolJUnit, countsAfter(m[2]).outOf(number(m[1])))
	} else if m := junit5Trace.match(line); m != nil {
		r.collect(line, deeperThan(line), func(lines []string) { r.failJUnit5(m[1], m[2], lines) })
	} else if m := junit5Total.match(line); m != nil {
		r.summarize(toolJUnit, countsBefore(m[1]+" "+m[2]))
	} else {
		return contains(line, "─ ", "-- ") && r.readTree(line)
	}
	return true
}

func (r *junitReader) readTree(line string) bool {
	m := junit5Tree.match(line)
	if m == nil {
		return false
	}
	switch name, result := javaTestName(m[1]), resultOf(m[2]); {
	case !strings.HasSuffix(m[1], ")"):
		r.class = m[1]
	case result == Failed:
		r.mention(testFinding(toolJUnit, r.class, name, m[3], []string{line}))
	default:
		r.test(toolJUnit, r.class, name, result)
	}
	return true
}

func (r *junitReader) failJUnit5(class, name string, lines []string) {
	start := slices.IndexFunc(lines, startingWith("=> "))
	if start < 0 {
		return
	}
	if m := junit5Class.first(lines); m != nil {
		class = m[1]
	}
	r.fail(testFinding(toolJUnit, class, javaTestName(name), strings.TrimPrefix(javaMessage(lines[start:]), "=> "), lines))
}

// collectJavaTest reads the trace below header as the failure of a test.
func (s *scan) collectJavaTest(tool, header, class, name string) {
	s.collect(header, stackTrace(), func(lines []string) {
		if m := javaException.match(gist(lines[1:])); m == nil && len(lines) > 1 && !slices.ContainsFunc(lines, isFrame) {
			return // a list or a diff that only looks like a header
		}
		s.fail(testFinding(tool, class, javaTestName(name), javaMessage(lines[1:]), lines))
	})
}

var javaException = pattern{needle: ".", expr: `^(?:[\w$]+\.)+[A-Z]`}

// startsJavaReport reports whether line begins what follows a Java trace.
func startsJavaReport(line string) bool {
	return hasPrefix(line, "[INFO]", "[ERROR]", "[WARNING]", "FAILURES!!!", "Tests run: ") || junitTrace.matches(line) || junit4Trace.matches(line)
}

// javaTestName drops the empty brackets that only some reporters print.
func javaTestName(name string) string { return strings.TrimSuffix(name, "()") }

// javaMessage returns the exception that a trace opens with, and its root cause.
func javaMessage(trace []string) string { return withRootCause(gist(trace), trace) }

// withRootCause adds the last cause in trace to message, since one wrapper
// exception can stand for many failures.
func withRootCause(message string, trace []string) string {
	for _, line := range slices.Backward(trace) {
		if cause, ok := strings.CutPrefix(unindent(line), "Caused by: "); ok {
			if contains(message, cause) {
				break
			}
			return message + "\ncaused by " + cause
		}
	}
	return message
}
