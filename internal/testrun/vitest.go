package testrun

import (
	"cmp"
	"slices"
	"strings"
)

const toolVitest = "vitest"

// vitestReader reads Vitest's default and verbose reporters.
type vitestReader struct {
	*scan
	file string // the file whose tests are being listed
}

// vitestFileExpr matches a test file, after the name of its project if any.
const vitestFileExpr = `(?:\|\S+\| +|\S+  )?(\S+\.[cm]?[jt]sx?)`

var (
	vitestStart     = pattern{prefix: " RUN  v", expr: `^ RUN  v\S+ (.+)`}
	vitestFailure   = pattern{needle: "FAIL  ", expr: `^ ?FAIL +` + vitestFileExpr + `(?: > (.+)| \[ .* \])$`}
	vitestFile      = pattern{prefix: " ", needle: "(", expr: `^ ([✓❯↓]) ` + vitestFileExpr + ` +\(\d+ tests?\b`}
	vitestListed    = pattern{expr: `^ +([✓×↓]) (?:` + vitestFileExpr + ` > )?(.+?)(?: \d+ms)?$`}
	vitestUnhandled = pattern{prefix: "⎯", expr: `^⎯+ (?:Unhandled Rejection|Uncaught Exception) ⎯+$`}
	vitestTotals    = pattern{needle: "Tests  ", expr: `^ *Tests  (\d.*) \(\d+\)$`}
)

func (r *vitestReader) read(line string) bool {
	if m := vitestStart.match(line); m != nil {
		r.saw(toolVitest)
		r.logRoot = slashed(m[1])
	} else if vitestFailure.matches(line) {
		r.collect(line, vitestReport(), r.failAll)
	} else if vitestUnhandled.matches(line) {
		r.collect(line, until("⎯"), func(lines []string) {
			r.fail(testFinding(toolVitest, firstFile(lines), "", vitestMessage(lines[1:]), lines))
		})
	} else if m := vitestFile.match(line); m != nil {
		r.file = m[2]
		if m[1] == "✓" {
			r.pass(toolVitest, r.file)
		}
	} else if m := vitestTotals.match(line); m != nil {
		r.summarize(toolVitest, countsBefore(m[1]))
		r.file = ""
	} else {
		return hasPrefix(unindent(line), "✓ ", "× ", "↓ ") && r.readListed(line)
	}
	return true
}

func (r *vitestReader) readListed(line string) bool {
	m := vitestListed.match(line)
	if m == nil {
		return false
	}
	file := cmp.Or(m[2], r.file)
	if file == "" {
		return false
	}
	name, result := m[3], resultOf(m[1])
	if result != Failed {
		r.test(toolVitest, file, name, result)
		return true
	}
	r.collect(line, func(next string) bool { return hasPrefix(unindent(next), "→ ") }, func(lines []string) {
		r.mention(testFinding(toolVitest, file, name, strings.TrimPrefix(vitestMessage(lines[1:]), "→ "), lines))
	})
	return true
}

// vitestReport holds the headers of all tests that share one error, and that error.
func vitestReport() func(string) bool {
	inHeaders, inError := true, until("⎯", " Test Files ")
	return func(line string) bool {
		inHeaders = inHeaders && vitestFailure.matches(line)
		return inHeaders || inError(line)
	}
}

func (r *vitestReader) failAll(lines []string) {
	body := slices.DeleteFunc(slices.Clone(lines), vitestFailure.matches)
	for _, header := range lines {
		m := vitestFailure.match(header)
		if m == nil {
			return
		}
		shown := append([]string{header}, body...)
		if m[2] == "" {
			r.fail(buildFinding(toolVitest, m[1], vitestMessage(body), shown))
		} else {
			r.fail(testFinding(toolVitest, m[1], m[2], vitestMessage(body), shown))
		}
	}
}

// vitestMessage leaves out the diff: the first line already has both values.
func vitestMessage(lines []string) string {
	message, _, _ := strings.Cut(gist(lines), "\n")
	return message
}
