package source

import (
	"path"
	"strings"
)

// language is as much of a syntax as it takes to tell comments from strings.
type language struct {
	line        string // the marks that comment out the rest of a line, parted by spaces
	open, close string // of a block comment
	// quotes open strings that end with their line, and long those that may span lines.
	quotes, long string
	// raw says that a backslash escapes nothing in a long string.
	raw bool
	// triple says that three quotes open a long string, and docstrings that one which opens a line is a comment.
	triple, docstrings bool
	// regexps says that a slash may open a regular expression.
	regexps bool
}

func languageOf(file string) *language {
	name := strings.ToLower(path.Base(file))
	ending := path.Ext(name)
	if oneOf(name, "makefile dockerfile rakefile justfile cmakelists.txt") {
		ending = ".sh"
	}
	c := language{line: "//", open: "/*", close: "*/", quotes: `"`}
	switch ending {
	case ".go":
		c.long, c.raw = "`", true
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".hh", ".m", ".mm", ".proto", ".zig", ".sol":
	case ".rs":
		c.quotes, c.long = "", `"`
	case ".java", ".kt", ".kts", ".scala", ".swift", ".cs":
		c.triple = true
	case ".dart", ".groovy", ".gradle":
		c.quotes, c.triple = `"'`, true
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		c.quotes, c.long, c.regexps = `"'`, "`", true
	case ".php", ".tf", ".hcl":
		c.line, c.quotes = "// #", `"'`
	case ".py", ".pyi", ".bzl":
		c = language{line: "#", quotes: `"'`, triple: true, docstrings: true}
	case ".ex", ".exs", ".jl":
		c = language{line: "#", quotes: `"`, triple: true}
	case ".rb", ".rake":
		c = language{line: "#", open: "=begin", close: "=end", quotes: `"'`}
	case ".sh", ".bash", ".zsh", ".pl", ".pm", ".r", ".mk", ".cmake", ".nix":
		c = language{line: "#", quotes: `"'`}
	case ".ps1":
		c = language{line: "#", open: "<#", close: "#>", quotes: `"'`}
	case ".sql":
		c.line, c.quotes = "--", `"'`
	case ".lua":
		c = language{line: "--", open: "--[[", close: "]]", quotes: `"'`}
	case ".hs", ".elm":
		c = language{line: "--", open: "{-", close: "-}", quotes: `"`}
	case ".clj", ".cljs", ".el", ".lisp":
		c = language{line: ";", long: `"`}
	case ".erl":
		c = language{line: "%", quotes: `"`}
	default:
		return nil
	}
	return &c
}

// token is a comment, or a string that spans lines.
type token struct {
	piece         // with its marks
	inside  piece // without them
	comment bool
}

// tokens yields the comments and long strings of source, in order.
func (l *language) tokens(source string, yield func(token)) {
	marks := strings.Fields(l.line)
	var opens [256]bool
	for _, mark := range append(strings.Split(l.quotes+l.long+"'", ""), append(marks, l.open+" ")...) {
		opens[mark[0]] = mark != " "
	}
	for i := 0; i < len(source); i++ {
		c := source[i]
		if !opens[c] {
			continue
		}
		rest := source[i:]
		enclosed := func(open int, closer string, comment, raw bool) {
			end := i + open + closing(rest[open:], closer, raw)
			after := min(len(source), end+len(strings.TrimSuffix(closer, "\n")))
			yield(token{piece{i, after}, piece{i + open, end}, comment})
			i = after - 1
		}
		switch {
		case l.open != "" && strings.HasPrefix(rest, l.open):
			enclosed(len(l.open), l.close, true, true)
		case hasPrefix(rest, marks...) && (c != '#' || isSpace(byteAt(source, i-1))):
			enclosed(span(rest, rest[:1]), "\n", true, true)
		case l.triple && hasPrefix(rest, `"""`, `'''`):
			enclosed(3, rest[:3], l.docstrings && opensLine(source, i), false)
		case strings.IndexByte(l.long, c) >= 0:
			enclosed(1, rest[:1], false, l.raw)
		case strings.IndexByte(l.quotes, c) >= 0 || c == '/' && l.regexps && startsOperand(source, i):
			line, _, _ := strings.Cut(rest[1:min(len(rest), 4*reach)], "\n")
			if n := closing(line, rest[:1], false); n < len(line) {
				i += n + 1
			}
		case hasPrefix(rest, `'"'`, "'`'", `'\"'`):
			i += 2
		}
	}
}

// closing returns where closer first stands in s, or the length of s.
func closing(s, closer string, raw bool) int {
	for at := 0; ; at++ {
		n := strings.Index(s[at:], closer)
		if n < 0 {
			return len(s)
		}
		if at += n; raw || (at-len(strings.TrimRight(s[:at], `\`)))%2 == 0 {
			return at
		}
	}
}

// opensLine reports whether the string at source[i] is a statement of its own.
func opensLine(source string, i int) bool {
	before := strings.TrimRight(strings.TrimSuffix(source[:i], "r"), " \t")
	return before == "" || strings.HasSuffix(before, "\n") && !hasSuffix(strings.TrimSpace(before), "(", ",", "=", "\\", "[")
}

func startsOperand(source string, i int) bool {
	return hasSuffix(strings.TrimRight(source[:i], " "), "(", ",", "=", ":", "[", "!", "&", "|", "?", "return")
}
