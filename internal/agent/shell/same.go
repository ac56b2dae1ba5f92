package shell

import (
	"slices"
	"strings"

	"annals/internal/text"

	"mvdan.cc/sh/v3/syntax"
)

// SameCommand returns a line that does what command does, without the differences
// that spacing, quoting and a wrapping `sh -c` make. Commands that could behave
// differently never have the same form, though some that behave alike have two.
func SameCommand(command string) string { return canonical(command, 0) }

func canonical(line string, depth int) string {
	s, ok := parse(line, depth)
	if !ok || strings.Contains(line, "\r") || !isPlain(s.parts) {
		return strings.TrimLeft(line, " \t\n")
	}
	if len(s.parts) == 1 && s.parts[0].then == "" {
		if a := arguments(s.parts[0].words); len(a) == 3 && text.Among(a.at(0), "sh /bin/sh") && a.at(1) == "-c" && a[2].kind == literal {
			return canonical(a.at(2), depth+1)
		}
	}
	var words []string
	for _, p := range s.parts {
		words = append(words, p.canonicalWords()...)
		if p.then != "" {
			words = append(words, p.then)
		}
	}
	return strings.Join(words, " ")
}

// isPlain reports whether the words and operators of the parts say all that the line does.
func isPlain(parts []part) bool {
	return !slices.ContainsFunc(parts, func(p part) bool {
		return len(p.words) == 0 || p.negated || p.redirected || p.words[0].raw == "" || syntax.IsKeyword(p.words[0].text)
	})
}

// canonicalWords quotes the literal words of p in one way, and leaves the others as written.
func (p part) canonicalWords() []string {
	words := make([]string, len(p.words))
	assigning := true
	for i, w := range p.words {
		assigning = assigning && isAssignment(w)
		switch name, value, _ := strings.Cut(w.text, "="); {
		case w.kind != literal || strings.Contains(w.raw, "=~") || strings.Contains(w.raw, ":~"):
			words[i] = w.raw
		case assigning:
			words[i] = name + "=" + text.ShellQuote(value)
		default:
			words[i] = text.ShellQuote(w.text)
		}
	}
	return words
}
