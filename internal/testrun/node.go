package testrun

import (
	"cmp"
	"slices"
	"strings"
)

const toolNode = "node"

// nodeReader reads node:test's TAP and spec reporters. The spec reporter gives
// a failed test's suites as it runs and its file only in a closing list, so
// its failures are held until that list.
type nodeReader struct {
	*scan
	suites   outline
	failed   []finding
	file     string // of the next entry in the closing list
	uncaught string // the last exception printed outside any test
}

var (
	tapResult   = pattern{needle: "ok ", expr: `^ *(ok|not ok) \d+ - (.*?)(?: # (SKIP|TODO)\b.*)?$`}
	specResult  = pattern{needle: "ms)", expr: `^ *([✔✖﹣⚠]) (.*) \([\d.]+ms\)( # .*)?$`}
	specFile    = pattern{prefix: "test at ", expr: `^test at (.+):\d+:\d+$`}
	nodeTotal   = pattern{expr: `^(?:#|ℹ) (?:pass|fail|cancelled|skipped|todo) \d+$`}
	nodeErrorID = pattern{needle: " [", expr: `^(\w+) \[\w+\]:`}
)

func (r *nodeReader) read(line string) bool {
	text := unindent(line)
	if title, ok := strings.CutPrefix(text, "# Subtest: "); ok {
		r.suites.enter(indentOf(line), title)
	} else if title, ok := strings.CutPrefix(text, "▶ "); ok {
		r.suites.enter(indentOf(line), title)
		return false // Other programs print this mark too.
	} else if m := tapResult.match(line); m != nil {
		r.readTAP(line, m[2], m[1] == "ok", m[3] != "")
	} else if m := specResult.match(line); m != nil {
		r.readSpec(line, m[2], resultOf(m[1]), m[3] != "")
	} else if m := specFile.match(line); m != nil {
		r.file = m[1]
	} else if hasPrefix(line, "# ", "ℹ ") && nodeTotal.matches(line) {
		r.summarize(toolNode, line, countsAfter(line))
	} else {
		if text = strings.TrimPrefix(line, "# "); contains(text, "Error: ") && exceptionLine.matches(text) {
			r.uncaught = text
		}
		return false
	}
	return true
}

func (r *nodeReader) readTAP(line, title string, ok, skipped bool) {
	r.suites.leave(indentOf(line))
	name := r.suites.name(strings.ReplaceAll(title, `\#`, "#"))
	r.collect(line, deeperThan(line), func(lines []string) {
		switch {
		case ok && yamlField(lines, "type") == "suite":
		case skipped:
			r.test(toolNode, "", name, Skipped)
		case ok:
			r.test(toolNode, "", name, Passed)
		case yamlField(lines, "failureType") != "subtestsFailed":
			message := yamlField(lines, "error")
			if errorType := yamlField(lines, "name"); errorType != "" {
				message = errorType + ": " + message
			}
			file := lineSuffix.replace(yamlField(lines, "location"), "")
			r.fail(r.finding(file, name, message, lines))
		}
	})
}

var lineSuffix = pattern{needle: ":", expr: `:\d+:\d+$`}

// yamlField returns the gist of a field of the YAML under a TAP result, or "".
func yamlField(lines []string, key string) string {
	for i, line := range lines {
		value, ok := strings.CutPrefix(unindent(line), key+": ")
		if !ok || indentOf(line) != indentOf(lines[0])+2 {
			continue
		}
		if !hasPrefix(value, "|") {
			return unquote(value)
		}
		text, holds := lines[i+1:], deeperThan(line)
		if end := slices.IndexFunc(text, func(next string) bool { return !holds(next) }); end >= 0 {
			text = text[:end]
		}
		return gist(text)
	}
	return ""
}

func unquote(s string) string {
	if len(s) >= 2 && hasPrefix(s, `'`, `"`, "`") && s[0] == s[len(s)-1] {
		return s[1 : len(s)-1]
	}
	return s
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
