package redact

import (
	"iter"
	"strings"
)

// dotenv yields the names and values of a .env file. A value in double quotes
// that holds escapes is yielded twice: as written, and as a program receives it.
func dotenv(text string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		rest := strings.ReplaceAll(text, "\r\n", "\n")
		for rest != "" {
			i := space.skip(rest, 0)
			if strings.HasPrefix(rest[i:], "export") && blank.has(byteAt(rest, i+len("export"))) {
				i = blank.skip(rest, i+len("export"))
			}
			end := nameChar.skip(rest, i)
			name, operator := rest[i:end], blank.skip(rest, end)
			if name == "" || !oneOf(byteAt(rest, operator), "=:") {
				_, rest, _ = strings.Cut(rest[i:], "\n")
				continue
			}
			var value string
			rest = rest[operator+1:]
			escaped := byteAt(rest, blank.skip(rest, 0)) == '"'
			value, rest = cutDotenvValue(rest)
			if !yield(name, value) {
				return
			}
			hasEscapes := escaped && strings.Contains(value, `\`)
			if hasEscapes && !yield(name, unescape(value)) {
				return
			}
		}
	}
}

// cutDotenvValue returns the value that s starts with, and the lines after it.
func cutDotenvValue(s string) (value, rest string) {
	if open := blank.skip(s, 0); quote.has(byteAt(s, open)) {
		for i := open + 1; i < len(s); i++ {
			if s[i] == s[open] {
				_, rest, _ = strings.Cut(s[i:], "\n")
				return s[open+1 : i], rest
			}
			if s[i] == '\\' && s[open] == '"' {
				i++
			}
		}
		s = s[open+1:]
	}
	value, rest, _ = strings.Cut(s, "\n")
	value, _, _ = strings.Cut(value, " #")
	value, _, _ = strings.Cut(value, "\t#")
	return strings.TrimSpace(value), rest
}

func unescape(s string) string {
	return strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\$`, "$", `\\`, `\`).Replace(s)
}
