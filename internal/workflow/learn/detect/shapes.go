package detect

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"annals/internal/code"
	"annals/internal/testrun"
	"annals/internal/text"
)

// shapes are the common ways to print a finding, for linters that package testrun has no reader for.
// Where a shape has no file, that is on the line before or after.
var shapes = sync.OnceValue(func() []*regexp.Regexp {
	const (
		place   = `(?P<file>[^\s:(]+)[:(]\d+(?:[:,]\d+)?\)?`
		level   = `(?:(?:error|warning|note): )?`
		message = `(?P<message>.+?)`
		// A rule's name has a separator, a digit or a second capital, which a last word in brackets mostly lacks.
		rule = `(?P<rule>[@\w-]+[-_/:][\w/:-]*\w|[A-Z]+\d+|[A-Z][a-z]+[A-Z]\w+)`
	)
	var compiled []*regexp.Regexp
	for _, shape := range []string{
		`^` + place + `: [CWEFR]: (?:\[\w+\] )?` + rule + `: ` + message + `$`,                       // RuboCop
		`^` + place + `: (?:error|warning) (?P<rule>(?:CA|SA|IDE|S)\d+): ` + message + `(?: \[.*)?$`, // .NET analyzers
		`^(?:\[\w+\] )?` + place + `: ` + level + message + ` [\[(]` + rule + `(?:,\S+\]|[\])])$`,    // Pylint, SwiftLint, ktlint, clang-tidy, Checkstyle
		`^(?:info|warning|error) • ` + message + ` • ` + place + ` • ` + rule + `$`,                  // Flutter
		`^(?:info|warning|error) - ` + place + ` - ` + message + ` - ` + rule + `$`,                  // Dart
		`^\d+:\d+ +Error: ` + message + `  +` + rule + `$`,                                           // Next.js
		`^[×x] [\w-]+\(` + rule + `\): ` + message + `$`,                                             // Oxlint
		`^error\[(?P<rule>[a-z]+(?:-[a-z]+)+)\]: ` + message + `$`,                                   // deno lint, ty
		`^\^[-^]* (?P<rule>SC\d+)(?: \(\w+\))?: ` + message + `$`,                                    // ShellCheck
	} {
		compiled = append(compiled, regexp.MustCompile(shape))
	}
	return compiled
})

// findingsByShape reads the findings of a linter by the shape of its lines.
func findingsByShape(output string) []Finding {
	const longestLine, most = 400, 200
	var findings []Finding
	var heading string
	lines := strings.Split(testrun.Plain(output), "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if len(line) > longestLine || len(findings) == most {
			continue
		}
		heading = cmp.Or(headingFile(line), heading)
		f, found := findingOn(line)
		if !found {
			continue
		}
		if f.File == "" && i+1 < len(lines) {
			f.File = pointedFile(lines[i+1])
		}
		f.File = strings.TrimPrefix(cmp.Or(f.File, heading), "./")
		if code.IsProgram(f.File) && !isVendored(f.File) && !isCompileError(f.Rule) {
			findings = append(findings, f)
		}
	}
	return findings
}

func findingOn(line string) (Finding, bool) {
	if !mayBeFinding(line) {
		return Finding{}, false
	}
	for _, shape := range shapes() {
		groups := shape.FindStringSubmatch(line)
		if groups == nil {
			continue
		}
		f := Finding{Rule: groups[shape.SubexpIndex("rule")], Message: text.Line(withoutHome(groups[shape.SubexpIndex("message")]), messageBytes)}
		if i := shape.SubexpIndex("file"); i >= 0 {
			f.File = groups[i]
		}
		// A Go test's log line has a place too, and may end in anything. So may a compiler's heading.
		isLog := strings.HasSuffix(f.File, "_test.go") && !strings.ContainsAny(f.Rule, "0123456789")
		return f, !isLog && !strings.HasPrefix(f.Message, ":")
	}
	return Finding{}, false
}

// mayBeFinding spares most lines the patterns.
func mayBeFinding(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	isPlace := strings.HasSuffix(first, ":") && strings.ContainsAny(first, "0123456789")
	hasLevel := text.Among(first, "info warning error × x [ERROR] [WARN] [WARNING]") || strings.HasPrefix(first, "error[") || strings.HasPrefix(first, "^")
	return isPlace || hasLevel || strings.HasPrefix(strings.TrimSpace(rest), "Error: ")
}

// headingFile returns the file of a line that opens the findings in one: `./app/page.tsx`, or `In run.sh line 3:`.
func headingFile(line string) string {
	words := strings.SplitN(line, " ", 4)
	switch {
	case len(words) == 1 && strings.HasPrefix(line, "./"):
		return line
	case len(words) == 4 && words[0] == "In" && words[2] == "line":
		return words[1]
	}
	return ""
}

// pointedFile returns the file of a line such as `--> a.py:3:1` or `╭─[a.ts:3:1]`.
func pointedFile(line string) string {
	for _, pointer := range []string{"--> ", "╭─[", ",-["} {
		if place, found := strings.CutPrefix(strings.TrimSpace(line), pointer); found {
			file, _, _ := strings.Cut(place, ":")
			return file
		}
	}
	return ""
}
