package rule

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"annals/internal/testrun"
	"annals/internal/text"
)

// result is how one run of a check ended.
type result struct {
	code    int
	output  string // its end
	report  testrun.Report
	absent  []string // files that the command names, and that were not there
	old     bool     // it ran at a commit
	carried bool     // with today's tests
}

// missing says what a check lacked, if its result shows that and not the bug. recorded is what is known of the bug.
func (r result) missing(recorded string) string {
	const notExecutable, notFound = 126, 127
	has := func(kind testrun.Kind) bool {
		return slices.ContainsFunc(r.report.Failures, func(f testrun.Failure) bool { return f.Kind == kind })
	}
	lacks := func(line string) bool {
		phrase := absence().FindString(line)
		if phrase == "" && r.old {
			phrase = unwritten().FindString(line)
		}
		return phrase != "" && !strings.Contains(strings.ToLower(recorded), strings.ToLower(phrase))
	}
	switch {
	case r.report.NoTests:
		return "it finds no test to run"
	case r.code == 0:
		return ""
	case has(testrun.KindTest):
		showsBug := func(f testrun.Failure) bool { return f.Kind == testrun.KindTest && !lacks(f.Class) }
		if !r.old || slices.ContainsFunc(r.report.Failures, showsBug) {
			return ""
		}
		return r.report.Failures[0].Class
	case len(r.absent) > 0:
		return "there is no " + r.absent[0]
	case r.carried && has(testrun.KindBuild):
		return "today's test does not build there"
	}
	for line := range strings.Lines(r.output) {
		if lacks(line) {
			return text.Line(line, 200)
		}
	}
	if r.code == notExecutable || r.code == notFound {
		return "a program was not found"
	}
	return ""
}

// absence is how tools say that what they were asked to run is not there.
var absence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?i)no such file or directory|command not found|can't open file|cannot open |cannot find module|no module named|missing script|" +
		"no rule to make target|no makefile found|directory not found|matched no packages|no go files in|cannot find main module|" +
		"does not contain main module|no test target named|could not find `cargo.toml`|not found in root project|enoent")
})

// unwritten is how languages without a compiler say that a check calls code which is not there yet.
var unwritten = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`cannot import name|module '[\w.]+' has no attribute|unexpected keyword argument|fixture '\w+' not found|` +
		`is not a (?:function|constructor)|does not provide an export named|uninitialized constant`)
})

// tail parses all of a command's output, and keeps its end.
type tail struct {
	parser *testrun.Parser
	bytes  []byte
}

func (t *tail) Write(b []byte) (int, error) {
	const kept = 1500
	t.bytes = append(t.bytes, b[max(len(b)-kept, 0):]...)
	if len(t.bytes) > kept {
		t.bytes = t.bytes[len(t.bytes)-kept:]
	}
	return t.parser.Write(b)
}
