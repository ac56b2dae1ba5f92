package testrun

import (
	"cmp"
	"strings"
)

const toolMaven = "maven"

// mavenReader reads Maven and its Surefire and Failsafe plugins.
type mavenReader struct{ *scan }

var (
	surefireTest   = pattern{needle: "<<< ", expr: `^(?:(\S+)\(([\w$.]+)\)|([\w$.]+?)(?:\.([a-z_][\w$]*(?:[(\[{].*?)?))?) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!$`}
	surefireTotals = pattern{prefix: "Tests run: ", expr: `^Tests run: (\d+), (Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?(, Time elapsed.*?(?: in (\S+))?)?$`}
	surefireListed = pattern{prefix: "[ERROR]   ", expr: `^\[ERROR\]   ([A-Z][\w$]*)(?:>\w+)?\.([\w$]+)(?::\d+\S*)? (?:» )?(.*)`}
	mavenGoal      = pattern{prefix: "Failed to execute goal ", expr: `^Failed to execute goal (?:\S+ \(\S+\) )?on project (\S+): (.*?)(?: -> \[Help \d\])?$`}
)

func (r *mavenReader) read(line string) bool {
	text := line
	if hasPrefix(line, "[INFO] ", "[WARNING] ", "[ERROR] ") {
		_, text, _ = strings.Cut(line, " ")
	}
	if m := surefireTotals.match(text); m != nil {
		c := countsAfter(m[2]).outOf(number(m[1]))
		if m[3] == "" {
			r.summarize(toolMaven, c)
		} else if m[4] != "" && c.failed == 0 && c.passed > 0 {
			r.pass(toolMaven, m[4])
		}
	} else if m := surefireTest.match(text); m != nil {
		r.collectJavaTest(toolMaven, line, cmp.Or(m[2], m[3]), cmp.Or(m[1], m[4]))
	} else if m := surefireListed.match(line); m != nil {
		r.mention(testFinding(toolMaven, m[1], m[2], m[3], []string{line}))
	} else if m := mavenGoal.match(text); m != nil {
		r.offerReason(buildFinding(toolMaven, m[1], m[2], []string{line}))
	} else if text == "BUILD SUCCESS" {
		r.saw(toolMaven)
		r.overrule()
	} else {
		return false
	}
	return true
}
