package testrun

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"

	"annals/internal/text"
)

// A statement is a line of an unknown tool's output, without what varies between two runs of one failure.

var (
	versionNumber = pattern{needle: ".", expr: `(?:(@|[=<>~^]=?|~> |\bv|[a-z]-)\d+\.\d+(?:\.\d+)*|\b\d+\.\d+\.\d+)(?:-(?:alpha|beta|rc)[.\d]*)?`}
	quantity      = pattern{expr: `\b\d+(?:[.,]\d+)?( ?(?:%|[kKMG]i?B\b)| [a-z]{2,}(?:s\b|\(s\)))`}
	position      = pattern{needle: ":", expr: `^\d+:\d+:? +|(\w):\d+(?::\d+)?(:| \(|$)`}
	timing        = pattern{needle: "<duration>", expr: ` *[(\[](?:in |after )?<duration>[)\]]| in <duration>`}
	// checkoutFolder matches a folder that a clone is likely to be, whose name is the user's choice.
	checkoutFolder = pattern{needle: "/", expr: `(?:/(?:home|Users)/[^/\s]+|~)(?:/(?:code|src|work|dev|git|repos|[pP]rojects|workspace))?/[\w-]+/?([\s'":,)]|\.?$)`}
)

// incidentals matches what says who ran a command and how, and not what went wrong.
var incidentals = [...]struct {
	pattern
	with string
}{
	{pattern{needle: "E", expr: `^(?:Uncaught |Exception in thread "[^"]*" )`}, ""},
	{pattern{needle: ": ", expr: `^(?:(?:/\S*/)?(?:ba|z|da)?sh|\(eval\)):(?: line \d+:| ?\d+:)? `}, "sh: "},
	{pattern{needle: "@", expr: `(^|[\s'"<(])[a-z][\w.-]*@[a-zA-Z][\w-]*(?:\.local|\.\(none\))?($|[\s'">)])`}, "$1<user>$2"},
	{pattern{needle: " (from versions", expr: ` \(from versions: .*\)`}, ""},
	{pattern{needle: "rejected]", expr: `(rejected\]) +\S+ -> \S+`}, "$1 <branch>"},
	{pattern{needle: "upstream", expr: `(current branch|--set-upstream \S+) (?:\S+( has no)|\S+$)`}, "$1 <branch>$2"},
}

func (c checkout) statement(line string) string {
	line = withoutMark(withoutMargin(line))
	for i := range incidentals {
		line = incidentals[i].replace(line, incidentals[i].with)
	}
	if c.root != "" {
		line = strings.ReplaceAll(strings.ReplaceAll(line, c.root+"/", "/app/"), c.root, ".")
	}
	line = strings.ReplaceAll(checkoutFolder.replace(line, ".$1"), " ~/", " /home/user/")
	line = timing.replace(c.normalize(line), "")
	if strings.ContainsFunc(line, isDigit) {
		line = versionNumber.replace(line, "$1<version>")
		if !contains(line, "<host>", "://") {
			line = position.replace(line, "$1$2")
		}
		if !IsAssertion(line) {
			line = quantity.replace(line, "<n>$1")
		}
	}
	return line
}

func (c checkout) statements(lines []string) (all []string) {
	for _, line := range lines {
		if s := c.statement(line); s != "" && !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

// classOf joins statements into a class. Those that do not fit still count, by a checksum.
func classOf(statements []string) string {
	class := strings.Join(statements, " ")
	if len(class) <= maxClass {
		return class
	}
	sum := fmt.Sprintf("… #%08x", crc32.ChecksumIEEE([]byte(class)))
	return clip(class, maxClass-len(sum)) + sum
}

// Statements returns what an excerpt says about its failure, line by line and normalised.
// Summaries, stacks and progress are left out, so boilerplate has none.
func Statements(excerpt string) []string {
	p := newPage(excerptLines(excerpt))
	lines := p.saying(func(r role) bool { return r >= roleAdvice })
	if len(lines) == 0 {
		lines = p.saying(func(r role) bool { return r == roleWarning })
	}
	return checkout{}.statements(lines)
}

// excerptLines returns the lines of an excerpt, which an earlier release may have left prefixes on.
func excerptLines(excerpt string) (lines []string) {
	var tasks taskLines
	for line := range strings.Lines(excerpt) {
		_, line = tasks.cut(cleanLine(line))
		lines = append(lines, withoutManager(line))
	}
	return lines
}

// saying returns the lines whose role is accepted.
func (p page) saying(accepts func(role) bool) (lines []string) {
	for i, line := range p.lines {
		if accepts(p.roles[i]) {
			lines = append(lines, line)
		}
	}
	return lines
}

var looseNumber = pattern{expr: `\b\d+(?:\.\d+)*\b`}

// WithoutNumbers returns a statement without the numbers that may be counts, sizes or positions.
// It keeps those that say what went wrong: compared values, status codes and ports.
func WithoutNumbers(statement string) string {
	isComparison := IsAssertion(statement) || !strings.ContainsFunc(statement, unicode.IsLetter) || hasPrefix(strings.ToLower(statement), "left", "right")
	if isComparison || !strings.ContainsFunc(statement, isDigit) {
		return statement
	}
	return looseNumber.replaceUnless(statement, "<n>", func(before, match string) bool {
		words := append([]string{""}, text.LowerWords(before, "")...)
		isStatus := len(match) == 3 && hasPrefix(match, "4", "5") && !hasPrefix(statement[len(before)+3:], ":", ".")
		previous := words[len(words)-1]
		isLabelled := introducesCode(previous) || slices.Contains([]string{"host", "port", "error", "signal", "exit"}, previous)
		return isStatus || isLabelled || strings.HasSuffix(before, "::")
	})
}

// Explains reports whether a statement names something, and says more of it than that it failed.
// A source file is only where it happened, and an error code only of what sort it is, unless
// the statement has more to say.
func Explains(statement string) bool {
	names, rest := Names(statement), statement
	for _, name := range names {
		isCode := hasPrefix(name, "E") && name == strings.ToUpper(name)
		if !isCode && !isSource(name) {
			return !isVerdict(statement)
		}
		rest = strings.ReplaceAll(rest, name, "")
	}
	return len(names) > 0 && len(Telling(rest)) >= 2
}
