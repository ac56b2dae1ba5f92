package testrun

import (
	"cmp"
	"strings"
)

const toolJest = "jest"

// jestReader reads Jest's default reporter.
type jestReader struct {
	*scan
	file    string
	listing bool // in the tree of tests that follows a file's verdict
	suites  outline
}

var (
	jestFile   = pattern{expr: `^ ?(PASS|FAIL) +(?:\S+ +)??(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$`}
	jestListed = pattern{expr: `^ +([✓√✕×○✎]) (?:skipped |todo )?(.*?)(?: \([\d.]+ m?s\))?$`}
	jestTotals = pattern{prefix: "Tests: ", expr: `^Tests: +(.*\d+ total)$`}
	jsTestFile = pattern{needle: "at ", expr: `([^\s(]+\.(?:test|spec)\.[cm]?[jt]sx?):\d`}
)

func (r *jestReader) read(line string) bool {
	if hasPrefix(unindent(line), "PASS ", "FAIL ") {
		if m := jestFile.match(line); m != nil {
			r.file, r.listing, r.suites = m[2], true, nil
			if m[1] == "PASS" {
				r.pass(toolJest, r.file)
			}
			return true
		}
	}
	if title, ok := strings.CutPrefix(line, "  ● "); ok {
		r.listing = false
		r.collectFailure(line, title)
		return true
	}
	if m := jestTotals.match(line); m != nil {
		r.summarize(toolJest, countsBefore(m[1]))
		r.file = ""
		return true
	}
	r.listing = r.listing && isIndented(line)
	if r.listing {
		r.readListed(line)
	}
	return r.listing
}

func (r *jestReader) readListed(line string) {
	m := jestListed.match(line)
	if m == nil {
		r.suites.enter(indentOf(line), unindent(line))
		return
	}
	r.suites.leave(indentOf(line))
	if name, result := r.suites.name(m[2]), resultOf(m[1]); result == Failed {
		r.mention(testFinding(toolJest, r.file, name, "", []string{line}))
	} else {
		r.test(toolJest, r.file, name, result)
	}
}

func (r *jestReader) collectFailure(header, title string) {
	if hasPrefix(title, "Console", "Cannot log after") {
		r.skip(deeperThan(header))
		return
	}
	r.collect(header, deeperThan(header), func(lines []string) {
		file := r.file
		if m := jsTestFile.first(lines); m != nil {
			file = cmp.Or(file, m[1]) // The file's verdict may have been cut off.
		}
		switch message := gist(lines[1:]); {
		case file == "": // Other programs print bullets too.
			r.unclaimed.add(lines...)
		case title == "Test suite failed to run":
			r.fail(buildFinding(toolJest, file, message, lines))
		default:
			r.fail(testFinding(toolJest, file, strings.ReplaceAll(title, " › ", " > "), message, lines))
		}
	})
}
