package testrun

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A Cause is something that the machine lacks. It fails whatever needs it, in
// other words under each shell, wrapper and test, and has one fix for them all.
type Cause struct {
	Kind CauseKind
	// Name is that of the command, module, variable or service. It is "" for a service that the output does not name.
	Name string
	// Language is set for a module, since one name may be a package in several.
	Language string
}

// CauseKind says what sort of thing is lacking. It is "" for a failure with no known cause.
type CauseKind string

// The kinds of cause.
const (
	CauseCommand  CauseKind = "command"
	CauseModule   CauseKind = "module"
	CauseVariable CauseKind = "variable"
	CauseService  CauseKind = "service"
)

// String says what is lacking, or is "" if no cause is known.
func (c Cause) String() string {
	switch c.Kind {
	case CauseCommand:
		return "the command " + c.Name + " is not found"
	case CauseModule:
		return "the " + c.Language + " module " + c.Name + " is not found"
	case CauseVariable:
		return "the variable " + c.Name + " is not set"
	case CauseService:
		return cmp.Or(c.Name, "a service") + " cannot be reached"
	}
	return ""
}

const (
	quote       = "['\"`]"
	commandName = `([\w./+-]+)`
	// A package's name does not start with a dot or a slash, as a file of the project's own does.
	packageName  = quote + `([@\w][^'"` + "`" + `\s]*)` + quote
	variableName = quote + `?\$?([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)` + quote + `?`
	anyVariable  = quote + `?\$?([A-Z][A-Z0-9_]{2,})\b` + quote + `?`
	environment  = `(?i:env(?:ironment)?(?: |_)?var(?:iable)?s?(?:\(s\))?)`
	isUnset      = `(?:is |was |are )?(?:not set|unset|required|missing|empty|undefined|NotPresent|must be (?:set|defined|provided)|not (?:configured|provided))\b`
)

// lacks holds the ways in which tools say that something is not there. Each pattern's last group is its name.
var lacks = [...]struct {
	kind     CauseKind
	language string
	pattern
}{
	{CauseCommand, "", pattern{needle: "ommand not found: ", expr: `ommand not found: ` + commandName}},
	{CauseCommand, "", pattern{needle: "ommand not found", expr: commandName + `: [Cc]ommand not found`}},
	{CauseCommand, "", pattern{needle: ": not found", expr: `(?:sh: |: (?:line )?\d+: )(?:exec: )?` + commandName + `: not found`}},
	{CauseCommand, "", pattern{needle: "executable file not found", expr: `exec: \\?"` + commandName + `\\?": executable file not found`}},
	{CauseCommand, "", pattern{needle: " ENOENT", expr: `spawn(?:Sync)? ` + commandName + ` ENOENT`}},
	{CauseCommand, "", pattern{needle: ": No such file", expr: `\b(?:g?make(?:\[\d+\])?|env|xargs): '?([\w+-]+)'?: No such file`}},
	{CauseCommand, "", pattern{needle: "is not recognized as", expr: `'` + commandName + `' is not recognized as`}},
	{CauseCommand, "", pattern{needle: "ommand ", expr: `[Cc]ommand ` + quote + commandName + quote + ` not found`}},
	{CauseCommand, "", pattern{needle: "fish: Unknown", expr: `fish: Unknown command:? '?` + commandName}},
	{CauseCommand, "", pattern{needle: "Cannot run program", expr: `Cannot run program "` + commandName + `".*error=2\b`}},
	{CauseCommand, "", pattern{needle: "Failed to spawn", expr: "Failed to spawn: `" + commandName + "`"}},
	{CauseCommand, "", pattern{needle: "Executable not found", expr: `Executable not found in \$PATH: "` + commandName}},
	{CauseModule, "Python", pattern{needle: "No module named", expr: `No module named '?([\w.]*\w)`}},
	{CauseModule, "JavaScript", pattern{needle: "Cannot find ", expr: `Cannot find (?:module|package) ` + packageName}},
	{CauseModule, "JavaScript", pattern{needle: " resolve", expr: `(?:Can't resolve|ailed to resolve import|Could not resolve:?) ` + packageName}},
	{CauseModule, "Ruby", pattern{needle: "cannot load such file", expr: `cannot load such file -- (\w[\w/-]*)`}},
	{CauseModule, "Go", pattern{needle: "provid", expr: `(?:no required module provides|module providing) package ([\w./-]*\w)`}},
	{CauseModule, "Perl", pattern{needle: "in @INC", expr: `Can't locate (\S+) in @INC`}},
	{CauseVariable, "", pattern{needle: "_", expr: `(?:KeyError:|key not found:|Undefined (?:array key|index:)) ` + variableName}},
	{CauseVariable, "", pattern{needle: "_", expr: variableName + `:? (?:` + environment + ` )?` + isUnset}},
	{CauseVariable, "", pattern{needle: "issing ", expr: `[Mm]issing (?:required )?(?:` + environment + `:? |env:? )?` + variableName}},
	{CauseVariable, "", pattern{needle: "var", expr: environment + ` (?:not (?:found|set|defined)|` + isUnset + `):? ` + anyVariable}},
	{CauseVariable, "", pattern{needle: "var", expr: environment + `:? ` + anyVariable + ` (?:` + isUnset + `|(?:is )?not (?:found|defined))`}},
	{CauseVariable, "", pattern{needle: "var", expr: `(?:[Ss]et the|[Mm]issing) ` + anyVariable + ` ` + environment}},
	{CauseVariable, "", pattern{needle: "var", expr: `[Mm]issing (?:required )?` + environment + `:? ` + anyVariable}},
	{CauseVariable, "", pattern{needle: "equired ", expr: `[Rr]equired (?:key|env|` + environment + `):? ` + variableName}},
	{CauseVariable, "", pattern{needle: ": unbound variable", expr: `(\w+): unbound variable`}},
	{CauseVariable, "", pattern{needle: ": parameter n", expr: `(\w+): parameter (?:null or )?not set`}},
}

var (
	// A program that is run without a shell is missing as a file is.
	missingProgram = pattern{needle: "No such file or directory", expr: `No such file or directory(?:: '| - )([\w+-]+)(?:'|$| )`}
	bareVariable   = pattern{needle: "Key", expr: `KeyError: (?:key not found: )?` + anyVariable}
	quotation      = pattern{expr: `"[^"]*"|\B'[^']*'\B`}
)

// CauseOf returns what a failure shows the machine to lack, if anything. It reads only the class,
// the operation and the excerpt, so it gives the same for a failure that was stored.
func CauseOf(f Failure) Cause {
	if f.Operation == opLint {
		return Cause{}
	}
	if f.Operation != "" || f.Excerpt == "" {
		return causeIn(f.Class, f)
	}
	if !mayLack(f.Class) && !mayLack(f.Excerpt) {
		return Cause{}
	}
	lines := excerptLines(f.Excerpt)
	i := slices.IndexFunc(lines, func(line string) bool { return causeIn(line, f).Kind != "" && roleOf(line) != roleFrame })
	if i < 0 {
		return Cause{}
	}
	// A script that goes on without a command may then fail for another reason.
	cause := causeIn(lines[i], f)
	isAnother := func(line string) bool {
		return roleOf(line) == roleError && Explains(line) && !contains(line, cause.Name) && causeIn(line, f) != cause
	}
	if cause.Kind == CauseCommand && slices.ContainsFunc(lines[i+1:], isAnother) {
		return Cause{}
	}
	return cause
}

// CauseOn returns what one line of output shows the machine to lack, if anything.
func CauseOn(line string) Cause { return CauseOf(Failure{Class: cleanLine(line)}) }

// mayLack spares most failures the patterns.
func mayLack(s string) bool {
	return contains(strings.ToLower(s), "not found", "no such file", "enoent", "not recognized", "unknown command", "cannot run", "to spawn",
		"no module", "cannot find", " resolve", "such file", "provides package", "providing package", "@inc",
		"keyerror", "undefined", "not set", "unset", "required", "missing", "empty", "notpresent", "must be", "not configured", "not provided", "var",
		"refused", "connect", "reach")
}

func causeIn(message string, f Failure) Cause {
	if !mayLack(message) {
		return Cause{}
	}
	message = strings.Map(plainQuote, message)
	if strings.ContainsAny(message, `'"`) && IsAssertion(message) { // The messages that a test compares are its own code's.
		message = quotation.replaceUnless(message, "", func(_, quoted string) bool { return !contains(quoted, " ") })
	}
	cause := lackIn(message, f.Excerpt)
	if cause.Kind == "" && isUnreachable(message) {
		cause = Cause{Kind: CauseService, Name: serviceIn(message, f.Excerpt)}
	}
	return cause
}

func lackIn(message, excerpt string) Cause {
	mayNameVariable := hasCapitals(message) || contains(message, "unbound", "parameter")
	for i := range lacks {
		l := &lacks[i]
		if l.kind == CauseVariable && !mayNameVariable {
			continue
		}
		if m := l.match(message); m != nil {
			name := m[len(m)-1]
			if l.kind == CauseCommand {
				name = path.Base(name)
			}
			return Cause{l.kind, name, l.language}
		}
	}
	if m := missingProgram.match(message); m != nil && contains(excerpt, "subprocess", "Popen", "Open3", "check_output", "check_call") {
		return Cause{Kind: CauseCommand, Name: m[1]}
	}
	if m := bareVariable.match(message); m != nil && contains(excerpt, "environ", "ENV") {
		return Cause{Kind: CauseVariable, Name: m[1]}
	}
	return Cause{}
}

// hasCapitals reports whether s has two capitals in a row, as a variable's name does.
func hasCapitals(s string) bool {
	for i := 1; i < len(s); i++ {
		if isUpper(s[i-1]) && isUpper(s[i]) {
			return true
		}
	}
	return false
}
