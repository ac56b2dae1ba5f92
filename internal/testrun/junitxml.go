package testrun

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	junit "github.com/joshdk/go-junit"
)

// maxTestCase is how much of one testcase element is read, in bytes.
const maxTestCase = 256 << 10

// xmlReader reads a JUnit XML report one testcase at a time, so that the report
// may be of any size, or cut short.
type xmlReader struct {
	*scan
	open    bool   // within a report
	closed  bool   // the last suite has ended, and no other has begun
	inCase  bool   // within a testcase
	element []byte // the current testcase, up to maxTestCase
	carry   string // an unfinished tag at the end of the last piece
}

func (r *xmlReader) read(line string) bool {
	if r.open && !r.inCase && startsRun(line) {
		r.open = false
	}
	if !r.feed(line) {
		return false
	}
	r.feed("\n")
	r.open = !r.closed
	return true
}

// feed takes the next piece of output, and reports whether it is part of a report.
func (r *xmlReader) feed(text string) bool {
	if !r.open && (!hasPrefix(unindent(text), "<?xml", "<testsuite", "<testcase ") || !contains(text, "<testsuite", "<testcase ")) {
		return false
	}
	text, r.carry, r.open = r.carry+text, "", true
	for text != "" {
		end := strings.IndexByte(text, '>') + 1
		if end == 0 {
			if start := strings.LastIndexByte(text, '<'); start >= 0 && len(text)-start < maxLine {
				text, r.carry = text[:start], text[start:]
			}
			end = len(text)
		}
		r.take(text[:end])
		text = text[end:]
	}
	return true
}

// take reads text that has at most one ">", at its end.
func (r *xmlReader) take(text string) {
	if start := strings.Index(text, "<testcase "); start >= 0 {
		r.inCase, r.closed, r.element, text = true, false, r.element[:0], text[start:]
	}
	if !r.inCase {
		r.closed = contains(text, "</testsuite") || r.closed && !contains(text, "<testsuite")
		return
	}
	if len(r.element) < maxTestCase {
		r.element = append(r.element, text...)
	}
	if strings.HasSuffix(text, "</testcase>") || strings.HasSuffix(text, "/>") && !slices.Contains(r.element[1:], '<') {
		r.release()
	}
}

// release records the current testcase.
func (r *xmlReader) release() {
	if !r.inCase {
		return
	}
	r.inCase = false
	element, _, cut := strings.Cut(string(r.element), "<system-")
	if cut { // Captured output comes last, and is what makes an element too long.
		element += "</testcase>"
	} else if len(element) >= maxTestCase && !strings.HasSuffix(element, "</testcase>") {
		element = closeCase(element)
	}
	suites, err := junit.Ingest([]byte("<testsuite>" + element + "</testsuite>"))
	if err != nil || len(suites) == 0 {
		r.truncated = true
		return
	}
	for _, t := range suites[0].Tests {
		r.record(t)
	}
}

// closeCase makes whole a testcase that was cut short in the message or the text of its failure.
func closeCase(element string) string {
	element = strings.ToValidUTF8(element, "")
	last := func(s string) int { return strings.LastIndex(element, s) }
	name := "failure"
	if last("<error") > last("<failure") {
		name = "error"
	}
	switch {
	case last("<![CDATA[") > last("]]>"):
		element += "]]>"
	case last("&") > last(";"):
		element = element[:last("&")]
	}
	switch {
	case last("<"+name) > last(">"):
		element += `"/>`
	case last("<"+name) > last("</"+name):
		element += "</" + name + ">"
	}
	return element + "</testcase>"
}

func (r *xmlReader) record(t junit.Test) {
	name := javaTestName(t.Name)
	problem, failed := errors.AsType[junit.Error](t.Error)
	if !failed {
		r.test(toolJUnit, t.Classname, name, resultOf(string(t.Status)))
		return
	}
	var lines []string
	for line := range strings.Lines(r.redact(cmp.Or(strings.TrimSpace(problem.Body), problem.Message))) {
		lines = append(lines, cleanLine(line))
	}
	message := pytestClass(pytestError(lines))
	if message == "" && (problem.Message == "" || slices.ContainsFunc(lines, isFrame)) {
		message = javaMessage(lines)
	}
	if message == "" {
		message = gist(strings.Split(r.redact(problem.Message), "\n"))
	}
	r.fail(testFinding(toolJUnit, t.Classname, name, message, lines))
}
