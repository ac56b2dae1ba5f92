package testrun

import (
	"slices"
	"strings"
)

const toolRSpec = "rspec"

// rspecReader reads RSpec's totals and files that it cannot load. Its failures are numbered: see [numberedReader].
type rspecReader struct{ *scan }

var (
	rspecTotals = pattern{needle: " example", expr: `^(\d+) examples?, (\d+ failures?.*)`}
	rspecListed = pattern{prefix: "rspec ", expr: `^rspec '?(\S+?\.rb)(?::\d+|\[[\d:]+\])'? # (.+)`}
	rspecLoad   = pattern{prefix: "An error occurred while loading ", expr: `^An error occurred while loading (\S+)\.$`}
	rspecFrame  = pattern{needle: "_spec.rb:", expr: `^ *# (\S+_spec\.rb):\d`}
)

func (r *rspecReader) read(line string) bool {
	if m := rspecTotals.match(line); m != nil {
		results, _, _ := strings.Cut(m[2], " occurred outside")
		r.summarize(toolRSpec, countsBefore(results).outOf(number(m[1])))
	} else if m := rspecListed.match(line); m != nil {
		r.mention(testFinding(toolRSpec, m[1], m[2], "", []string{line}))
	} else if m := rspecLoad.match(line); m != nil {
		r.collect(line, until("An error occurred ", "No examples found", "Finished in ", "Run options"), func(lines []string) {
			r.fail(buildFinding(toolRSpec, m[1], rspecMessage(lines[1:]), lines))
		})
	} else if hasPrefix(line, "Pending: (Failures listed here are expected") {
		r.skip(deeperThan(line))
	} else {
		return false
	}
	return true
}

func rspecFailure(title string, lines []string) (finding, bool) {
	start := slices.IndexFunc(lines, startingWith("Failure/Error:"))
	if start < 0 {
		return finding{}, false
	}
	file := ""
	for _, line := range lines {
		if m := rspecFrame.match(line); m != nil {
			file = m[1]
		}
	}
	return testFinding(toolRSpec, file, title, rspecMessage(lines[start:]), lines), true
}

// rspecMessage returns the message in lines, which open with "Failure/Error:" and the source that failed.
func rspecMessage(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	source, rest := strings.TrimPrefix(unindent(lines[0]), "Failure/Error:"), lines[1:]
	if blank := slices.Index(rest, ""); source == "" && blank >= 0 {
		rest = rest[blank:]
	}
	rest = before(rest, startingWith("# ", "(compared using", "Diff:", "Did you mean?"))
	if i := slices.IndexFunc(rest, isUnderlining); i > 0 { // Ruby quotes the source again.
		rest = rest[:i-1]
	}
	return gist(rest)
}
