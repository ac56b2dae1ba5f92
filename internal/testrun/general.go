package testrun

import (
	"cmp"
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
		if line == "" && (len(u.lines) == 0 || u.lines[len(u.lines)-1] == "") {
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

// A page is unclaimed lines, with the role that each has among the others.
type page struct {
	lines []string
	roles []role
}

func newPage(lines []string) page {
	p := page{lines, make([]role, len(lines))}
	for i, line := range lines {
		p.roles[i] = roleOf(line)
	}
	for i, line := range lines {
		switch {
		case isUnderlining(line) && i > 0 && p.roles[i-1] != roleError:
			p.roles[i-1] = roleFrame // the source that it points into
		case p.roles[i] == roleFrame && pythonFrame.matches(line):
			p.markFrom(i+1, roleFrame, func(j int) bool { return indentOf(lines[j]) > indentOf(line) })
		case p.roles[i] == roleFrame && isFrame(line) && strings.HasSuffix(line, " {"):
			p.markProperties(i+1, indentOf(line))
		case scriptBanner.matches(line):
			p.markFrom(i, roleProgress, func(j int) bool { return hasPrefix(lines[j], "> ") })
		case hasPrefix(line, "usage:", "Usage:"):
			isOption := func(j int) bool { return lines[j] == "" || isIndented(lines[j]) || strings.HasSuffix(lines[j], ":") }
			p.markFrom(i+1, roleSummary, isOption)
		case p.roles[i] == roleWarning:
			p.markFrom(i+1, roleProgress, func(j int) bool { return indentOf(lines[j]) > indentOf(line) && p.roles[j] != roleError })
		}
	}
	return p
}

// scriptBanner matches the first of the lines with which npm and its kin announce a script.
var scriptBanner = pattern{prefix: "> ", expr: `^> \S+@\S* \S+`}

func isUnderlining(line string) bool {
	return strings.Contains(line, "^") && strings.Trim(line, " \t^~-") == ""
}

func (p page) markFrom(start int, r role, holds func(i int) bool) {
	for i := start; i < len(p.lines) && holds(i); i++ {
		p.roles[i] = r
	}
}

// markProperties sets aside the fields that Node prints after an error's stack, but for the errors among them.
func (p page) markProperties(start, indent int) {
	for i := start; i < len(p.lines) && isIndented(p.lines[i]) && indentOf(p.lines[i]) >= indent-2; i++ {
		if !contains(p.lines[i], "Error: ") {
			p.roles[i] = roleFrame
		}
	}
}

var (
	redCount   = pattern{expr: `(?i)\b[1-9]\d* (?:tests? |examples? |specs? )?(?:failed|failing|failures?)\b|\bfail(?:ed|ures)[:=] *[1-9]`}
	greenCount = pattern{expr: `(?i)\b[1-9]\d* (?:tests? |specs? )?(?:passed|passing)\b|\b0 failures\b(?:, 0 errors|[^,]*$|, \d+ (?:skip|pend|excl))`}
)

// isClear reports whether the lines show a failure, though the command is not known to have failed.
func (p page) isClear() (shown bool) {
	counted := false // a summary has counted failures
	for i, line := range p.lines {
		switch {
		case line == pythonTraceback:
			shown = true
		case p.roles[i] == roleSummary && redCount.matches(line):
			shown, counted = true, true
		case p.roles[i] == roleSummary && greenCount.matches(line):
			shown = counted
		case p.roles[i] == roleError && exceptionLine.matches(line):
			shown = shown || contains(line, ": ") || p.hasStack(i)
		case p.roles[i] == roleError:
			shown = shown || errorLine.matches(line) || commandError.matches(line)
		}
	}
	return shown
}

func (p page) hasStack(i int) bool { return i+1 < len(p.lines) && isFrame(p.lines[i+1]) }

func (p page) complains() bool {
	return slices.ContainsFunc(p.roles, func(r role) bool { return r >= roleComplaint })
}

// evidence returns the indexes of the lines that the failure is known by, in order.
func (p page) evidence() []int {
	var chosen []int
	first, last := slices.Index(p.roles, roleError), -1
	if first < 0 { // Then a program's last words count.
		first = p.startOfLastComplaints()
	}
	for i := max(0, first-2*linesBefore); i < len(p.lines); i++ {
		if p.roles[i] < roleComplaint || i <= last {
			continue
		}
		chosen = append(chosen, p.headings(i, last)...)
		chosen = append(chosen, i)
		chosen = append(chosen, p.details(i, chosen)...)
		last = chosen[len(chosen)-1]
	}
	if !p.explains(chosen) {
		chosen = p.withNeighbours(chosen)
	}
	if len(chosen) == 0 { // A formatter may fail with nothing but warnings.
		for i, r := range p.roles {
			if r == roleWarning {
				chosen = append(chosen, i)
			}
		}
	}
	return chosen[:min(len(chosen), maxEvidence)]
}

func (p page) startOfLastComplaints() int {
	start := len(p.lines)
	for i, r := range slices.Backward(p.roles) {
		if r == roleComplaint && (start == len(p.lines) || start-i <= linesAfter) {
			start = i
		}
	}
	return start
}

// headings returns the lines above a complaint that say which test or file it is about.
func (p page) headings(complaint, after int) (headings []int) {
	indent := indentOf(p.lines[complaint])
	for i := complaint - 1; i > after && i >= complaint-linesBefore && !p.roles[i].isAside(); i-- {
		if p.roles[i] != rolePlain {
			continue
		}
		text := withoutMargin(p.lines[i])
		isNumbered := ordinal.matches(text)
		isPath := !contains(text, " ") && contains(text, ".") && i == complaint-1
		if isNumbered || isPath || strings.HasSuffix(text, ":") || hasPrefix(text, "___", "---") || indentOf(p.lines[i]) < indent {
			headings = slices.Insert(headings, 0, i)
			indent = min(indent, indentOf(p.lines[i]))
		}
		if isNumbered {
			break
		}
	}
	return headings
}

// details returns the lines under a complaint, up to the next one or to other business.
func (p page) details(complaint int, chosen []int) (details []int) {
	inAdvice := false
	for i := complaint + 1; i < len(p.lines) && len(details) < linesAfter; i++ {
		isNested := indentOf(p.lines[i]) > indentOf(p.lines[complaint])
		switch r := p.roles[i]; {
		case r == roleBlank:
			inAdvice = false
		case r == roleError, r == roleComplaint && !inAdvice:
			return details
		case r.isAside() && !isNested, r == roleSummary && isEcho(strings.ToLower(withoutMargin(p.lines[i]))):
			return details
		case r == roleAdvice && p.names(slices.Concat(chosen, details)):
			inAdvice = true
		case r >= roleAdvice && !inAdvice:
			details = append(details, i)
		}
	}
	return details
}

func (p page) names(chosen []int) bool {
	return slices.ContainsFunc(chosen, func(i int) bool { return !isVerdict(p.lines[i]) && len(Names(p.lines[i])) > 0 })
}

// explains reports whether some lines say enough of what went wrong to stand without their neighbours.
func (p page) explains(chosen []int) bool {
	const enough = 3 // words
	return p.names(chosen) || slices.ContainsFunc(chosen, func(i int) bool {
		return !isVerdict(p.lines[i]) && len(Telling(p.lines[i])) >= enough || p.hasStack(i)
	})
}

// withNeighbours adds the plain lines before the chosen ones or, if none is chosen, the last ones.
func (p page) withNeighbours(chosen []int) []int {
	end := len(p.lines)
	if len(chosen) > 0 {
		end = chosen[0]
	}
	for i, added := end-1, 0; i >= 0 && added < linesAfter; i-- {
		if p.roles[i].isAside() && added+len(chosen) > 0 {
			break
		}
		if p.roles[i] >= roleAdvice {
			chosen = slices.Insert(chosen, 0, i)
			added++
		}
	}
	return chosen
}

// stack returns the project's frames that an uncaught error came through, and the file that raised it.
func (p page) stack(chosen []int) (frames []string, file string) {
	for i, line := range slices.Backward(p.lines) { // Python's innermost frame is its last, and has its source below.
		if p.roles[i] != roleFrame || !pythonFrame.matches(line) || fileOn(line) == "" || len(frames) >= maxFrames {
			continue
		}
		end := i + 1
		if end < len(p.lines) && indentOf(p.lines[end]) > indentOf(line) {
			end++
		}
		frames, file = slices.Concat(p.lines[i:end], frames), cmp.Or(file, fileOn(line))
	}
	if file != "" {
		return frames, file
	}
	for _, line := range p.lines[chosen[0]:] {
		if isFrame(line) && fileOn(line) != "" && len(frames) < maxFrames {
			frames = append(frames, line)
		}
	}
	return frames, firstFile(frames)
}

// markedBy returns the source that is underlined below an error which names nothing itself, as "Undefined variable." does.
func (p page) markedBy(complaint int) string {
	const within = 5 // lines
	if p.roles[complaint] != roleError {
		return ""
	}
	for i := complaint + 2; i < min(len(p.lines), complaint+within+1) && p.roles[i-1] != roleError; i++ {
		if !isUnderlining(withoutMargin(p.lines[i])) {
			continue
		}
		marks, source := []rune(p.lines[i]), []rune(p.lines[i-1])
		start := slices.Index(marks, '^')
		end := start + strings.Count(p.lines[i], "^")
		if end > len(source) || end-start < 2 || len(Names(p.lines[complaint])) > 0 {
			return ""
		}
		return strings.TrimSpace(string(source[start:end]))
	}
	return ""
}

// finding returns the failure that the lines show. It is vague if they hold only summaries.
func (p page) finding(last string) finding {
	chosen := p.evidence()
	if len(chosen) == 0 {
		return finding{kind: KindOther, message: last, lines: []string{last}, vague: true}
	}
	f := finding{kind: KindOther}
	for _, i := range chosen {
		if !slices.Contains(f.statements, p.lines[i]) {
			f.statements = append(f.statements, p.lines[i])
		}
		if marked := p.markedBy(i); marked != "" {
			f.statements = append(f.statements, "at `"+marked+"`")
		}
	}
	frames, file := p.stack(chosen)
	f.module, f.lines = file, slices.Concat(f.statements, frames)
	if pythonFrame.first(frames) != nil {
		f.lines = slices.Concat([]string{pythonTraceback}, frames, f.statements)
	}
	return f
}

// generalFinding returns the failure in the unclaimed lines, if they show one or the command is known to have failed.
func (s *scan) generalFinding(failed bool) (finding, bool) {
	u := &s.unclaimed
	failed = failed || u.red
	if s.last == "" || !failed && !slices.ContainsFunc(u.lines, func(line string) bool { return mayBeError(line) || contains(line, ": ", "fail", "Fail") }) {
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
