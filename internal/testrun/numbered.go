package testrun

import "strings"

// numberedReader reads the tools that list their failures under "  1) ", "  2) " and so on.
// Only the lines below such a heading show whose it is.
type numberedReader struct{ *scan }

var numberedHeading = pattern{prefix: " ", needle: ") ", expr: `^  \d+\) (.+)`}

func (r *numberedReader) read(line string) bool {
	m := numberedHeading.match(line)
	if m == nil {
		return false
	}
	r.collect(line, numberedEntry(line), func(lines []string) {
		title := strings.TrimSpace(numberedHeading.replace(lines[0], "$1"))
		for _, read := range []func(string, []string) (finding, bool){playwrightFailure, rspecFailure, mochaFailure} {
			if f, ok := read(title, lines); ok {
				r.fail(f)
				return
			}
		}
		r.unclaimed.add(lines...)
	})
	return true
}

// numberedEntry holds the lines under a heading. Mocha does not indent the later lines of a message.
func numberedEntry(heading string) func(string) bool {
	const maxMessageLines = 40
	isNested, left := deeperThan(heading), 0
	titled := strings.HasSuffix(heading, ":")
	return func(line string) bool {
		switch {
		case isFrame(line):
			titled, left = false, 0
		case titled && isIndented(line) && contains(line, "Error"):
			titled, left = false, maxMessageLines
		case indentOf(line) > len("     ") && strings.HasSuffix(line, ":") && left == 0:
			titled = true
		}
		if isNested(line) {
			return true
		}
		left--
		return left > 0 && !startsRun(line) && !numberedHeading.matches(line) && !hasPrefix(line, "npm ", "make")
	}
}
