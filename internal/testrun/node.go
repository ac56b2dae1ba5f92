package testrun

import (
	"cmp"
	"slices"
	"strings"
)

const toolNode = "node"

// nodeReader reads node:test's spec reporter, and its TAP for [tapReader].
// The spec reporter gives a failed test's suites as it runs and its file only
// in a closing list, so its failures are held until that list.
type nodeReader struct {
	*scan
	suites   outline
	failed   []finding
	file     string // of the next entry in the closing list
	uncaught string // the last exception printed outside any test
}

var (
	specResult  = pattern{needle: "ms)", expr: `^ *([✔✖﹣⚠]) (.*) \([\d.]+ms\)( # .*)?$`}
	specFile    = pattern{prefix: "test at ", expr: `^test at (.+):\d+:\d+$`}
	nodeTotal   = pattern{expr: `^(?:#|ℹ) (?:pass|fail|cancelled|skipped|todo) \d+$`}
	nodeErrorID = pattern{needle: " [", expr: `^(\w+) \[\w+\]:`}
)

func (r *nodeReader) read(line string) bool {
	text := unindent(line)
	if title, ok := strings.CutPrefix(text, "▶ "); ok {
		r.suites.enter(indentOf(line), title)
		return false // Other programs print this mark too.
	} else if m := specResult.match(line); m != nil {
		r.readSpec(line, m[2], resultOf(m[1]), m[3] != "")
	} else if m := specFile.match(line); m != nil {
		r.file = m[1]
	} else if hasPrefix(line, "# ", "ℹ ") && nodeTotal.matches(line) {
		r.summarize(toolNode, countsAfter(line))
	} else {
		text = strings.TrimPrefix(line, "# ")
		if contains(text, "Error: ") && exceptionLine.matches(text) {
			r.uncaught = text
		}
		return false
	}
	return true
}

// readTAP records a result from the YAML under it.
func (r *nodeReader) readTAP(name string, result Result, lines []string) {
	switch {
	case result != Failed && yamlField(lines, "type") == "suite":
	case result != Failed:
		r.test(toolNode, "", name, result)
	case yamlField(lines, "failureType") != "subtestsFailed":
		message := yamlField(lines, "error")
		if errorType := yamlField(lines, "name"); errorType != "" {
			message = errorType + ": " + message
		}
		file := lineSuffix.replace(yamlField(lines, "location"), "")
		r.fail(r.finding(file, name, message, lines))
	}
}

func (r *nodeReader) readSpec(line, title string, result Result, skipped bool) {
	isSuite := r.suites.leave(indentOf(line)) == title
	name, file := r.suites.name(title), r.file
	r.file = ""
	switch {
	case isSuite: // If it failed by itself, the closing list has it.
	case skipped:
		r.test(toolNode, "", name, Skipped)
		r.skip(deeperThan(line))
	case result == Passed:
		r.test(toolNode, "", name, Passed)
	default:
		r.collect(line, deeperThan(line), func(lines []string) {
			r.hold(r.finding(file, name, unquote(gist(lines[1:])), lines))
		})
	}
}

// hold keeps f, in place of the same test's entry without a file.
func (r *nodeReader) hold(f finding) {
	i := slices.IndexFunc(r.failed, func(g finding) bool {
		return g.module == "" && strings.HasSuffix(" > "+g.operation, " > "+f.operation)
	})
	if f.module != "" && i >= 0 {
		f.operation = r.failed[i].operation
		r.failed[i] = f
	} else if r.hasRoom(len(r.failed), maxFailures) {
		r.failed = append(r.failed, f)
	}
}

// finding evens out how the two reporters print an error. A file that cannot be
// loaded is reported as a test named after it.
func (r *nodeReader) finding(file, name, message string, lines []string) finding {
	if message == "test failed" && isSource(name) {
		return buildFinding(toolNode, name, cmp.Or(r.uncaught, message), append(lines, r.uncaught))
	}
	message = strings.TrimPrefix(nodeErrorID.replace(message, "$1:"), "Error: ")
	return testFinding(toolNode, file, name, message, lines)
}

func (r *nodeReader) release() {
	for _, f := range r.failed {
		r.fail(f)
	}
	r.failed = nil
}
