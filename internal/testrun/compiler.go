package testrun

import (
	"cmp"
	"path"
	"strings"
)

const (
	toolCC    = "cc" // gcc or clang, whose errors look alike
	toolJavac = "javac"
)

// compilerReader reads the errors of compilers, type checkers and linkers.
type compilerReader struct {
	*scan
	lints map[string]string // by how their messages start: rustc names a lint only the first time
}

// A diagnostic is one tool's form of error line. Its pattern's groups are the
// file, which may be empty, and the message.
type diagnostic struct {
	tool string // "" when the file's extension tells
	pattern
}

var diagnostics = [...]diagnostic{
	{toolGo, pattern{needle: ".go:", expr: `^(?:vet: )?(\S+\.go):\d+:\d+: (.+)`}},
	{"tsc", pattern{needle: "error TS", expr: `^(?:(\S.*?)(?:\(\d+,\d+\):|:\d+:\d+ -) )?error (TS\d+: .+)`}},
	{toolDotnet, pattern{needle: ": error ", expr: `^ *(\S.*?)(?:\(\d+,\d+\)| ): error ([A-Z]{2,}\d{3,}: .+?)(?: \[\S.*proj[^\]]*\])?$`}},
	{toolMaven, pattern{prefix: "[ERROR] ", needle: ":[", expr: `^\[ERROR\] (\S.*?\.\w+):\[\d+,\d+\] (?:error: )?(.+)`}},
	{"kotlinc", pattern{prefix: "e: ", expr: `^e: (\S+\.kts?):(?:\d+:\d+| \(\d+, \d+\):) (.+)`}},
	{toolCargo, pattern{needle: ".rs:", expr: `^(\S+\.rs):\d+:\d+: (error\b[^:]*: .+?)(?:: (?:not found in|expected|help:) .*)?$`}},
	{"", pattern{needle: "error: ", expr: `^\s*((?:[A-Z]:)?[^\s:]+\.[\w+]+):\d+(?::\d+)?: (?:fatal )?error: (.+)`}},
	{"ld", pattern{needle: "undefined ", expr: `^(?:\S.*: )()(undefined (?:reference to|symbol:) .+)`}},
	{"ld", pattern{needle: "multiple definition", expr: `^\S.*: ()(multiple definition of [^;]+)`}},
	{"ld", pattern{needle: "ld: ", expr: `^(?:\S*/)?ld: ()((?:cannot find|library not found|symbol\(s\) not found) .+)`}},
}

var (
	rustError   = pattern{prefix: "error", expr: `^error(?:\[E\d+\])?: `}
	arrow       = pattern{needle: "--> ", expr: `^ *--> (.+?):\d+:\d+$`}
	warningLine = pattern{needle: "warning: ", expr: `^\S+:\d+(?::\d+)?: warning: `}
	javaSymbol  = pattern{needle: "symbol:", expr: `\bsymbol: +(.+)`}
	javaPackage = pattern{needle: ".", expr: `\b(?:[a-z]\w*\.)+([A-Z])`}
	suggestion  = pattern{needle: "id you mean ", expr: `[;.] [Dd]id you mean .*`}
)

func (r *compilerReader) read(line string) bool {
	if !strings.Contains(line, ":") {
		return false
	}
	for i := range diagnostics {
		d := &diagnostics[i]
		if m := d.match(line); m != nil {
			if m[2] == "too many errors" {
				return true
			}
			tool := cmp.Or(d.tool, compilerOf(m[1]))
			r.collect(line, explanation(tool), func(lines []string) {
				f := buildFinding(tool, m[1], compilerMessage(m[1], m[2], lines), lines)
				f.rule = ruleIn(m[2])
				r.fail(f)
			})
			return true
		}
	}
	switch {
	case rustError.matches(line) && !isEcho(strings.ToLower(line)):
		r.collect(line, isQuotation, r.failRust)
	case warningLine.matches(line):
		r.skip(isQuotation) // The quoted source may look like anything.
	default:
		return false
	}
	return true
}

// failRust records an "error:" line that points into a file. Many programs
// print one that does not, and that is left to the general reader.
func (r *compilerReader) failRust(lines []string) {
	m := arrow.first(lines)
	if m == nil {
		r.unclaimed.add(lines...)
		return
	}
	f := buildFinding(toolCargo, m[1], lines[0], lines)
	f.rule = cmp.Or(ruleIn(lines[0]), r.lintOf(lines))
	r.fail(f)
}

var (
	// The code comes first, or in brackets at the end as with mypy and gcc.
	errorCode  = pattern{expr: `^(?:error\[)?([A-Z]+\d{3,})\]?: |\s\[(?:-Werror[=,](?:-W)?)?([a-z][a-z-]+)\]$`}
	clippyLink = pattern{needle: "rust-clippy", expr: `index\.html#(\w+)`}
	rustLint   = pattern{needle: "#[", expr: "^ *= (?:help|note): .*`#\\[(?:allow|deny|forbid)\\(([\\w:]+)\\)\\]`"}
)

// ruleIn returns the code that a compiler's message carries, or "".
func ruleIn(message string) string {
	if m := errorCode.match(message); m != nil {
		return m[1] + m[2]
	}
	return ""
}

// lintOf returns the lint of Clippy's or rustc's that an error is of, or "".
func (r *compilerReader) lintOf(lines []string) string {
	if m := clippyLink.first(lines); m != nil {
		return "clippy::" + m[1]
	}
	start, _, _ := strings.Cut(lines[0], "`")
	if m := rustLint.first(lines); m != nil && len(r.lints) < maxFailures {
		if r.lints == nil {
			r.lints = map[string]string{}
		}
		r.lints[start] = m[1]
	}
	return r.lints[start]
}

func compilerOf(file string) string {
	switch path.Ext(file) {
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".m", ".mm":
		return toolCC
	case ".java":
		return toolJavac
	case ".py", ".pyi":
		return "mypy"
	}
	return ""
}

// isQuotation reports whether line quotes source or adds a note under an error.
func isQuotation(line string) bool {
	isNote := isIndented(line) && !startsRun(line) && !contains(line, ": error: ")
	return isNote || quotedSource.matches(line)
}

// bareQuotation is [isQuotation] for tools whose first line of source has no margin.
func bareQuotation() func(string) bool {
	first := true
	return func(line string) bool {
		isBare := first && line != "" && !contains(line, ": ") && !strings.HasSuffix(line, ":") && !startsRun(line)
		first = false
		return isBare || isQuotation(line)
	}
}

// explanation holds the lines under a compiler's error.
func explanation(tool string) func(string) bool {
	switch tool {
	case toolGo, toolDotnet:
		return func(line string) bool { return hasPrefix(line, "\t") }
	case toolMaven:
		return func(line string) bool { return isIndented(strings.TrimPrefix(line, "[ERROR] ")) }
	case toolCC, toolJavac:
		return bareQuotation()
	}
	return isQuotation
}

// compilerMessage drops the guess at a fix, which depends on nearby code, and
// gives a Java error the same form under javac, Maven and Gradle.
func compilerMessage(file, message string, lines []string) string {
	if path.Ext(file) != ".java" {
		return strings.TrimSuffix(suggestion.replace(message, ""), ".")
	}
	if m := javaSymbol.first(lines); m != nil {
		message += ": " + m[1]
	}
	return javaPackage.replace(message, "$1")
}
