package testrun

import (
	"slices"
	"strings"
)

// An offer is a failure that stands only if no test, compiler or linter has one: a
// crash, or what a build tool or a package manager says went wrong.
type offer struct {
	finding
	overruled bool // a green result came later
}

func (s *scan) offer(f finding) { s.offered = &offer{finding: f} }

// offerLines offers the lines in which a tool says what it failed at. With
// none it has said only that it failed, and the reason is in other lines.
func (s *scan) offerLines(tool string, lines []string) {
	s.unclaimed.red = true
	lines = slices.DeleteFunc(s.redactLines(lines), func(line string) bool { return roleOf(line) <= roleFrame })
	if len(lines) == 0 {
		s.unclaimed.add(boundary)
		return
	}
	s.offer(finding{tool: tool, kind: KindOther, statements: lines, lines: lines})
}

// offerReason offers a build tool's reason, unless that only points at what some other program printed.
func (s *scan) offerReason(f finding) {
	s.saw(f.tool)
	s.unclaimed.red = true
	isReason := func(line string) bool { return roleOf(line) >= roleAdvice && !isVerdict(line) }
	if slices.ContainsFunc(strings.Split(f.message, "\n"), isReason) {
		s.offer(f)
	} else {
		s.unclaimed.add(boundary)
	}
}

// overrule notes a green result, after which earlier errors may be ones that passing tests printed.
func (s *scan) overrule() {
	s.unclaimed.overrule()
	if s.offered != nil {
		s.offered.overruled = true
	}
}

// crashFinding is an uncaught error, placed in the file that raised it.
func crashFinding(file, message string, lines []string) finding {
	return finding{kind: KindOther, message: message, module: file, lines: lines}
}

// otherFinding returns the failure of an output in which no test, compiler or linter has one.
func (s *scan) otherFinding(failed bool) (finding, bool) {
	if s.offered != nil && !s.offered.overruled {
		return s.offered.finding, true
	}
	f, found := s.generalFinding(failed)
	if found && f.vague && s.offered != nil {
		return s.offered.finding, true
	}
	return f, found
}
