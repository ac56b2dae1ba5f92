package testrun

import (
	"cmp"
	"slices"
	"strings"
)

const toolPytest = "pytest"

// pytestReader reads pytest. A failure's section has the whole message but not
// the file, and its line in the short summary has the file but a message cut to
// the terminal's width, so both are held until the run ends, and then joined.
type pytestReader struct {
	*scan
	running  bool
	sections []pytestSection
	listed   []finding
}

var (
	pytestHeading  = pattern{prefix: "=", expr: `^=+ (FAILURES|ERRORS|PASSES|XFAILURES|warnings summary|test session starts|short test summary info) =+$`}
	pytestTitle    = pattern{prefix: "_", expr: `^_+ (?:ERROR (?:at \w+ of|collecting) )?(.*[^_ ].*?) _+$`}
	pytestTotals   = pattern{needle: " in ", expr: `^(?:=+ )?((?:\d+ (?:passed|failed|skipped|errors?|x\w+|deselected|warnings?|rerun|subtests \w+),? )+)in [\d.]+ ?s`}
	pytestVerbose  = pattern{needle: ".py::", expr: `^(\S+\.py)::(.+?) (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b`}
	pytestListed   = pattern{needle: ".py", expr: `^(?:\[gw\d+\] \[ *\d+%\] )?(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS) (\S+?\.py)(?:::([^\s\[]+(?:\[.*?\])?))?(?: - (.*))?$`}
	pytestProgress = pattern{needle: "%]", expr: `^(\S+\.py) ([.sxXFE]+) +\[ *\d+%\]$`}
	pytestLine     = pattern{needle: ".py:", expr: `^(?:/|[A-Z]:)\S+\.py:\d+: (.+)`}
)

func (r *pytestReader) read(line string) bool {
	if root, ok := strings.CutPrefix(line, "rootdir: "); ok {
		root, _, _ = strings.Cut(root, ", ")
		r.logRoot = slashed(root)
	} else if m := pytestHeading.match(line); m != nil {
		r.readHeading(line, m[1])
	} else if m := pytestTitle.match(line); m != nil {
		r.collectSection(line, m[1])
	} else if hasPrefix(line, "E   ") {
		r.collectSection(line, "")
	} else if m := pytestVerbose.match(line); m != nil {
		r.list(line, m[3], m[1], m[2], "")
	} else if m := pytestListed.match(line); m != nil {
		r.list(line, m[1], m[2], m[3], m[4])
	} else if m := pytestProgress.match(line); m != nil {
		r.readProgress(line, m[1], m[2])
	} else {
		return r.readTotals(line)
	}
	return true
}

func (r *pytestReader) readHeading(line, heading string) {
	r.saw(toolPytest)
	r.running = true
	switch heading {
	case "test session starts":
		r.release()
	case "FAILURES":
		r.collectSection(line, "")
	case "PASSES", "XFAILURES", "warnings summary":
		r.skip(func(line string) bool { return until("===")(line) && !pytestTotals.matches(line) })
	}
}

// readProgress reads a file's row of dots. A full row may go on in the next line.
func (r *pytestReader) readProgress(line, file, marks string) {
	if !strings.ContainsAny(marks, "FE") && contains(marks, ".") && contains(line, "  [", "[100%]") {
		r.pass(toolPytest, file)
	}
}

func (r *pytestReader) readTotals(line string) bool {
	if !hasPrefix(line, "=") && !hasShape(line, "0") {
		return false
	}
	m := pytestTotals.match(line)
	if m != nil {
		r.release()
		r.summarize(toolPytest, countsBefore(m[1]))
	}
	return m != nil
}

func (r *pytestReader) collectSection(first, title string) {
	holds := func(line string) bool {
		return until("===", "FAILED ")(line) && !pytestTitle.matches(line) && !pytestTotals.matches(line)
	}
	r.collect(first, holds, func(lines []string) {
		if title == "" && pytestLine.first(lines) != nil {
			for _, line := range lines {
				if m := pytestLine.match(line); m != nil {
					r.hold(pytestSection{message: m[1], lines: []string{line}})
				}
			}
			return
		}
		lines = before(lines, func(line string) bool { return hasPrefix(line, "-") && contains(line, "- Captured ") })
		r.hold(pytestSection{title, cmp.Or(pytestError(lines), pythonException(lines)), lines})
	})
}

func (r *pytestReader) hold(s pytestSection) {
	if s.message != "" && r.hasRoom(len(r.sections), maxFailures) {
		r.sections = append(r.sections, s)
	}
}

// list takes a test's result from -v or from the short summary.
func (r *pytestReader) list(line, word, file, name, message string) {
	if result := resultOf(word); result != Failed {
		r.test(toolPytest, file, name, result)
		return
	}
	f := testFinding(toolPytest, file, name, message, []string{line})
	if name == "" {
		f = buildFinding(toolPytest, file, message, f.lines)
	}
	if i := slices.IndexFunc(r.listed, func(g finding) bool { return g.module == file && g.operation == f.operation }); i >= 0 {
		r.listed[i] = f
	} else if r.hasRoom(len(r.listed), maxFailures) {
		r.listed = append(r.listed, f)
	}
}

func (r *pytestReader) release() {
	// Join from the end, which is the part that `| tail` leaves of both.
	for i, f := range slices.Backward(r.listed) {
		for j, s := range slices.Backward(r.sections) {
			if s.describes(f) {
				r.listed[i].message, r.listed[i].lines = s.message, slices.Concat(s.lines, f.lines)
				r.sections = slices.Delete(r.sections, j, j+1)
				break
			}
		}
	}
	for _, s := range r.sections {
		switch f := s.finding(); {
		case f.module == "" && !r.running: // Other programs print such lines too.
			r.unclaimed.add(s.lines...)
		case s.title == "":
			r.offer(f)
		default:
			r.listed = append(r.listed, f)
		}
	}
	for _, f := range r.listed {
		f.message = pytestClass(f.message)
		r.fail(f)
	}
	r.sections, r.listed = nil, nil
}
