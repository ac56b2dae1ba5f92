package code

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Symbols returns the names that a file defines, sorted: its functions, types,
// members, constants and tests. The file need not compile.
func Symbols(file string, content []byte) []string {
	o := OutlineOf(file, content)
	names := o.Defines
	for _, f := range append(o.Helpers, o.Tests...) {
		for name := range strings.SplitSeq(f.Name, "/") {
			if isName(name) {
				names = append(names, name)
			}
		}
	}
	return distinct(names)
}

// Mentions returns the words of a text that may be names in code, sorted: those with a
// capital or an underscore, and those that are called, quoted in backticks or follow a dot.
func Mentions(prose string) []string {
	const shortest = 3
	var names []string
	for rest := prose; ; {
		start := strings.IndexFunc(rest, isNameRune)
		if start < 0 {
			return distinct(names)
		}
		before, after := rest[:start], strings.TrimLeftFunc(rest[start:], isNameRune)
		name := rest[start : len(rest)-len(after)]
		isMember := before == "." || before == "::"
		isQuoted := strings.HasSuffix(before, "`") && strings.HasPrefix(after, "`")
		isCalled := strings.HasPrefix(after, "(")
		looksLikeCode := isMember || isQuoted || isCalled || strings.ContainsFunc(name, isNameMark)
		if looksLikeCode && len(name) >= shortest && len(name) <= maxName && isName(name) {
			names = append(names, name)
		}
		rest = after
	}
}

// IsCompound reports whether a name is made of several words, so that it is not also a word of prose.
func IsCompound(name string) bool {
	_, first := utf8.DecodeRuneInString(name)
	isCamelCase := strings.ContainsFunc(name[first:], unicode.IsUpper) && strings.ContainsFunc(name, unicode.IsLower)
	return isCamelCase || strings.Contains(name, "_")
}

// SplitSymbol parts a symbol as people write it, such as "(*Cart).Total()" or
// "cart::total", into its name and what qualifies it. Either may be "".
func SplitSymbol(symbol string) (qualifier, name string) {
	if call := strings.LastIndexByte(symbol, '('); call > 0 && strings.HasSuffix(symbol, ")") {
		symbol = symbol[:call]
	}
	for part := range strings.FieldsFuncSeq(symbol, func(r rune) bool { return !isNameRune(r) }) {
		qualifier, name = name, part
	}
	return qualifier, name
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isNameMark(r rune) bool { return r == '_' || unicode.IsUpper(r) }

func isName(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return s != "" && !unicode.IsDigit(first) && strings.TrimLeftFunc(s, isNameRune) == ""
}
