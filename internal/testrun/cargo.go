package testrun

import (
	"slices"
	"strings"
)

const toolCargo = "cargo"

// cargoReader reads cargo test, and a Rust panic outside it.
type cargoReader struct {
	*scan
	running bool
	listed  []string            // the names under "failures:", believed once a result follows
	loose   map[string][]string // with --nocapture: panics by thread, and a returned error under ""
}

var (
	cargoStart   = pattern{prefix: "running ", expr: `^running \d+ tests?$`}
	cargoResult  = pattern{prefix: "test ", expr: `^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b`}
	cargoSection = pattern{prefix: "---- ", expr: `^---- (.+) stdout ----$`}
	cargoDoctest = pattern{needle: " (line ", expr: `^(\S+) - (.*?) ?\(line \d+\)`}
	rustPanic    = pattern{needle: "' ", expr: `thread '([^']+)' (?:\(\d+\) )?panicked at (?:'(.*)', )?(\S+?):\d+:\d+:?$`}
)

func (r *cargoReader) read(line string) bool {
	if cargoStart.matches(line) {
		r.saw(toolCargo)
		r.running, r.loose = true, nil
	} else if m := cargoResult.match(line); m != nil {
		r.readResult(line, m[1], resultOf(m[2]))
	} else if m := cargoSection.match(line); m != nil {
		r.collect(line, until("---- ", "failures:", "successes:", "test result: "), func(lines []string) {
			if module, name := cargoName(m[1]); !r.tests.has[Test{toolCargo, module, name, Passed}] {
				r.fail(cargoFinding(m[1], lines))
			}
		})
	} else if line == "failures:" {
		r.collect(line, isIndented, func(lines []string) { r.listed = lines[1:] })
	} else if summary, ok := strings.CutPrefix(line, "test result: "); ok {
		for _, listed := range r.listed {
			r.readResult(listed, unindent(listed), Failed)
		}
		r.summarize(toolCargo, countsBefore(summary))
		r.running, r.listed = false, nil
	} else if m := rustPanic.match(line); m != nil {
		r.collect(line, isPanicLine, func(lines []string) {
			r.keepLoose(m[1], lines)
			r.offer(crashFinding(m[3], rustMessage(lines), lines))
		})
	} else {
		return r.readOther(line)
	}
	return true
}

func (r *cargoReader) readOther(line string) bool {
	switch {
	case r.running && hasPrefix(line, "Error: "):
		r.keepLoose("", []string{line})
	case hasPrefix(line, "    Finished `"):
		r.saw(toolCargo)
	default:
		return false
	}
	return true
}

func isPanicLine(line string) bool {
	return line != "" && until("test ", "thread '", "error: ")(line)
}

func (r *cargoReader) keepLoose(thread string, lines []string) {
	if r.loose == nil || len(r.loose) == maxFailures {
		r.loose = map[string][]string{}
	}
	r.loose[thread] = lines
}

func (r *cargoReader) readResult(line, test string, result Result) {
	if result != Failed {
		module, name := cargoName(test)
		r.test(toolCargo, module, name, result)
		return
	}
	thread := test
	if r.loose[thread] == nil {
		thread = ""
	}
	r.mention(cargoFinding(test, append([]string{line}, r.loose[thread]...)))
	delete(r.loose, thread)
}

// cargoName parts a test's path into its Rust module and function. The crate is
// left out because -q does not print it.
func cargoName(test string) (module, name string) {
	if m := cargoDoctest.match(test); m != nil {
		return m[1], strings.TrimSpace("doc " + m[2])
	}
	return cutLast(test, "::")
}

func cargoFinding(test string, lines []string) finding {
	module, name := cargoName(test)
	return testFinding(toolCargo, module, name, rustMessage(lines), lines)
}

// rustMessage returns the message of the first panic in lines, or else of the
// error that the test returned.
func rustMessage(lines []string) string {
	for i, line := range lines {
		if m := rustPanic.match(line); m != nil {
			return gist(append([]string{m[2]}, lines[i+1:]...))
		}
	}
	if i := slices.IndexFunc(lines, func(line string) bool { return hasPrefix(line, "Error: ", "error", "note: test did not panic") }); i >= 0 {
		return lines[i]
	}
	return ""
}
