package testrun

import "strings"

const toolPlaywright = "playwright"

// playwrightReader reads Playwright's lists and totals. Its failures are numbered: see [numberedReader].
type playwrightReader struct {
	*scan
	running bool
}

// playwrightTest matches a test's file and title. The project is left out: a failure is the same in each browser.
const playwrightTest = `(?:\[[^\]]+\] › )?(\S+\.[cm]?[jt]sx?):\d+:\d+ › (.+?)(?: \(retry #\d+\))?`

var (
	playwrightStart   = pattern{prefix: "Running ", expr: `^Running \d+ tests? using \d+ workers?`}
	playwrightHeading = pattern{needle: " › ", expr: `^` + playwrightTest + `(?: ─+)?$`}
	playwrightListed  = pattern{prefix: " ", needle: " › ", expr: `^ +(?:([✓✘-]) +\d+ )?` + playwrightTest + `(?: \([\d.]+m?[sm]\)| ─+)?$`}
	playwrightTotal   = pattern{prefix: " ", expr: `^  (\d+ (?:passed|failed|skipped|flaky|interrupted|did not run))(?: \([\d.]+m?[smh]\))?$`}
)

func (r *playwrightReader) read(line string) bool {
	if playwrightStart.matches(line) {
		r.running = true
		return true
	}
	if m := playwrightListed.match(line); m != nil && m[1] != "" {
		r.running = true
		r.list(line, m[2], m[3], resultOf(m[1]))
		return true
	}
	if !hasShape(line, "  0") {
		return false
	}
	m := playwrightTotal.match(line)
	if m == nil {
		return false
	}
	r.collect(line, playwrightListed.matches, func(lines []string) {
		r.running = r.running || len(lines) > 1
		if !r.running {
			r.unclaimed.add(line)
			return
		}
		total := countsBefore(m[1])
		r.summarize(toolPlaywright, total)
		for _, listed := range lines[1:] {
			if test := playwrightListed.match(listed); test != nil && total.failed > 0 {
				r.list(listed, test[2], test[3], Failed)
			}
		}
	})
	return true
}

func (r *playwrightReader) list(line, file, title string, result Result) {
	switch result {
	case Failed:
		r.mention(testFinding(toolPlaywright, file, playwrightName(title), "", []string{line}))
	case Passed:
		r.test(toolPlaywright, file, playwrightName(title), result)
	}
}

func playwrightName(title string) string { return strings.ReplaceAll(title, " › ", " > ") }

func playwrightFailure(title string, lines []string) (finding, bool) {
	m := playwrightHeading.match(title)
	if m == nil {
		return finding{}, false
	}
	lines = before(lines, startingWith("Retry #", "attachment #", "Error Context:"))
	message := gist(before(lines[1:], startingWith("Call log:")))
	// The first entry of the call log says what a call that timed out was waiting for.
	if waiting := playwrightWait.first(lines); waiting != nil && !contains(message, waiting[1]) {
		message += "\nwaiting for " + waiting[1]
	}
	return testFinding(toolPlaywright, m[1], playwrightName(m[2]), message, lines), true
}

var playwrightWait = pattern{needle: "- waiting for ", expr: `^ +- waiting for (.+)`}
