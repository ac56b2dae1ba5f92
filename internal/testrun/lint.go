package testrun

import (
	"strings"
	"unicode"
)

const (
	toolGolangci = "golangci-lint"
	toolESLint   = "eslint"
	toolRuff     = "ruff"
)

// lintReader reads golangci-lint, ESLint's stylish format and Ruff.
type lintReader struct {
	*scan
	file string // the last line that was only a path: ESLint's heading
}

var (
	golangciIssue = pattern{needle: ".go:", expr: `^(\S+\.go):\d+(?::\d+)?: (.+) \(([a-z][a-z0-9_]+)\)$`}
	eslintIssue   = pattern{needle: ":", expr: `^ +\d+:\d+ +(error|warning) +(.+?)(?:  +(\S+))?$`}
	ruffConcise   = pattern{needle: ".py", expr: `^(\S+\.pyi?):\d+:\d+: ([A-Z]+\d+|invalid-syntax:|SyntaxError:) (?:\[\*\] )?(.+)`}
	ruffFull      = pattern{expr: `^([A-Z]+\d{3,4}|invalid-syntax:) (?:\[\*\] )?(.+)`}
)

func (r *lintReader) read(line string) bool {
	if m := golangciIssue.match(line); m != nil {
		r.collect(line, bareQuotation(), func(lines []string) {
			r.fail(lintFinding(toolGolangci, m[1], m[3], m[3]+": "+m[2], lines))
		})
	} else if m := ruffConcise.match(line); m != nil {
		r.collect(line, isQuotation, func(lines []string) {
			r.fail(lintFinding(toolRuff, m[1], strings.TrimSuffix(m[2], ":"), m[2]+" "+m[3], lines))
		})
	} else {
		return r.readClean(line) || r.readRuffFull(line) || r.readESLint(line)
	}
	return true
}

func (r *lintReader) readClean(line string) bool {
	switch line {
	case "All checks passed!":
		r.saw(toolRuff)
	case "0 issues.":
		r.saw(toolGolangci)
	default:
		return false
	}
	return true
}

func (r *lintReader) readRuffFull(line string) bool {
	digits := strings.TrimLeftFunc(line, unicode.IsUpper)
	startsWithCode := digits != line && hasShape(digits, "000")
	if !startsWithCode && !hasPrefix(line, "invalid-syntax:") {
		return false
	}
	m := ruffFull.match(line)
	if m == nil {
		return false
	}
	r.collect(line, isQuotation, func(lines []string) {
		if at := arrow.first(lines); at != nil {
			r.fail(lintFinding(toolRuff, at[1], strings.TrimSuffix(m[1], ":"), m[1]+" "+m[2], lines))
		} else {
			r.unclaimed.add(lines...)
		}
	})
	return true
}

func (r *lintReader) readESLint(line string) bool {
	if !isIndented(line) {
		r.file = ""
		if isAbsolute(slashed(line)) || !contains(line, " ") {
			r.file = line
		}
		return false
	}
	if !hasShape(unindent(line), "0") {
		return false
	}
	m := eslintIssue.match(line)
	if m == nil {
		return false
	}
	r.saw(toolESLint)
	if m[1] == "error" {
		r.fail(lintFinding(toolESLint, r.file, m[3], strings.TrimPrefix(m[3]+": "+m[2], ": "), []string{r.file, line}))
	}
	return true
}
