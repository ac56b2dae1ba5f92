package testrun

import (
	"slices"
	"strings"
)

// A rank is how telling a line is about a failure that no tool's reader knows.
type rank int

const (
	rankNone    rank = iota
	rankLast         // the last line, though a tool claimed it
	rankAdvice       // a hint or a wrapper's boilerplate
	rankEcho         // says only that something failed
	rankPlain        // any other line
	rankSuspect      // has a word such as "cannot"
	rankError        // clear evidence: an "error:" line
	rankCrash        // clear evidence: an error with its stack
)

// A clue is the most telling finding so far.
type clue struct {
	finding
	rank      rank
	overruled bool // a green result came later
}

func (c *clue) overrule() { c.overruled = true }

func (c *clue) isClear() bool { return c.rank >= rankError && !c.overruled }

func (c *clue) suffices(failed bool) bool { return c.isClear() || failed && c.rank > rankNone }

// yieldsTo reports whether a later finding of rank r is more telling. The first
// error line is the cause of those after it; otherwise a program's last words count.
func (c *clue) yieldsTo(r rank) bool {
	if c.overruled {
		return r >= min(c.rank, rankSuspect)
	}
	return r > c.rank || r == c.rank && r != rankError
}

// offer proposes f as the failure, should no tool's be found.
func (s *scan) offer(r rank, f finding) {
	if s.clue.yieldsTo(r) {
		s.clue = clue{finding: f, rank: r}
	}
}

func otherFinding(line string) finding {
	return finding{kind: KindOther, message: line, lines: []string{line}}
}

// crashFinding is an uncaught error, placed in the file that raised it.
func crashFinding(file, message string, lines []string) finding {
	return finding{kind: KindOther, message: message, module: file, lines: lines}
}

// fallbackReader weighs the lines that no tool's reader claimed.
type fallbackReader struct{ *scan }

var (
	exceptionLine = pattern{needle: "E", expr: `^(?:Uncaught |Exception in thread "[^"]*" )?((?:[\w$]+\.)*(?:[A-Z][\w$]*)?(?:Error|Exception)(?: \[\w+\])?(?::.*|$))`}
	errorLine     = pattern{needle: ": ", expr: `^(?:[\w./+-]+: )?(?i:error|fatal|fatal error|panic)(?: ?\[\w+\])?: +\S+ .*[^,;{]$`}
	commandError  = pattern{needle: ": ", expr: `^(?:curl: \(\d+\) |g?make(?:\[\d+\])?: \*\*\* No |\S*sh: .*(?:not found|Permission denied|No such file or directory))`}
)

func (r *fallbackReader) read(line string) bool {
	switch {
	case line == "":
	case line == pythonTraceback:
		r.collect(line, traceback(), func(lines []string) {
			frames := slices.Clone(lines)
			slices.Reverse(frames)
			r.offer(rankCrash, crashFinding(firstFile(frames), pythonException(lines), lines))
		})
	case contains(line, "Error", "Exception") && exceptionLine.matches(line):
		r.collect(line, isStackLine, r.offerException)
	default:
		r.offer(rankOf(line), otherFinding(line))
	}
	return true
}

func isStackLine(line string) bool {
	return isFrame(line) || hasPrefix(unindent(line), "Caused by: ", "... ", "Require stack:", "- /")
}

func (r *fallbackReader) offerException(lines []string) {
	m := exceptionLine.match(lines[0])
	switch {
	case m != nil && slices.ContainsFunc(lines, isFrame):
		r.offer(rankCrash, crashFinding(firstFile(lines), withRootCause(m[1], lines), lines))
	case strings.Contains(lines[0], ": ") && !isEcho(lines[0]):
		r.offer(rankError, otherFinding(lines[0]))
	default:
		r.offer(rankEcho, otherFinding(lines[0]))
	}
}

func rankOf(line string) rank {
	lower := strings.ToLower(line)
	switch {
	case isAdvice(lower):
		return rankAdvice
	case isEcho(line):
		return rankEcho
	case !soundsWrong(lower):
		return rankPlain
	case errorLine.matches(line) || commandError.matches(line):
		return rankError
	}
	return rankSuspect
}

func isAdvice(lower string) bool {
	return hasPrefix(unindent(lower), "hint:", "note:", "help:", "warning", "npm warn", "[warn", "##[", "usage:", "try '", "see '", "at ") ||
		hasPrefix(lower, "npm err") && contains(lower, "log", " code ", " path ", " command ", "to see a list", "  npm run")
}

// soundsWrong reports whether a line in lower case has a word of complaint.
func soundsWrong(lower string) bool {
	for word := range strings.FieldsFuncSeq(lower, func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch word {
		case "err", "fail", "failed", "failure", "fatal", "panic", "curl", "cannot", "couldn", "unable",
			"denied", "refused", "invalid", "timed", "missing", "unknown", "unexpected", "fault", "killed", "aborted":
			return true
		case "no", "not":
			if contains(lower, "not found", "could not", "not exist", "no such", "no space", "*** no ") {
				return true
			}
		}
		if strings.HasSuffix(word, "error") || strings.HasSuffix(word, "exception") {
			return true
		}
	}
	return false
}

// isEcho reports whether line only passes on that something else failed.
func isEcho(line string) bool {
	return line == "FAIL" || line == "npm error" || line == "npm ERR!" ||
		hasPrefix(line, "exit status ", "Process completed with exit code", "Error: Process completed with", "ERROR: Job failed", "error Command failed",
			"error: could not compile", "error: aborting due to", "error: test failed", "npm error Lifecycle", " ELIFECYCLE", "ninja: build stopped",
			"BUILD FAILED", "FAILURE: Build", "collect2: error", "clang: error: linker command", "make: Leaving", "make[1]: Leaving") ||
		strings.Contains(line, "*** [")
}
