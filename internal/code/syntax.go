package code

import (
	"path"
	"strings"

	"annals/internal/text"
)

// Syntax is as much of a language's grammar as it takes to tell comments, strings and words apart.
type Syntax struct {
	// IsData says that the language holds settings, data or styles, and not programs.
	IsData bool

	// lineComments are the marks that comment out the rest of a line, parted by spaces.
	lineComments string
	// hashAnywhere says that # opens a comment even with no space before it. In a shell, $# is a variable.
	hashAnywhere          bool
	blockOpen, blockClose string

	// Each of these lists the quotes that open one sort of string. A single quote
	// that is in none of them opens a literal of one character.
	oneLine   string // ends with its line
	multiline string
	raw       string // spans lines, and a backslash escapes nothing
	triple    string // three of them open a string that spans lines

	// prefixed returns the length of a string that opens with more than its quote, or 0.
	prefixed func(s string) int
	// rawTriples says that a backslash escapes nothing between triple quotes.
	rawTriples bool
	// docstrings says that a triple-quoted string which is a statement of its own is documentation.
	docstrings bool
	// regexps says that a slash may open a regular expression.
	regexps bool
}

// SyntaxOf returns the syntax that a file's name promises, or nil.
func SyntaxOf(file string) *Syntax {
	name := strings.ToLower(path.Base(file))
	extension := path.Ext(name)
	if text.Among(name, "makefile dockerfile rakefile justfile cmakelists.txt") {
		extension = ".sh"
	}
	s := Syntax{lineComments: "//", blockOpen: "/*", blockClose: "*/", oneLine: `"`}
	switch extension {
	case ".go":
		s.raw = "`"
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".hh":
		s.prefixed = cppRawString
	case ".m", ".mm", ".proto", ".zig", ".sol":
	case ".rs":
		s.oneLine, s.multiline, s.prefixed = "", `"`, rustRawString
	case ".java", ".kt", ".kts", ".scala":
		s.oneLine, s.triple, s.rawTriples = "\"`", `"`, true
	case ".swift":
		s.triple = `"`
	case ".cs":
		s.triple, s.rawTriples, s.prefixed = `"`, true, csharpVerbatimString
	case ".dart", ".groovy", ".gradle":
		s.oneLine, s.triple = `"'`, `"'`
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		s.oneLine, s.prefixed, s.regexps = `"'`, javascriptTemplate, true
	case ".php", ".tf", ".hcl":
		s.lineComments, s.oneLine = "// #", `"'`
	case ".py", ".pyi", ".bzl":
		s = Syntax{lineComments: "#", hashAnywhere: true, oneLine: `"'`, triple: `"'`, docstrings: true}
	case ".ex", ".exs", ".jl":
		s = Syntax{lineComments: "#", oneLine: `"`, triple: `"'`}
	case ".rb", ".rake":
		s = Syntax{lineComments: "#", hashAnywhere: true, blockOpen: "=begin", blockClose: "\n=end", oneLine: "\"'`", regexps: true}
	case ".sh", ".bash", ".zsh", ".pl", ".pm", ".r", ".mk", ".cmake", ".nix":
		s = Syntax{lineComments: "#", oneLine: `"'`}
	case ".ps1":
		s = Syntax{lineComments: "#", blockOpen: "<#", blockClose: "#>", oneLine: `"'`}
	case ".sql":
		s.lineComments, s.oneLine = "--", `"'`
	case ".lua":
		s = Syntax{lineComments: "--", blockOpen: "--[[", blockClose: "]]", oneLine: `"'`}
	case ".hs", ".elm":
		s = Syntax{lineComments: "--", blockOpen: "{-", blockClose: "-}", oneLine: `"`}
	case ".clj", ".cljs", ".el", ".lisp":
		s = Syntax{lineComments: ";", multiline: `"`}
	case ".erl":
		s = Syntax{lineComments: "%", oneLine: `"`}
	case ".json", ".jsonc", ".mod", ".scss", ".less":
		s.IsData = true
	case ".css":
		s.IsData, s.lineComments, s.oneLine = true, "", `"'`
	case ".toml", ".yaml", ".yml":
		s = Syntax{IsData: true, lineComments: "#", oneLine: `"'`, triple: `"'`}
	default:
		return nil
	}
	return &s
}

// IsProgram reports, by its name alone, whether a file is a program whose comments can be found.
func IsProgram(file string) bool {
	syntax := SyntaxOf(file)
	return syntax != nil && !syntax.IsData
}

func cppRawString(s string) int {
	const opener = `R"`
	if !strings.HasPrefix(s, opener) {
		return 0
	}
	tag, _, _ := strings.Cut(s[len(opener):], "(")
	return through(s, len(opener), ")"+tag+`"`)
}

func rustRawString(s string) int {
	afterR, isRaw := strings.CutPrefix(strings.TrimPrefix(s, "b"), "r")
	if !isRaw {
		return 0
	}
	quoted := strings.TrimLeft(afterR, "#")
	if !strings.HasPrefix(quoted, `"`) {
		return 0
	}
	hashes := afterR[:len(afterR)-len(quoted)]
	return through(s, len(s)-len(quoted)+1, `"`+hashes)
}

func csharpVerbatimString(s string) int {
	const opener = `@"`
	if !strings.HasPrefix(s, opener) {
		return 0
	}
	return through(s, len(opener), `"`)
}

// javascriptTemplate follows the templates that nest in a template's ${…}. One that is never closed has no length.
func javascriptTemplate(s string) int {
	if s[0] != '`' {
		return 0
	}
	open := []byte{'`'}
	for i := 1; i < len(s); i++ {
		inText := open[len(open)-1] == '`'
		switch {
		case s[i] == '\\':
			i++
		case inText && s[i] == '`', !inText && s[i] == '}':
			open = open[:len(open)-1]
			if len(open) == 0 {
				return i + 1
			}
		case inText && strings.HasPrefix(s[i:], "${"):
			open = append(open, '{')
			i++
		case !inText && s[i] == '`', !inText && s[i] == '{':
			open = append(open, s[i])
		}
	}
	return 0
}
