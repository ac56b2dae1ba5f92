package testrun

import (
	"cmp"
	"encoding/xml"
	"html"
	"slices"
	"strings"
)

// xmlReader reads a JUnit XML report as it comes, so that the report may be of any size, or cut short.
type xmlReader struct {
	*scan
	tokens xmlTokenizer
	open   bool     // within a report
	closed bool     // the last suite has ended, and no other has begun
	test   *xmlCase // the testcase that is open
}

// An xmlCase is what has been read of a testcase element.
type xmlCase struct {
	class, name string
	result      Result
	message     string
	body        []byte
	inFailure   bool // within the first failure or error element
}

func (r *xmlReader) read(line string) bool {
	if r.open && r.test == nil && !r.tokens.inMarkup() && startsRun(line) {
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
	if !r.open && !startsXMLReport(text) {
		return false
	}
	r.open = true
	r.tokens.write(text, r.take)
	return true
}

func startsXMLReport(text string) bool {
	return hasPrefix(unindent(text), "<?xml", "<testsuite", "<testcase") && contains(text, "<testsuite", "<testcase")
}

func isSuiteElement(name string) bool { return name == "testsuite" || name == "testsuites" }

func isFailureElement(name string) bool { return name == "failure" || name == "error" }

func (r *xmlReader) take(kind xmlKind, token string) {
	switch {
	case kind == xmlTag:
		r.takeTag(token)
	case r.test == nil || !r.test.inFailure || len(r.test.body) >= maxXMLToken:
	case kind == xmlText:
		r.test.body = append(r.test.body, html.UnescapeString(token)...)
	case kind == xmlCData:
		r.test.body = append(r.test.body, token...)
	}
}

func (r *xmlReader) takeTag(tag string) {
	if name, isEnd := strings.CutPrefix(tag, "/"); isEnd {
		r.end(strings.TrimSpace(name))
		return
	}
	name := tag[:strings.IndexAny(tag+" ", " \t\n/")]
	switch {
	case isSuiteElement(name):
		r.closed = false
	case name == "testcase":
		r.endCase()
		attributes := xmlAttributes(tag)
		r.closed = false
		r.test = &xmlCase{class: attributes["classname"], name: javaTestName(attributes["name"]), result: Passed}
	case r.test == nil || r.test.result == Failed:
		return
	case isFailureElement(name):
		r.test.result = Failed
		r.test.message = xmlAttributes(tag)["message"]
		r.test.inFailure = true
	case name == "skipped":
		r.test.result = Skipped
	}
	if strings.HasSuffix(tag, "/") {
		r.end(name)
	}
}

func (r *xmlReader) end(name string) {
	switch {
	case isSuiteElement(name):
		r.closed = true
	case name == "testcase":
		r.endCase()
	case r.test != nil && isFailureElement(name):
		r.test.inFailure = false
	}
}

// xmlAttributes returns a start tag's attributes. Reporters let control characters through, which XML forbids.
func xmlAttributes(tag string) map[string]string {
	tag = forbiddenReference.replace(strings.ToValidUTF8(tag, ""), "")
	decoder := xml.NewDecoder(strings.NewReader("<" + tag + ">"))
	decoder.Strict = false
	token, _ := decoder.RawToken() // a broken tag has no attributes
	start, _ := token.(xml.StartElement)
	attributes := map[string]string{}
	for _, a := range start.Attr {
		attributes[a.Name.Local] = a.Value
	}
	return attributes
}

var forbiddenReference = pattern{needle: "&#", expr: `&#(?:27|x1[bB]);\[[\d;]*m|&#(?:[0-8]|1[124-9]|2\d|3[01]|x0?[0-8bBcCeEfF]|x1[[:xdigit:]]);`}

// release records a testcase that the output ended in.
func (r *xmlReader) release() {
	if r.test == nil {
		return
	}
	r.tokens.flush(r.take)
	r.truncated = true
	if r.test != nil && r.test.result != Passed { // What was cut off may have been its failure.
		r.endCase()
	}
}

func (r *xmlReader) endCase() {
	t := r.test
	r.test = nil
	if t == nil {
		return
	}
	if t.result != Failed {
		r.scan.test(toolJUnit, t.class, t.name, t.result)
		return
	}
	var lines []string
	for line := range strings.Lines(r.redact(cmp.Or(strings.TrimSpace(string(t.body)), t.message))) {
		lines = append(lines, cleanLine(line))
	}
	message := pytestClass(pytestError(lines))
	bodyHasMessage := t.message == "" || slices.ContainsFunc(lines, isFrame)
	if message == "" && bodyHasMessage {
		message = javaMessage(before(lines, startingWith("- Expected"))) // without Vitest's diff, as on its console
	}
	if message == "" {
		message = gist(strings.Split(r.redact(t.message), "\n"))
	}
	r.fail(testFinding(toolJUnit, t.class, t.name, message, lines))
}
