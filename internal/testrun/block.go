package testrun

import "strings"

// A passage keeps this many lines from its start and at least as many from its
// end: some tools put the error first, and some last.
const passageEnd = 120

// A passage is the lines about one failure, less the middle of a very long one.
type passage []string

func (p *passage) add(line string) {
	if len(*p) == 3*passageEnd {
		*p = append((*p)[:passageEnd], (*p)[2*passageEnd:]...)
	}
	*p = append(*p, line)
}

// A block is a run of lines that one reader has claimed in advance, so that
// what a test prints is not taken for the output of another tool.
type block struct {
	lines passage
	holds func(line string) bool
	done  func(lines []string)
}

// collect claims the lines after first for as long as holds accepts them, and
// then calls done with all of them, redacted and starting with first.
func (s *scan) collect(first string, holds func(string) bool, done func(lines []string)) {
	s.block = &block{lines: passage{first}, holds: holds, done: done}
}

// skip claims and drops the next lines for as long as holds accepts them.
func (s *scan) skip(holds func(string) bool) { s.block = &block{holds: holds} }

// extendBlock reports whether the open block took line, and closes it if not.
func (s *scan) extendBlock(line string) bool {
	if s.block != nil && s.block.holds(line) {
		s.block.lines.add(line)
		return true
	}
	s.closeBlock()
	return false
}

func (s *scan) closeBlock() {
	b := s.block
	s.block = nil
	if b != nil && b.done != nil {
		b.done(s.redactLines(b.lines))
	}
}

// deeperThan holds blank lines and those indented more than header.
func deeperThan(header string) func(string) bool {
	indent := indentOf(header)
	return func(line string) bool {
		isUnder := line == "" || indentOf(line) > indent
		return isUnder && !startsRun(line)
	}
}

// until holds free text up to a line that starts with one of ends. It also
// stops where another run begins, since the output may have been cut short.
func until(ends ...string) func(string) bool {
	return func(line string) bool { return !hasPrefix(line, ends...) && !startsRun(line) }
}

// startsRun reports whether line is one that tools print before or between failures.
func startsRun(line string) bool {
	if strings.HasPrefix(line, "=") && strings.Contains(line, " test session starts ") {
		return true
	}
	return hasPrefix(line, "##[", boundary, "bun test v", "=== RUN ", "--- FAIL: ", "ok  \t", " FAIL  ", " PASS  ", " RUN  v", "FAIL ", "PASS ",
		"TAP version ", "[INFO] Scanning for ", "> Task :", "   Compiling ", "npm error ")
}

// stackTrace holds an exception's message and then its frames and causes.
func stackTrace() func(string) bool {
	const maxMessageLines = 50
	inMessage, left := true, maxMessageLines
	return func(line string) bool {
		switch text := unindent(line); {
		case isFrame(line), !inMessage && hasPrefix(text, "... "):
			inMessage = false
			return true
		case hasPrefix(text, "Caused by: ", "Suppressed: "):
			inMessage, left = true, maxMessageLines
			return true
		}
		left--
		return inMessage && left >= 0 && !startsRun(line) && !startsJavaReport(line)
	}
}
