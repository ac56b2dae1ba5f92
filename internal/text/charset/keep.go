package charset

import (
	"unicode"
	"unicode/utf8"

	"annals/internal/problem"
)

// ReadToKeep is Read for text that is bound for the ledger, where it would stay garbled for
// good. It refuses a guess that gives a run of accented letters, as no Western language has.
func ReadToKeep(data []byte, name string) (Decoded, error) {
	const longestRun = 3
	decoded, err := Read(data, name)
	if decoded.Guess != western {
		return decoded, err
	}
	line, letters := 1, 0
	for _, r := range decoded.Text {
		switch {
		case r == '\n':
			line, letters = line+1, 0
		case r < utf8.RuneSelf:
			letters = 0
		case unicode.IsLetter(r):
			letters++
		}
		if letters > longestRun {
			return decoded, problem.Invalid(Unknown, "it is not UTF-8, and line %d makes no sense in %s", line, western).
				WithHint("name its encoding, as in --encoding windows-1251 or --encoding shift_jis, or save it as UTF-8")
		}
	}
	return decoded, nil
}
