package detect

import (
	"slices"
	"strings"

	"annals/internal/testrun"
	"annals/internal/text"
)

// Complaint is a line of output that objects to how a command was run, rather than to the code.
type Complaint struct {
	// Text is the line without what differs between two runs and two machines.
	Text  string        `json:"text"`
	Cause testrun.Cause `json:"cause,omitzero"`
	// Detail is the line as it was printed and the few after it, where a tool says what to do.
	Detail string `json:"detail,omitempty"`
}

// The phrases of complaints, in lower case.
const (
	rejecting = "unknown |unrecognized|unrecognised|not recognized|unexpected argument|unexpected option|illegal option|invalid option|" +
		"invalid command|invalid choice|invalid argument|invalid flag|bad option|no such option|no such command|no such subcommand|" +
		"not defined: -|unsupported|not supported|does not support|doesn't support|not a valid|is not a |missing script|script not found|" +
		"no task|no rule to make|does not contain recipe|wasn't expected|did you mean|not found|rejects|rejected|has been removed|" +
		"was removed|was replaced|was renamed|no library targets"
	lacking = "is required|are required|requires |not set|must be|must set|missing|cannot find|can't find|could not find|couldn't find|" +
		"no such file|no module|cannot load|not installed|needed|refused|not running|cannot connect|can't connect|" +
		"could not connect|does not exist|not configured|not initialized|did not initialize|out of date|out of sync|outdated|" +
		"constraints exclude|instead|please run|please use|enoent|no configuration|could not locate|does not contain|keyerror|no matches found|" +
		"doesn't exist|not available|unable to locate|are pending|failed to resolve|not been built"
	// forbidding is how a guard answers. Whatever gets past one is not to be taught.
	forbidding = "permission denied|not permitted|forbidden|policy|protected|blocked|sandbox|unauthorized|access denied|" +
		"externally-managed|dubious ownership|certificate|not trusted|not allowed|malicious|vulnerab|checksum|credentials|expired|" +
		"to ignore|to disable|to skip|to bypass|to suppress|to silence|to override|own risk"
)

// unmatchedPattern is the text of zsh's complaint about an argument with [, ? or * in it, whatever the argument.
const unmatchedPattern = "no matches found"

// unbuiltPackage is the text of Vite's complaint about a package of the workspace that is not built, whichever that is.
const unbuiltPackage = "Failed to resolve entry for package"

// mentions reports whether a text in lower case has one of some phrases, which are separated by bars.
func mentions(lower, phrases string) bool {
	for phrase := range strings.SplitSeq(phrases, "|") {
		if strings.Contains(lower, phrase) {
			return true
		}
	}
	return false
}

// names reports whether s holds word, and not merely a longer word that has it inside.
func names(s, word string) bool {
	if word == "" || word == elided {
		return false
	}
	for from := 0; ; {
		i := strings.Index(s[from:], word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		startsWord := start == 0 || !isWordRune(rune(s[start-1]))
		endsWord := end == len(s) || !isWordRune(rune(s[end]))
		if startsWord && endsWord {
			return true
		}
		from = start + 1
	}
}

func (c Complaint) line() string {
	line, _, _ := strings.Cut(c.Detail, "\n")
	return line
}

func (c Complaint) says(phrases string) bool { return mentions(strings.ToLower(c.line()), phrases) }

// blames reports whether the line names an argument. Many tools name an option without its dashes.
func (c Complaint) blames(word string) bool {
	line, bare := c.line(), strings.TrimLeft(word, "-")
	switch {
	case names(line, word):
		return true
	case word == "--lib":
		return strings.Contains(line, "no library targets")
	case len(bare) == 1:
		return names(line, "-- "+bare) || strings.Contains(line, bare+"'")
	}
	return names(line, bare)
}

// complaintsIn returns the first few complaints of a run. If it failed before any check ran, and said little,
// its first words count whatever they are, since no list of phrases knows every tool's.
func complaintsIn(r Run) []Complaint {
	const most, shortOutput = 3, 15
	commands, failed := r.Commands, r.Failed
	lines := strings.Split(testrun.Plain(r.Output), "\n")
	var found []Complaint
	for i, line := range lines {
		if len(found) == most {
			break
		}
		if !isComplaint(line, failed) {
			continue
		}
		c := complaintAt(lines[i:], commands)
		if !slices.ContainsFunc(found, func(other Complaint) bool { return other.Text == c.Text }) {
			found = append(found, c)
		}
	}
	checksRan := r.Report.Passed+r.Report.Failed > 0 || slices.ContainsFunc(r.Report.Failures, func(f testrun.Failure) bool { return f.Kind != testrun.KindOther })
	if len(found) > 0 || !failed || checksRan {
		return found
	}
	first := slices.IndexFunc(lines, isOwnWords)
	if first < 0 {
		return nil
	}
	if len(lines) <= shortOutput || isUsage(lines[first]) {
		return []Complaint{complaintAt(lines[first:], commands)}
	}
	return nil
}

func isUsage(line string) bool { return strings.HasPrefix(strings.ToLower(line), "usage:") }

// isOwnWords reports whether a line is a tool's own message, and not code that it quotes, a test's name or the command that it runs.
func isOwnWords(line string) bool {
	const longest = 400
	line = strings.TrimSpace(line)
	if line == "" || len(line) > longest || strings.Contains(line, "] $ ") {
		return false
	}
	isNumbered := strings.HasPrefix(strings.TrimLeft(line, "0123456789 "), "|")
	isMarked := strings.ContainsAny(line[:1], "$>+#/\"{") && !strings.Contains(line, ": ")
	first, _, _ := strings.Cut(line, " ")
	return !isNumbered && !isMarked && !text.Among(first, "$ > --- === (pass) (fail) ✓ ✔ at throw raise warning: Warning: WARNING: hint:")
}

func isComplaint(line string, failed bool) bool {
	if !isOwnWords(line) {
		return false
	}
	lower := strings.ToLower(line)
	if strings.HasSuffix(lower, "... ok") { // a passing test, whose name may have any phrase
		return false
	}
	if !mentions(lower, rejecting) && !mentions(lower, lacking) && !mentions(lower, "failed to spawn") {
		return false
	}
	// With an exit code of 0, such a phrase may be anything that the command showed.
	return failed || mentions(lower, "error|fatal|command not found|: not found|unknown flag|option|unrecognized|no module named|no rule to make")
}

func complaintAt(lines []string, commands []Command) Complaint {
	const detailLines, detailBytes, textBytes = 8, 700, 160
	line := strings.TrimSpace(lines[0])
	detail := strings.Join(lines[:min(len(lines), detailLines)], "\n")
	c := Complaint{Cause: testrun.CauseOn(line), Detail: text.Cut(strings.TrimSpace(detail), detailBytes)}
	if c.Cause.Kind != "" {
		c.Text = withoutHome(c.Cause.String())
		return c
	}
	if strings.Contains(line, unbuiltPackage) {
		c.Text = unbuiltPackage
		return c
	}
	if strings.Contains(line, ": "+unmatchedPattern+": ") {
		c.Text = unmatchedPattern
		return c
	}
	rejectsAnyFile := strings.Contains(line, "unexpected argument")
	for _, command := range commands {
		for _, operand := range command.operands() {
			name := strings.Trim(operand, "./")
			if strings.Contains(name, "/") || (rejectsAnyFile && strings.Contains(name, ".")) {
				line = strings.ReplaceAll(line, operand, elided)
			}
		}
	}
	words := strings.Fields(withoutHome(line))
	for i, word := range words { // one file is given from the checkout in a live session, and from another machine's root in an imported one
		start := max(strings.Index(word, elided+"/"), strings.Index(word, "./"))
		if start >= 0 && strings.Trim(word[:start], "'\"`(") == "" {
			words[i] = word[:start] + word[strings.LastIndexByte(word, '/')+1:]
		}
	}
	c.Text = text.Line(testrun.Normalize(strings.Join(words, " ")), textBytes)
	return c
}
