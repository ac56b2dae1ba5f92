package testrun

import (
	"cmp"
	"slices"
	"strings"
)

const toolTAP = "tap"

// tapReader reads the Test Anything Protocol, as node:test, tape, Vitest, Bats, Mocha and Perl write it.
type tapReader struct {
	*scan
	node    *nodeReader
	suites  outline
	heading string // the last comment, by which tape names a test
}

var (
	tapResult  = pattern{needle: "ok ", expr: `^ *(ok|not ok) \d+(?: -)?(?: (.*?))??(?: # (?i:(SKIP|TODO))\b.*| # time=\S+| in \d+ms)?( \{)?$`}
	tapTotal   = pattern{prefix: "# ", expr: `^# (?:tests|pass|fail|ok|Subtest:|Looks like)(?: |$)`}
	tapPlace   = pattern{needle: "#", expr: `^ *# +\(?(?:in test file|at) (\S+?),? line \d+`}
	lineSuffix = pattern{needle: ":", expr: `:\d+:\d+$`}
)

func (r *tapReader) read(line string) bool {
	if title, ok := strings.CutPrefix(unindent(line), "# Subtest: "); ok {
		r.suites.enter(indentOf(line), title)
		return true
	}
	if !hasPrefix(unindent(line), "ok ", "not ok ") {
		if title, ok := strings.CutPrefix(line, "# "); ok {
			r.heading = title
		}
		return false
	}
	m := tapResult.match(line)
	if m == nil {
		return false
	}
	title := strings.ReplaceAll(m[2], `\#`, "#")
	if m[4] != "" { // a suite, whose tests follow in braces
		r.suites.enter(indentOf(line), title)
		return true
	}
	r.suites.leave(indentOf(line))
	name, result := r.suites.name(title), Failed
	switch {
	case m[3] != "":
		result = Skipped
	case m[1] == "ok":
		result = Passed
	}
	r.collect(line, tapDiagnostics(line, result), func(lines []string) {
		if yamlField(lines, "duration_ms") != "" {
			r.node.readTAP(name, result, lines)
		} else {
			r.record(name, result, lines)
		}
	})
	return true
}

// tapDiagnostics holds the lines under a result: comments, if it failed, or else indented lines, which are mostly YAML.
func tapDiagnostics(resultLine string, result Result) func(string) bool {
	isNested := deeperThan(resultLine)
	var inComments, inText, ended bool
	return func(line string) bool {
		text := unindent(line)
		if hasPrefix(text, "#") && !inText {
			inComments = true
			return result == Failed && !tapTotal.matches(text)
		}
		blankBeforeText := !inText && line == ""
		if inComments || ended || blankBeforeText {
			return false
		}
		inText, ended = true, text == "..."
		return isNested(line)
	}
}

func (r *tapReader) record(name string, result Result, lines []string) {
	file := ""
	if first, rest, found := strings.Cut(name, " > "); found && isSource(first) {
		file, name = first, rest
	}
	if result != Failed {
		r.test(toolTAP, file, name, result)
		return
	}
	message := tapMessage(lines)
	if yamlField(lines, "operator") != "" && r.heading != "" { // tape's results are assertions.
		name, message = r.heading, name+"\n"+message
	}
	if m := tapPlace.first(lines); m != nil {
		file = m[1]
	}
	r.fail(testFinding(toolTAP, cmp.Or(file, firstFile(lines[1:])), name, message, lines))
}

var tapField = pattern{needle: ": ", expr: `^ +(name|message|expected|wanted|actual|found): +(.+)`}

func tapMessage(lines []string) string {
	var text []string
	if !slices.ContainsFunc(lines, func(line string) bool { return unindent(line) == "---" }) {
		for _, line := range slices.DeleteFunc(slices.Clone(lines[1:]), tapPlace.matches) {
			text = append(text, strings.TrimPrefix(unindent(line), "#"))
		}
		return gist(before(text, startingWith("at ")))
	}
	fields := map[string]string{}
	for _, line := range lines {
		if m := tapField.match(line); m != nil && fields[m[1]] == "" {
			fields[m[1]] = unquote(m[2])
		}
	}
	if fields["name"] != "" && fields["message"] != "" { // an error, as the tool's other reporters print it
		return fields["name"] + ": " + fields["message"]
	}
	text = append(text, yamlField(lines, "message"), yamlField(lines, "error"), yamlField(lines, "diff"))
	for _, key := range []string{"expected", "wanted", "actual", "found"} {
		if value := yamlField(lines, key); value != "" {
			text = append(text, key+": "+value)
		}
	}
	return gist(text)
}

// yamlField returns the gist of a field of the YAML under a TAP result, or "".
func yamlField(lines []string, key string) string {
	if len(lines) < 3 {
		return ""
	}
	for i, line := range lines {
		value, ok := strings.CutPrefix(unindent(line), key+": ")
		if !ok || indentOf(line) != indentOf(lines[2]) { // The first field follows the result and "---".
			continue
		}
		value = unindent(value)
		if !hasPrefix(value, "|", ">") {
			return unquote(value)
		}
		holds := deeperThan(line)
		return gist(before(lines[i+1:], func(next string) bool { return !holds(next) }))
	}
	return ""
}

func unquote(s string) string {
	if len(s) >= 2 && hasPrefix(s, `'`, `"`, "`") && s[0] == s[len(s)-1] {
		return s[1 : len(s)-1]
	}
	return s
}
