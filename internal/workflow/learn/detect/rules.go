package detect

import (
	"path"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/testrun"
	"annals/internal/text"
)

// Formatting is the rule that a formatter's check enforces.
const Formatting = "formatting"

const messageBytes = 140

// Finding is one place where a linter's or a type checker's rule was tripped.
type Finding struct {
	Rule    string `json:"rule"`
	File    string `json:"file"`
	Message string `json:"message"`
	// Unedited says that the session had edited nothing. It may only have met what another left.
	Unedited bool `json:"unedited,omitempty"`
}

// Findings returns those of a run that say something about how code is written here.
func (r Run) Findings() []Finding {
	var findings []Finding
	for _, f := range r.Report.Failures {
		if f.Rule == "" || f.Module == "" || isCompileError(f.Rule) {
			continue
		}
		if isVendored(f.Module) {
			return nil // the tool ran without the project's settings
		}
		findings = append(findings, Finding{Rule: f.Rule, File: f.Module, Message: text.Line(withoutHome(messageOf(f)), messageBytes)})
	}
	if len(findings) == 0 && r.parsed {
		findings = findingsByShape(r.Output)
	}
	return append(findings, unformatted(r)...)
}

// messageOf returns a finding's message as the tool printed it. Its class has lost such things as line numbers.
func messageOf(f testrun.Failure) string {
	message := strings.TrimLeft(strings.TrimPrefix(f.Class, f.Rule), ": ")
	start, _, _ := strings.Cut(text.Cut(message, 12), "<")
	_, printed, found := strings.Cut(f.Excerpt, start)
	if start == "" || !found {
		return message
	}
	printed, _, _ = strings.Cut(printed, "\n")
	for _, ending := range []string{"(" + f.Rule + ")", "[" + f.Rule + "]", " " + f.Rule} {
		printed = strings.TrimSuffix(printed, ending)
	}
	return start + printed
}

// isCompileError reports whether a rule only says that code is unfinished, which no advice prevents.
func isCompileError(rule string) bool {
	isRustError := len(rule) == 5 && strings.HasPrefix(rule, "E0")
	isSyntaxError := len(rule) == 6 && strings.HasPrefix(rule, "TS1")
	return isRustError || isSyntaxError || text.Among(rule, "typecheck invalid-syntax syntax parse E999 F821 name-defined import-not-found "+
		"reportMissingImports reportUndefinedVariable unresolved-import unresolved-reference undefined_identifier undefined_method Lint/Syntax "+
		"TS2304 TS2305 TS2307 TS2552 TS2724")
}

func isVendored(file string) bool {
	return text.AnyAmong(strings.Split(file, "/"), "node_modules vendor site-packages")
}

// unformatted returns a finding for each file that a formatter's check names.
func unformatted(r Run) []Finding {
	i := slices.IndexFunc(r.Commands, checksFormat)
	if i < 0 {
		return nil
	}
	message := "`" + strings.Join(r.Commands[i].Head(), " ") + "` would change the file"
	var findings []Finding
	for line := range strings.Lines(testrun.Plain(r.Output)) {
		for _, prefix := range []string{"Diff in ", "Would reformat: ", "would reformat ", "[warn] "} {
			rest, found := strings.CutPrefix(line, prefix)
			file, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			file = strings.TrimRight(file, ":0123456789")
			if found && code.IsProgram(file) {
				findings = append(findings, Finding{Rule: Formatting, File: file, Message: message})
			}
		}
	}
	return findings
}

func checksFormat(c Command) bool {
	line := strings.Join(c.Words, " ")
	return mentions(line, "fmt|format|prettier|black") && strings.Contains(line, "check")
}

// SameFile reports whether a tool's name for a file, which may be from another folder, can mean one of the project's.
func SameFile(path, named string) bool {
	return named != "" && (strings.HasSuffix("/"+path, "/"+named) || strings.HasSuffix(named, "/"+path))
}

// Language returns the extension that stands for a file's language, so that a rule tripped in one file is told for its like.
func Language(file string) string {
	switch extension := strings.ToLower(path.Ext(file)); extension {
	case ".tsx", ".mts", ".cts":
		return ".ts"
	case ".jsx", ".mjs", ".cjs":
		return ".js"
	case ".pyi":
		return ".py"
	default:
		return extension
	}
}
