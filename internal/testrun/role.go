package testrun

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A role is what a line does in the output of a tool that no reader knows.
type role int

const (
	roleBlank     role = iota // also rules and underlining
	roleFrame                 // of a stack, or quoted source
	roleProgress              // also passes and banners
	roleWarning               // says that it is no error
	roleSummary               // says only that something failed, or where to find help
	roleAdvice                // says what to do
	rolePlain                 // any other line
	roleComplaint             // has a word such as "cannot"
	roleError                 // is marked as an error
)

// isAside reports whether a line with this role is about other business than a failure.
func (r role) isAside() bool { return r == roleProgress || r == roleWarning }

var (
	exceptionLine  = pattern{needle: "E", expr: `^(?:Uncaught |Exception in thread "[^"]*" )?((?:[\w$]+\.)*(?:[A-Z][\w$]*)?(?:Error|Exception)(?: \[\w+\])?(?::.*|$))`}
	errorLine      = pattern{needle: ": ", expr: `^(?:[\w./+-]+: )?(?i:error|fatal|fatal error|panic)(?: ?\[\w+\])?: +\S+ .*[^,;{]$`}
	commandError   = pattern{needle: ": ", expr: `^(?:curl: \(\d+\) |g?make(?:\[\d+\])?: \*\*\* No |(?:\S*sh|\(eval\)):.*(?:not found|Permission denied|No such file or directory))`}
	otherQuotation = pattern{expr: `^(?:[>›→] *)?\d+ *(?:[│┃]|:(?:$| ))`}
)

// otherFrames matches the stacks of Ruby, Go, PHP, Elixir, Java, Rust and Node.
var otherFrames = [...]pattern{
	{needle: ":", expr: `^(?:from |# |› |#\d+ +|\d+: +)?\S*[./]\S*[a-z]:\d+(?::\d+)?(?::in [^:]*(?:::[^:]+)*'| \+0x\w+)?$`},
	{needle: "(", expr: `^[\w./*()-]+\.[\w.]+\((?:0x|\{|\.\.\.|\))`},
	{prefix: "goroutine ", expr: `^goroutine \d+ `},
	{prefix: "created by ", expr: `^`},
	{prefix: "#", expr: `^#\d+ .*(?:\(\d+\): |\{main\}$)`},
	{prefix: "(", expr: `^\(\w+ [\d.]+\) \S+:\d+: `},
	{prefix: "... ", expr: `^\.\.\. \d+ (?:more|common frames|lines matching)`},
	{needle: "::", expr: `^\d+: (?:0x\w+ )?\S*::\S+`},
}

// roleOf returns the role that a line has, as far as the line alone shows it.
func roleOf(line string) role {
	text := withoutMargin(line)
	lower := strings.ToLower(text)
	switch {
	case !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || isDigit(r) }):
		return roleBlank
	case isStackOrSource(line, text):
		return roleFrame
	case isEcho(lower) || isHelp(lower) || isTally(lower):
		return roleSummary
	case isWarning(lower):
		return roleWarning
	case isChatter(text, lower):
		return roleProgress
	case isSummary(withoutMark(text), lower):
		return roleSummary
	case isMarkedAsError(text, lower):
		return roleError
	case isAdvice(lower):
		return roleAdvice
	case soundsWrong(lower):
		return roleComplaint
	case isActivity(text):
		return roleProgress
	}
	return rolePlain
}

// isSummary reports whether a line has nothing of its own to say.
func isSummary(text, lower string) bool {
	if contains(lower, "fail") && contains(lower, "task", "job", "target", "step", "stage", "script") && isVerdict(text) {
		return true // It names what a runner ran, which fails for many reasons.
	}
	if !strings.ContainsFunc(text, unicode.IsLetter) {
		return !hasPrefix(text, "+", "-") && !strings.ContainsAny(text, "=<>") // Such a line compares numbers.
	}
	return !strings.ContainsAny(text, "_'\"`") && onlySummarises(text) && !statusCode.matches(text)
}

// withoutMargin removes indentation, and the side of a box that is drawn around a message.
func withoutMargin(line string) string {
	return strings.TrimRight(strings.TrimLeft(line, " \t│┃║╷╵╭╰├┌└─━▶"), " │┃║─━═")
}

const failureMarks = "✗✘✖×✕❌●⨯"

var ordinal = pattern{expr: `^(?:\d+\) |not ok \d+ (?:- )?|#\d+: )`}

// withoutMark removes the cross or the number with which a failure is listed.
func withoutMark(text string) string {
	return ordinal.replace(strings.TrimLeft(text, failureMarks+" "), "")
}

func isStackOrSource(line, text string) bool {
	if isFrame(line) || quotedSource.matches(line) {
		return true
	}
	if hasPrefix(text, `File "`) && pythonFrame.matches(text) {
		return true
	}
	mayOpenWithLineNumber := isDigit(rune(text[0])) || text[0] == '>' || text[0] > '~'
	if mayOpenWithLineNumber && otherQuotation.matches(text) {
		return isIndented(line) || !soundsWrong(strings.ToLower(text))
	}
	if isUpper(text[0]) && contains(text, " ") { // a sentence
		return false
	}
	for i := range otherFrames {
		if otherFrames[i].matches(text) {
			return true
		}
	}
	return false
}

// isEcho reports whether a line in lower case only passes on that something else failed.
func isEcho(lower string) bool {
	if hasPrefix(lower, "exit status ", "exit code", "error: job failed", "error: could not compile", "error: aborting due to", "error: test failed",
		"npm error lifecycle", "elifecycle", "[elifecycle]", "failed:  ", "ninja: build stopped", "failure: build", "collect2: error", "clang: error: linker command",
		"automatic merge failed", "error: could not apply", "could not apply", "error: failed to push some refs", "the following build commands failed",
		"-- configuring incomplete", "emitted 'error' event", "during handling of the above", "the above exception was", "fail\t", "error: subprocess-exited") {
		return true
	}
	if contains(lower, "*** [", "] error task failed", "did not complete successfully", "failed because of ", ": entering directory ", "total time: ",
		"\tfail\t", "\tpass\t", "\tpending\t", "\tskipping\t", ": leaving directory ") {
		return true
	}
	return contains(lower, "exit", "command", "script", "(code ") && exitNotice.matches(lower)
}

// exitNotice matches a wrapper's word that what it ran has failed, unless the reason follows.
var exitNotice = pattern{expr: `(?:exit(?:ed)?(?: with)?(?: an?| non-zero| error| exit| status| code| value)*[ :=(]+-?\d+|\(code \d+\))\W*(?: \(\w+\)\W*)?$|` +
	`^(?:\W*error\W+)?(?:command|script) failed\b`}

// isHelp reports whether a line in lower case says where to read more, as it would for any failure.
func isHelp(lower string) bool {
	pointsElsewhere := hasPrefix(lower, "see ", "visit ", "http://", "https://", "read more", "docs:") && !contains(lower, ": ")
	if pointsElsewhere || hasPrefix(lower, "usage:") {
		return true
	}
	return contains(lower, "for more info", "for further info", "for details", "for more detail", "for help", "--help",
		"complete log", "full report", "full log", "for documentation", "documentation_url",
		"learn more", "look above", "see above", "see the report", "see also ", "more info at", "--verbose", "--stacktrace", "_backtrace=")
}

var tallyLine = pattern{expr: `\b(?:passed|failed|failures|errors|skipped|total|tests)[:=] *\d+\b.*\b(?:passed|failed|failures|errors|skipped|total)[:=] *\d+|` +
	`\b\d+ (?:passed|failed|failures?|errors?|tests?|examples?)\b.*[,;|] +\d+ (?:passed|failed|failures?|errors?|warnings?|skipped|total)\b`}

// isTally reports whether a line in lower case counts results.
func isTally(lower string) bool {
	numbers := len(strings.FieldsFunc(lower, func(r rune) bool { return !isDigit(r) }))
	return numbers >= 2 && contains(lower, "fail", "pass", "error") && tallyLine.matches(lower)
}

var (
	quietLevel = pattern{expr: `^(?:[\w:-]+ )?\W{0,2}(?:INFO|DEBUG|TRACE|WARN|WARNING|NOTICE)\b|"level": ?"(?:info|debug|trace|warn)|\blevel=(?:info|debug|trace|warn)`}
	banner     = pattern{expr: `^\W*(?:[\w.@/-]+ ){1,3}v?\d+\.\d+\.\d+\S*(?: \(.*\)| by .*)?$|^[.FESsxX*!]+(?: +[\d /(%)\[\]]*)?$|^\[ *\d+(?:/\d+|%)\] `}
)

func isWarning(lower string) bool {
	if hasPrefix(lower, "warning", "warn ", "[warn", "npm warn", "deprecat", "⚠") {
		return true
	}
	return contains(lower, "warning: ") && !contains(lower, "error")
}

// isChatter reports whether a line is one that says it is no failure, whatever words it has.
func isChatter(text, lower string) bool {
	if hasPrefix(lower, "✓", "✔", "√", "ok ", "ok\t", "? ", "pass ", "passed ", "(pass)", "--- pass", "--- skip", "=== ", "==> ", "[       ok ]", "[ run ", "$ ", "+ /", "##[",
		"npm notice", "info ", "[info", "debug") {
		return true
	}
	if strings.HasSuffix(lower, "... ok") || strings.HasSuffix(lower, " passed") || strings.HasSuffix(lower, ".passed") || strings.HasSuffix(lower, " s = .") {
		return !contains(lower, "fail", "error", "not ")
	}
	return contains(lower, "info", "debug", "trace", "warn", "notice") && quietLevel.matches(text)
}

// isActivity reports whether a line says what a tool is, or what it is busy with.
func isActivity(text string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(text, "-•* "), " ")
	first = strings.ToLower(strings.TrimRight(first, ".:"))
	switch first {
	case "nothing", "something", "string", "setting", "pending", "conflicting":
		return false
	case "downloaded", "installed", "loaded", "built", "compiled", "resolved", "fetched", "finished", "ran", "executed", "checked", "done":
		return true
	}
	if strings.HasSuffix(first, "ing") || strings.HasSuffix(text, "...") {
		return true
	}
	mayBeBanner := strings.ContainsFunc(text, isDigit) || !contains(text, " ")
	return mayBeBanner && banner.matches(text)
}

var errorLabel = pattern{expr: `^(?:\S+ ){0,2}?\W{0,4}(?:ERROR|ERR!|ERR_\w+|FATAL|FAIL|FAILED|FAILURE|CONFLICT|CRITICAL|Error|Fatal error)\b|` +
	`^E:? |(?:^|: |- )(?:error|fatal|panic)\b(?:[:\[]| [A-Z])`}

func isMarkedAsError(text, lower string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	if strings.ContainsRune(failureMarks, first) || hasPrefix(text, "not ok ", "(fail) ", "! [", "Caused by: ") {
		return true
	}
	hasErrorWord := contains(lower, "err", "exception", "fatal", "fail", "panic", "conflict", "critical", "not found", "denied", "no such", "curl: ", "*** no ")
	if !hasErrorWord && !hasPrefix(text, "E: ", "E  ") {
		return false
	}
	return errorLabel.matches(text) || exceptionLine.matches(text) || commandError.matches(text)
}

func isAdvice(lower string) bool {
	return hasPrefix(strings.TrimLeft(lower, "=*-•ℹ💡 "), "hint", "note", "help:", "tip:", "please ", "try ", "to fix", "to resolve", "to see ", "if you", "if this", "if it ",
		"did you mean", "make sure", "you can ", "you may ", "you might ", "consider ", "perhaps ", "maybe ", "is the server running", "run ", "use ", "re-run ", "rerun ")
}

// soundsWrong reports whether a line in lower case has a word of complaint.
func soundsWrong(lower string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(lower, partsWords), isComplaintWord)
}

// partsWords reports whether r stands between words in lower case. An identifier or a path is one word.
func partsWords(r rune) bool {
	isLetter := 'a' <= r && r <= 'z'
	return !isLetter && r != '\'' && r != '_' && r != '/'
}

func isComplaintWord(word string) bool {
	switch strings.Trim(word, "'") {
	case "err", "errors", "fail", "fails", "failed", "failure", "fatal", "panic", "panicked", "no", "not", "cannot", "unable",
		"denied", "refused", "refusing", "rejected", "invalid", "illegal", "bad", "timed", "timeout", "missing", "unknown", "unexpected",
		"unrecognized", "unrecognised", "unsupported", "undefined", "unresolved", "unbound", "unauthorized", "forbidden", "incompatible",
		"mismatch", "conflict", "duplicate", "exceeded", "exceeds", "expired", "violates", "expected",
		"must", "requires", "required", "fault", "killed", "aborted":
		return true
	}
	return strings.HasSuffix(word, "error") || strings.HasSuffix(word, "exception") || strings.HasSuffix(word, "n't")
}

// isVerdict reports whether a line says that a named thing failed, and not why.
func isVerdict(line string) bool {
	if text := withoutMargin(line); withoutMark(text) != text || hasPrefix(text, "(fail) ") {
		return !soundsWrong(strings.ToLower(strings.TrimPrefix(withoutMark(text), "(fail) ")))
	}
	if !contains(strings.ToLower(line), "fail") {
		return false
	}
	for _, name := range Names(line) {
		line = strings.ReplaceAll(line, name, "")
	}
	return onlySummarises(line)
}
