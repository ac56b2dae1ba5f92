package testrun

import "strings"

const toolPyright = "pyright"

// pyrightReader reads Pyright, which puts a finding's rule at the end of its last line.
type pyrightReader struct{ *scan }

var (
	pyrightIssue  = pattern{needle: " - ", expr: `^ *(\S.*\.(?:pyi?|ipynb)):\d+:\d+ - (error|warning|information): (.+)`}
	pyrightRule   = pattern{needle: "(report", expr: ` \((report\w+)\)$`}
	pyrightTotals = pattern{needle: " warning", expr: `^\d+ errors?, \d+ warnings?, \d+ (?:informations?|notes?)$`}
)

func (r *pyrightReader) read(line string) bool {
	if pyrightTotals.matches(line) {
		r.saw(toolPyright)
		return true
	}
	m := pyrightIssue.match(line)
	if m == nil {
		return false
	}
	r.collect(line, func(next string) bool { return indentOf(next) > indentOf(line) }, func(lines []string) {
		if m[2] != "error" {
			return
		}
		f := buildFinding(toolPyright, m[1], pyrightRule.replace(m[3], ""), lines)
		if rule := pyrightRule.first(lines); rule != nil {
			f.rule = rule[1]
		}
		f.message = strings.TrimPrefix(f.rule+": "+f.message, ": ")
		r.fail(f)
	})
	return true
}
