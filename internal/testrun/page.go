package testrun

import (
	"cmp"
	"slices"
	"strings"
)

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
	last := -1
	first := slices.Index(p.roles, roleError)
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
		isNearLast := start == len(p.lines) || start-i <= linesAfter
		if r == roleComplaint && isNearLast {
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
		saysWhy := !isVerdict(p.lines[i]) && len(Telling(p.lines[i])) >= enough
		return saysWhy || p.hasStack(i)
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
		frames = slices.Concat(p.lines[i:end], frames)
		file = cmp.Or(file, fileOn(line))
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
