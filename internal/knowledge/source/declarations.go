package source

import (
	"slices"
	"strings"

	"annals/internal/text"
)

// declaration is a function or a type. Its extent is judged by indentation, which holds in any language and in code that does not compile.
type declaration struct {
	names  []string // of the types around it, then its own
	indent int
	isType bool
}

func (d *declaration) path() []string {
	if d == nil {
		return nil
	}
	return d.names
}

// assignOwners gives each line the declaration that it is in, or that it stands just before.
func assignOwners(lines []codeLine) {
	const deepest, longestPreamble = 8, 500
	var open []*declaration
	within := func(width int) *declaration {
		for _, d := range slices.Backward(open) {
			if d.indent < width {
				return d
			}
		}
		return nil
	}
	for i := range lines {
		line := &lines[i]
		code, width := strings.TrimSpace(line.code), indent(line.code)
		switch {
		case code == "" && line.commented && !line.inner:
			line.owner = within(width)
		case code == "" && i > 0:
			line.owner = lines[i-1].owner
		case code == "":
		case hasPrefix(code, "}", ")", "{", "]", "#") || text.Among(code, "end where") || isLabel(code):
			// Brackets, labels and preprocessor lines stand out to the left of the body that they belong to.
			line.owner = within(width + 1)
		default:
			for len(open) > 0 && open[len(open)-1].indent >= width {
				open = open[:len(open)-1]
			}
			outer := within(width)
			line.owner = outer
			inFunction := outer != nil && !outer.isType
			if inFunction || len(open) == deepest {
				continue
			}
			braced := i+1 < len(lines) && strings.TrimSpace(lines[i+1].code) == "{"
			if name, isType := declared(code, braced); name != "" {
				line.owner = &declaration{slices.Clip(slices.Concat(outer.path(), []string{name})), width, isType}
				open = append(open, line.owner)
				for j := i - 1; j >= max(0, i-longestPreamble) && isPreamble(lines[j]); j-- {
					lines[j].owner = line.owner
				}
			}
		}
	}
}

func isLabel(code string) bool {
	return strings.HasSuffix(code, ":") && !strings.ContainsAny(code, " (")
}

// isPreamble reports whether a line is a comment or an attribute, such as goes before a declaration.
func isPreamble(line codeLine) bool {
	code := strings.TrimSpace(line.code)
	if code == "" {
		return line.commented && !line.docstring
	}
	return hasPrefix(code, "@", "#[", "[") && !strings.HasSuffix(code, ";")
}

// declared returns the name that a line declares, or "". Braced says that the next line opens a body.
func declared(code string, braced bool) (name string, isType bool) {
	const modifiers = "export default pub pub(crate) public private protected internal static final abstract " +
		"async unsafe open data sealed override suspend local partial"
	for text.Among(firstWord(code), modifiers) {
		code = strings.TrimSpace(code[len(firstWord(code)):])
	}
	keyword := firstWord(code)
	rest := strings.TrimSpace(code[len(keyword):])
	switch {
	case keyword == "func" && strings.HasPrefix(rest, "("):
		receiver, method, _ := strings.Cut(rest[1:], ")")
		receiver, _, _ = strings.Cut(receiver, "[")
		return receiver[strings.LastIndexAny(receiver, " *")+1:] + "." + identifier(method), false
	case text.Among(keyword, "func def defp fn fun function function* sub"):
		return identifier(strings.TrimPrefix(rest, "self.")), false
	case keyword == "impl" || strings.HasPrefix(keyword, "impl<"):
		if _, target, found := strings.Cut(rest, " for "); found {
			rest = target
		}
		return identifier(rest), true
	case keyword == "struct" && strings.Contains(rest, "("): // In C, a function that returns one.
	case text.Among(keyword, "class struct interface enum trait module defmodule object record type protocol extension message service"):
		return identifier(rest), keyword != "type"
	case text.Among(keyword, "const let var"):
		if strings.Contains(rest, "=>") || contains(rest, "= function", "= func(") {
			return identifier(rest), false
		}
		return "", false
	}
	head, _, called := strings.Cut(code, "(")
	opensBody := braced || strings.HasSuffix(code, "{")
	if !called || !opensBody || strings.ContainsAny(head, "=.\"") ||
		text.Among(identifier(code), "if else for foreach while switch catch do try return using with synchronized") {
		return "", false
	}
	head = strings.TrimSpace(head)
	return identifier(head[strings.LastIndexAny(head, " *&")+1:]), false
}

// identifier returns the name that s starts with, qualified as it is there.
func identifier(s string) string {
	s = strings.TrimSpace(s)
	n := 0
	for isWord(byteAt(s, n)) || hasPrefix(s[n:], "$", ".", ":") {
		n++
	}
	return strings.TrimRight(s[:n], ".:")
}
