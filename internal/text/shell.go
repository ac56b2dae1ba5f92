package text

import (
	"fmt"
	"strings"
)

// ShellQuote returns word as a POSIX shell must be given it, in quotes only if it needs them.
// Every value that goes into a printed command passes through it.
func ShellQuote(word string) string {
	plain := word
	if strings.HasPrefix(word, "-") { // elsewhere an equals sign may make an assignment
		plain = strings.ReplaceAll(word, "=", "")
	}
	if word != "" && !strings.ContainsFunc(plain, needsQuotes) {
		return word
	}
	var quoted strings.Builder
	quoted.WriteByte('\'')
	for char := range strings.SplitSeq(word, "") {
		switch {
		case char == "'":
			quoted.WriteString(`'\''`)
		case Safe(char) == char:
			quoted.WriteString(char)
		default: // it would not survive being shown, so the shell makes it
			quoted.WriteString(`'"$(printf '` + octal(char) + `')"'`)
		}
	}
	quoted.WriteByte('\'')
	return quoted.String()
}

// ShellJoin returns words as one command line, each quoted as it needs.
func ShellJoin(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = ShellQuote(word)
	}
	return strings.Join(quoted, " ")
}

func needsQuotes(r rune) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,@+"
	return !strings.ContainsRune(plain, r)
}

func octal(s string) string {
	var escaped strings.Builder
	for _, b := range []byte(s) {
		fmt.Fprintf(&escaped, `\%03o`, b)
	}
	return escaped.String()
}
