package testrun

import "strings"

// A pytestSection is the account of one failure, under a title of underscores.
type pytestSection struct {
	title   string // "" with --tb=line, or when cut off
	message string
	lines   []string
}

var pytestFile = pattern{needle: "test", expr: `^(?:  File ")?((?:\S*[/\\])?(?:test_\w*|\w*_test)\.py)(?::\d|", line)`}

// describes reports whether s is about the failure that a summary line lists.
func (s pytestSection) describes(f finding) bool {
	switch {
	case f.kind == KindBuild:
		return s.title == f.module
	case s.title == "":
		start := strings.TrimSuffix(f.message, "...")
		return contains(f.lines[0], "FAILED") && contains(s.message, start)
	}
	return s.title == strings.ReplaceAll(f.operation, "::", ".") || s.title == f.operation
}

// finding names a section that no summary line was found for.
func (s pytestSection) finding() finding {
	if strings.HasSuffix(s.title, ".py") {
		return buildFinding(toolPytest, s.title, s.message, s.lines)
	}
	name, parameters, found := strings.Cut(s.title, "[")
	name = strings.ReplaceAll(name, ".", "::")
	if found {
		name += "[" + parameters
	}
	f := testFinding(toolPytest, "", name, s.message, s.lines)
	if m := pytestFile.first(s.lines); m != nil {
		f.module = m[1]
	}
	return f
}

// pytestError returns the exception in the last run of "E" lines, or "".
func pytestError(lines []string) (message string) {
	found := false
	for _, line := range lines {
		text, marked := strings.CutPrefix(line+" ", "E ")
		text = strings.TrimSpace(text)
		switch {
		case !marked:
			found = false
		case !found && text != "":
			// A syntax error first quotes its file and source.
			namesFile := pythonFrame.matches(text)
			quotesSource := pythonFrame.matches(message) && !exceptionLine.matches(text)
			found = !namesFile && !quotesSource
			if found || namesFile {
				message = text
			}
		}
	}
	return message
}

// pytestClass removes from a message what depends on pytest's flags: whether a
// bare assert has its type, and how far its operands are abbreviated.
func pytestClass(message string) string {
	const whole, kept = 30, 12 // pytest abbreviates past 30 bytes, and keeps the first 13
	comparison, ok := strings.CutPrefix(strings.TrimPrefix(message, "AssertionError: "), "assert ")
	if !ok {
		return message
	}
	operands := strings.Split(comparison, " == ")
	for i, operand := range operands {
		mayBeAbbreviated := len(operand) > whole || contains(operand, "...")
		if len(operands) == 2 && mayBeAbbreviated {
			operands[i] = clip(operand, kept) + "..."
		}
	}
	return "assert " + strings.Join(operands, " == ")
}
