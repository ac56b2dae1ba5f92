package testrun

import (
	"slices"
	"strings"
)

// A goRun is the output of one package, held until its last line names the package.
type goRun struct {
	*scan
	pkg     string
	current string              // the test that is printing
	logs    map[string]*passage // what failed and unfinished tests logged
	results []Test              // passes and skips
	failed  []string
	nesting outline // without -v, the failed tests whose logs are being printed
	crash   passage // from a panic on
	inCrash bool
	race    passage // the latest race report
	inRace  bool
	empty   bool   // the test binary found nothing to run
	last    string // the last line that was not go test's own
}

var (
	goMarker  = pattern{prefix: "=== ", expr: `^=== (?:RUN|CONT|NAME|PAUSE) +(\S*)`}
	goResult  = pattern{needle: "--- ", expr: `--- (PASS|FAIL|SKIP): (\S+)(?: \([\d.]+s\))?$`}
	goPackage = pattern{expr: `^(ok|FAIL|\?)\s+(\S+)\s+(?:[\d.]+s|\(cached\)|(\[[a-z ]+\]))(.*)`}
	goLog     = pattern{needle: ".go:", expr: `^\s+\S+\.go:\d+:(?: (.*)|$)`}
)

func (g *goRun) isIdle() bool {
	return g.current == "" && !g.empty && len(g.logs)+len(g.results)+len(g.failed)+len(g.crash) == 0
}

func (g *goRun) read(line string) bool {
	if hasPrefix(line, "ok", "FAIL", "?") {
		if m := goPackage.match(line); m != nil {
			g.endPackage(line, m[1], m[2], m[3]+m[4])
			return true
		}
	}
	if m := goMarker.match(line); m != nil {
		g.saw(toolGo)
		g.current, g.nesting, g.crash = m[1], nil, nil // Any panic so far was survived.
		return true
	}
	if m := goResult.match(line); m != nil {
		g.endTest(line, m[2], resultOf(m[1]))
		return true
	}
	switch {
	case line == "testing: warning: no tests to run": // Given no package, go test does not repeat this on its last line.
		g.empty = true
	case line == "WARNING: DATA RACE":
		g.race, g.inRace = passage{line}, true
	case g.inRace:
		g.race.add(line)
		g.inRace = !hasPrefix(line, "=====") && len(g.race) < passageEnd
	case g.continuesCrash(line):
		g.crash.add(line)
		g.inCrash = true
	case hasPrefix(line, "panic: ", "fatal error: "):
		g.crash, g.inCrash = passage{line}, true
	case goLog.matches(line):
		g.nesting.leave(indentOf(line))
		if len(g.nesting) > 0 {
			g.current = g.nesting[len(g.nesting)-1].title
		}
		g.log(line)
	case isIndented(line) && g.logs[g.current] != nil && !startsRun(line):
		g.log(line)
	default:
		g.readStray(line)
		return false
	}
	return true
}

// continuesCrash reports whether line is part of the stacks under a panic. After other output, only a goroutine's heading is.
func (g *goRun) continuesCrash(line string) bool {
	if g.crash == nil {
		return false
	}
	if hasPrefix(line, "goroutine ") {
		return true
	}
	return g.inCrash && isGoStack(line)
}

// readStray notes a line that a test printed itself, or that is another tool's.
func (g *goRun) readStray(line string) {
	if line == "FAIL" { // Tests failed, and if none is named it was cut off.
		g.last = ""
	}
	if line == "" || line == "PASS" || line == "FAIL" || hasPrefix(line, "coverage: ", "exit status ") {
		return
	}
	g.last, g.inCrash = line, false
	if startsRun(line) {
		g.current = ""
	}
	delete(g.logs, "")
}

func (g *goRun) log(line string) {
	if g.logs[g.current] == nil {
		if len(g.logs) == 2*maxFailures {
			return
		}
		if g.logs == nil {
			g.logs = map[string]*passage{}
		}
		g.logs[g.current] = new(passage)
	}
	g.logs[g.current].add(line)
}

func (g *goRun) endTest(line, name string, result Result) {
	if result != Failed {
		delete(g.logs, name)
		g.current = ""
		if g.hasRoom(len(g.results), maxTests) {
			g.results = append(g.results, Test{Name: strings.Clone(name), Result: result})
		} else {
			g.saw(toolGo).named.add(result, 1)
		}
		return
	}
	g.current = name // Without -v, a test's log follows its result.
	g.nesting.enter(indentOf(line), name)
	if !g.hasRoom(len(g.failed), 2*maxFailures) {
		g.saw(toolGo).named.add(result, 1)
	} else if !slices.Contains(g.failed, name) {
		g.failed = append(g.failed, name)
		g.log(line)
	}
}

func (g *goRun) endPackage(line, status, pkg, note string) {
	g.saw(toolGo)
	switch {
	case status == "ok":
		g.crash = nil
		if g.empty || contains(note, "[no tests to run]") {
			g.idle = true
		} else {
			g.pass(toolGo, pkg)
		}
	case status == "?":
		g.idle = true
	case hasPrefix(note, "["): // [build failed]: the compiler has said why
		g.unclaimed.red = true
	case len(g.failed) == 0 && g.crash == nil: // os.Exit, or the tests were cut off
		lines := []string{g.last, line}
		if log := g.logs[g.current]; log != nil {
			lines = append(*log, line)
		}
		g.fail(testFinding(toolGo, pkg, "", goMessageOr(g.redactLines(lines), g.last), lines))
	}
	g.finish(pkg)
}

// finish records the run as pkg's, and makes ready for the next package.
func (g *goRun) finish(pkg string) {
	for _, t := range g.results {
		g.test(toolGo, pkg, t.Name, t.Result)
	}
	crash := g.redactLines(g.crash)
	crashed := crashedTest(crash, g.failed)
	for _, name := range g.failed {
		if name != crashed {
			g.failTest(pkg, name)
		}
	}
	switch {
	case g.crash == nil:
	case pkg == "" && crashed == "":
		g.offerGoCrash(crash)
	default:
		g.fail(testFinding(toolGo, pkg, crashed, goPanicMessage(crash[0]), crash))
	}
	*g = goRun{scan: g.scan, pkg: g.pkg}
}

// failTest records a failed test, unless it failed only because a subtest did.
func (g *goRun) failTest(pkg, name string) {
	var lines []string
	if log := g.logs[name]; log != nil {
		lines = *log
	}
	if unclaimed := g.logs[""]; unclaimed != nil && len(lines) == 1 && name == g.failed[0] {
		lines = slices.Concat(lines, *unclaimed) // With -v, `| tail` cut off the test's start.
	}
	lines = g.redactLines(lines)
	isParent := slices.ContainsFunc(g.failed, func(other string) bool { return hasPrefix(other, name+"/") })
	if isParent && !slices.ContainsFunc(goEntries(lines), isGoAssertion) {
		return
	}
	message := goMessageOr(lines, "")
	if contains(message, "race detected") {
		lines = append(lines, g.race...)
	}
	g.fail(testFinding(toolGo, pkg, name, message, lines))
}
