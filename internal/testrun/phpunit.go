package testrun

import "strings"

const toolPHPUnit = "phpunit"

// phpunitReader reads PHPUnit's console.
type phpunitReader struct {
	*scan
	harmless bool // in a list of skipped or risky tests, or of warnings
}

var (
	phpunitList   = pattern{prefix: "There w", expr: `^There (?:was|were) \d+ ([\w ]+):$`}
	phpunitTest   = pattern{needle: "::", expr: `^\d+\) ([\w\\]+)::(\w+(?: with data set (?:#\d+|"[^"]*"))?)`}
	phpunitFrame  = pattern{needle: ".php:", expr: `^\S+\.php:\d+$`}
	phpunitGreen  = pattern{prefix: "OK (", expr: `^OK \((\d+) tests?, \d+ assertions?\)$`}
	phpunitTotals = pattern{prefix: "Tests: ", expr: `^Tests: (\d+), Assertions: \d+(.*)\.$`}
)

func (r *phpunitReader) read(line string) bool {
	if m := phpunitList.match(line); m != nil {
		r.harmless = resultOf(m[1]) != Failed
		return false // Other programs print such lines too.
	}
	if m := phpunitTest.match(line); m != nil {
		r.collectEntry(line, m[1], m[2])
	} else if m := phpunitGreen.match(line); m != nil {
		r.summarize(toolPHPUnit, counts{passed: number(m[1])})
	} else if m := phpunitTotals.match(line); m != nil {
		r.summarize(toolPHPUnit, countsAfter(m[2]).outOf(number(m[1])))
		r.harmless = false
	} else {
		return false
	}
	return true
}

func (r *phpunitReader) collectEntry(heading, class, name string) {
	inEntry := until("There was ", "There were ", "FAILURES!", "ERRORS!", "WARNINGS!", "OK, but", "Tests: ")
	holds := func(line string) bool { return inEntry(line) && line != "--" && !phpunitTest.matches(line) }
	if r.harmless {
		r.skip(holds)
		return
	}
	r.collect(heading, holds, func(lines []string) {
		message := gist(before(lines[1:], phpunitFrame.matches))
		message = strings.Replace(message, "--- Expected\n+++ Actual\n@@ @@\n", "", 1)
		r.fail(testFinding(toolPHPUnit, strings.ReplaceAll(class, `\`, "."), name, message, lines))
	})
}
