package mark

import (
	"slices"
	"strings"
)

// Bare returns the mark of each line of a file without the brackets that a formatter may add or remove:
// parentheses that change no order of evaluation, and the braces of a block. It goes by the look of
// the text and knows no language, so it is only good for comparing one version of a file with another.
func Bare(content string) Marks {
	bare := []byte(content)
	var open []bracket
	for i := 0; i < len(content); i++ {
		switch c := content[i]; c {
		case '"', '\'', '`':
			i += quotedLength(content[i:])
		case '(', '[', '{':
			open = append(open, bracket{at: i, loosest: tightest})
		case ')', ']', '}':
			if len(open) == 0 {
				continue
			}
			b := open[len(open)-1]
			open = open[:len(open)-1]
			if b.isOptional(content, i) {
				bare[b.at], bare[i] = ' ', ' '
			}
		default:
			if binding := bindingAt(content, i); binding > 0 && len(open) > 0 {
				inner := &open[len(open)-1]
				inner.loosest = min(inner.loosest, binding)
			}
		}
	}
	return Lines(string(bare))
}

// bracket is one that has been opened, and the loosest operator met right inside it.
type bracket struct{ at, loosest int }

// How tightly operators bind. 0 is no operator.
const (
	conditional = iota + 1
	logicalOr
	logicalAnd
	comparison
	additive
	multiplicative
	tightest
)

// quotedLength returns how far it is from a quote to the one that closes it on the same line, or 0.
func quotedLength(s string) int {
	for i := 1; i < len(s) && s[i] != '\n'; i++ {
		if s[i] == s[0] {
			return i
		}
		if s[i] == '\\' {
			i++
		}
	}
	return 0
}

// bindingAt returns how tightly the operator at an offset binds.
func bindingAt(content string, i int) int {
	switch content[i] {
	case '?':
		return conditional
	case '|':
		return logicalOr
	case '&':
		return logicalAnd
	case '<', '>', '=':
		return comparison
	case '+', '-':
		return additive
	case '*', '/', '%':
		return multiplicative
	case ' ':
		if strings.HasPrefix(content[i:], " or ") {
			return logicalOr
		}
		if strings.HasPrefix(content[i:], " and ") {
			return logicalAnd
		}
	}
	return 0
}

func (b bracket) isOptional(content string, end int) bool {
	before := strings.TrimRight(content[:b.at], " \t\r\n")
	word := before[len(strings.TrimRightFunc(before, isWordRune)):]
	endsIn := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(before, suffix) })
	}
	switch content[b.at] {
	case '{':
		return word == "else" || endsIn(")", "=>", "|")
	case '[':
		return false
	}
	startsLine := strings.Contains(content[len(before):b.at], "\n")
	isCall := endsIn(")", "]") || (word != "" && !isKeyword(word))
	if isCall && !startsLine {
		return false
	}
	left := 0
	switch {
	case word == "and":
		left = logicalAnd
	case word == "not" || endsIn("!"):
		left = tightest - 1
	case before != "" && !endsIn(" =", "=>", "+=", "-=", ":="):
		left = bindingAt(before, len(before)-1)
	}
	return b.loosest > left && b.loosest >= bindingAfter(content[end+1:])
}

// bindingAfter returns how tightly what follows a closing parenthesis binds to it.
func bindingAfter(rest string) int {
	if rest != "" && strings.ContainsAny(rest[:1], ".([") {
		return tightest
	}
	next := strings.TrimLeft(rest, " \t")
	switch {
	case next == "" || strings.HasPrefix(next, "=>") || strings.HasPrefix(next, "= ") || strings.HasPrefix(next, "//"):
		return 0
	case strings.HasPrefix(next, "and "):
		return logicalAnd
	}
	return bindingAt(next, 0)
}

func isWordRune(r rune) bool {
	return r == '_' || r > '~' || ('0' <= r && r <= '9') || ('a' <= r|0x20 && r|0x20 <= 'z')
}

// isKeyword reports whether a parenthesis after a word opens an expression, and not a call.
func isKeyword(word string) bool {
	switch word {
	case "return", "if", "elif", "else", "while", "for", "in", "and", "or", "not", "assert", "import", "with", "await", "async", "yield", "throw", "del":
		return true
	}
	return false
}
