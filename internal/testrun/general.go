package testrun

import (
	"slices"
	"strings"
)

// The general reader takes the lines that no tool's reader has claimed. It does not know which of them
// matters most, so it does not choose: a failure's identity is all that the output complains of, with
// the details under it, less what is known to vary or to be the same for every failure. Two outputs
// that differ in any such line are different failures.

// Bounds on what the general reader holds, in lines.
const (
	maxUnclaimed = 600
	keptAtEnd    = 200
	linesBefore  = 6  // an error, that may tell what it is about
	linesAfter   = 14 // a complaint, that may give its details
	maxEvidence  = 40
)

// unclaimed is the output that no reader knows, less the middle of a very long one.
type unclaimed struct {
	lines   []string
	settled int      // how many of the first lines have been chosen to stay
	earlier []string // the lines before the last green result
	red     bool     // a tool has said that something failed
}

func (u *unclaimed) add(lines ...string) {
	for _, line := range lines {
		afterBlank := len(u.lines) == 0 || u.lines[len(u.lines)-1] == ""
		if line == "" && afterBlank {
			continue
		}
		if len(u.lines) == maxUnclaimed {
			u.compact()
		}
		u.lines = append(u.lines, strings.Clone(clip(line, maxExcerptBytes)))
	}
}

// take removes the lines, for a reader that has only now learnt what they are about.
func (u *unclaimed) take() []string {
	lines := u.lines
	u.lines, u.settled = nil, 0
	return lines
}

// compact keeps the last lines, and of the others the first errors with their neighbours.
func (u *unclaimed) compact() {
	middle, end := u.lines[u.settled:len(u.lines)-keptAtEnd], u.lines[len(u.lines)-keptAtEnd:]
	kept := slices.Clone(u.lines[:u.settled])
	for i, next := 0, 0; i < len(middle) && len(kept) < keptAtEnd; i++ {
		if mayBeError(middle[i]) && roleOf(middle[i]) == roleError {
			from := max(next, i-linesBefore)
			next = min(len(middle), i+linesAfter)
			kept = append(kept, middle[from:next]...)
		}
	}
	u.settled = len(kept)
	u.lines = slices.Concat(kept, []string{boundary}, end)
}

// mayBeError spares most lines of a long log a closer look.
func mayBeError(line string) bool {
	return contains(line, "error", "Error", "ERR", "xception", "fatal", "Fatal", "FA", "panic", "not found", "CONFLICT", "✗", "✘", "✖", "×")
}

// boundary stands between lines that did not follow each other. Its role is progress.
const boundary = "==> …"

// overrule sets aside what came before a green result: passing tests print errors on purpose.
func (u *unclaimed) overrule() {
	if lines := u.take(); slices.ContainsFunc(lines, func(line string) bool { return soundsWrong(strings.ToLower(line)) }) {
		u.earlier = lines
	}
}

// generalReader hands the lines that reach it to the scan, which reads them at the end if it must.
type generalReader struct{ *scan }

func (r *generalReader) read(line string) bool {
	r.unclaimed.add(line)
	return true
}

// generalFinding returns the failure in the unclaimed lines, if they show one or the command is known to have failed.
func (s *scan) generalFinding(failed bool) (finding, bool) {
	u := &s.unclaimed
	failed = failed || u.red
	if s.last == "" {
		return finding{}, false
	}
	mayShowFailure := func(line string) bool { return mayBeError(line) || contains(line, ": ", "fail", "Fail") }
	if !failed && !slices.ContainsFunc(u.lines, mayShowFailure) {
		return finding{}, false
	}
	p := newPage(s.redactLines(u.lines))
	if !failed && !p.isClear() {
		return finding{}, false
	}
	if !p.complains() && u.earlier != nil {
		if earlier := newPage(s.redactLines(u.earlier)); slices.Contains(earlier.roles, roleError) || u.red {
			p = earlier
		}
	}
	return p.finding(s.last), true
}
