package testrun

import (
	"slices"
	"strings"
)

const toolMocha = "mocha"

// mochaReader reads Mocha's totals. Its failures are numbered: see [numberedReader].
type mochaReader struct{ *scan }

var mochaTotal = pattern{prefix: " ", needle: "ing", expr: `^  (\d+) (passing|failing|pending)(?: \(\w+\))?$`}

func (r *mochaReader) read(line string) bool {
	m := mochaTotal.match(line)
	if m != nil {
		r.summarize(toolMocha, countsBefore(m[1]+" "+m[2]))
	}
	return m != nil
}

// mochaFailure reads an entry whose heading goes on, a suite to a line, to the test's title and a colon.
func mochaFailure(title string, lines []string) (finding, bool) {
	const titleIndent = len("       ")
	names, body := []string{title}, lines[1:]
	for !strings.HasSuffix(names[len(names)-1], ":") {
		if len(body) == 0 || indentOf(body[0]) < titleIndent {
			return finding{}, false
		}
		names, body = append(names, unindent(body[0])), body[1:]
	}
	message := gist(before(body, startingWith("+ expected - actual")))
	first, _, _ := strings.Cut(message, "\n")
	bodyIsIndented := isIndented(strings.TrimLeft(strings.Join(body, "\n"), "\n"))
	if !bodyIsIndented || !contains(first, "Error", "Exception") {
		return finding{}, false
	}
	name := strings.TrimSuffix(strings.Join(names, " > "), ":")
	return testFinding(toolMocha, outermostFile(body), name, nodeErrorID.replace(message, "$1:"), lines), true
}

// outermostFile returns the project's file at the bottom of a stack, which is the test's own.
func outermostFile(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if file := fileOn(line); file != "" {
			return file
		}
	}
	return ""
}
