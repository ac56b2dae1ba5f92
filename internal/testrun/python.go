package testrun

import (
	"cmp"
	"slices"
	"strings"
)

const (
	toolUnittest    = "unittest"
	pythonTraceback = "Traceback (most recent call last):"
)

// pythonException returns the first line of the last exception in lines, or "".
func pythonException(lines []string) (exception string) {
	inTraceback := false
	for _, line := range lines {
		switch {
		case line == pythonTraceback:
			inTraceback = true
		case inTraceback && line != "" && !isIndented(line):
			exception, inTraceback = line, false
		}
	}
	return exception
}

// unittestReader reads Python's unittest.
type unittestReader struct {
	*scan
	module, name string // the test that -v has named and not yet given a result
	ran          int    // the count of a summary whose verdict is still to come
}

var (
	unittestName    = pattern{needle: " (", expr: `^(?:(FAIL|ERROR): )?(\w+) \((\w+(?:\.\w+)+|\w+)\)( [(\[].*[)\]])?(?: \.\.\..*)?$`}
	unittestResult  = pattern{needle: " ... ", expr: ` \.\.\. (ok|FAIL|ERROR|skipped|expected failure)(?: ['"].*)?$`}
	unittestRan     = pattern{prefix: "Ran ", expr: `^Ran (\d+) tests? in `}
	unittestVerdict = pattern{expr: `^(?:OK|FAILED)(?: \(.*\))?$`}
)

func (r *unittestReader) read(line string) bool {
	if m := unittestRan.match(line); m != nil {
		r.ran = number(m[1])
		return true
	}
	if r.ran > 0 && unittestVerdict.matches(line) {
		verdict := strings.ReplaceAll(line, "expected failures", "skipped")
		r.summarize(toolUnittest, countsAfter(verdict).outOf(r.ran))
		r.ran = 0
		return true
	}
	if hasPrefix(line, "test", "FAIL: ", "ERROR: ") {
		if m := unittestName.match(line); m != nil {
			// Since Python 3.11 the brackets repeat the method's name.
			r.module, r.name = strings.TrimSuffix(m[3], "."+m[2]), m[2]+m[4]
			if m[1] != "" {
				r.collectFailure(line)
				return true
			}
		}
	}
	if r.name == "" {
		return false
	}
	m := unittestResult.match(line)
	if m == nil {
		return false
	}
	if result := cmp.Or(resultOf(m[1]), Skipped); result != Failed {
		r.test(toolUnittest, r.module, r.name, result)
	} else if !isIndented(line) { // An indented result is a subtest's.
		r.mention(testFinding(toolUnittest, r.module, r.name, "", []string{line}))
	}
	r.name = ""
	return true
}

func (r *unittestReader) collectFailure(header string) {
	module, name := r.module, r.name
	r.name = ""
	r.collect(header, until("======", "Ran "), func(lines []string) {
		switch {
		case !slices.ContainsFunc(lines, func(line string) bool { return hasPrefix(line, "------") }):
			r.unclaimed.add(lines...) // a log line of the same form
		case hasPrefix(module, "unittest.loader."):
			r.fail(buildFinding(toolUnittest, name, pythonException(lines), lines))
		default:
			r.fail(testFinding(toolUnittest, module, name, pythonException(lines), lines))
		}
	})
}
