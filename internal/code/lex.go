package code

import (
	"iter"
	"strings"
	"unicode/utf8"

	"annals/internal/text"
	"annals/internal/text/charset"
)

// Kind is the sort of a [Lexeme].
type Kind uint8

// The kinds of lexeme.
const (
	Word      Kind = iota + 1 // a name or a keyword
	Number                    // with any prefix or suffix that it has
	String                    // or a character, or a regular expression
	Symbol                    // one character of any other sort
	Comment                   // of a line or a block
	Docstring                 // a string that documents what it is in
)

// Lexeme is one piece of a source, given as byte offsets.
type Lexeme struct {
	Kind     Kind
	From, To int
	// TextFrom and TextTo bound a comment or a docstring without its marks.
	TextFrom, TextTo int
}

// Lex yields all of a source but its white space, in order. It accepts any text:
// a quote that is never closed is a symbol, and a comment that is never closed runs to the end.
func (s *Syntax) Lex(source string) iter.Seq[Lexeme] {
	return func(yield func(Lexeme) bool) {
		l := lexer{Syntax: s, source: source, commentMarks: strings.Fields(s.lineComments)}
		l.at = len(source) - len(strings.TrimPrefix(source, charset.Mark))
		for l.at < len(source) {
			if source[l.at] <= ' ' {
				l.at++
				continue
			}
			next := l.next()
			if !yield(next) {
				return
			}
			if next.Kind != Comment {
				l.previous = source[next.From:next.To]
			}
			l.at = next.To
		}
	}
}

type lexer struct {
	*Syntax
	source       string
	commentMarks []string
	at           int
	previous     string // the latest lexeme that is no comment
	// unclosed holds, for each quote, how far a search for its end has failed, so that no text is searched twice.
	unclosed [utf8.RuneSelf]int
}

// next returns the lexeme at l.at, which is never empty.
func (l *lexer) next() Lexeme {
	if comment, ok := l.comment(); ok {
		return comment
	}
	rest := l.source[l.at:]
	if n := l.stringLength(rest); n > 0 {
		end := l.at + n
		if l.docstrings && n >= 6 && isTripled(rest) && startsStatement(l.source[:l.at]) {
			return Lexeme{Kind: Docstring, From: l.at, To: end, TextFrom: l.at + 3, TextTo: end - 3}
		}
		return Lexeme{Kind: String, From: l.at, To: end}
	}
	end := len(l.source) - len(strings.TrimLeftFunc(rest, isWordRune))
	switch {
	case end == l.at:
		return Lexeme{Kind: Symbol, From: l.at, To: l.at + 1}
	case '0' <= rest[0] && rest[0] <= '9':
		return Lexeme{Kind: Number, From: l.at, To: end}
	}
	return Lexeme{Kind: Word, From: l.at, To: end}
}

func (l *lexer) comment() (_ Lexeme, ok bool) {
	rest := l.source[l.at:]
	if l.blockOpen != "" && strings.HasPrefix(rest, l.blockOpen) {
		text, after, _ := strings.Cut(rest[len(l.blockOpen):], l.blockClose)
		textFrom := l.at + len(l.blockOpen)
		return Lexeme{Kind: Comment, From: l.at, To: len(l.source) - len(after), TextFrom: textFrom, TextTo: textFrom + len(text)}, true
	}
	followsText := l.at > 0 && l.source[l.at-1] > ' '
	if rest[0] == '#' && followsText && !l.hashAnywhere {
		return Lexeme{}, false
	}
	for _, mark := range l.commentMarks {
		if strings.HasPrefix(rest, mark) {
			line, _, _ := strings.Cut(rest, "\n")
			end := l.at + len(line)
			text := strings.TrimLeft(line, mark[:1])
			return Lexeme{Kind: Comment, From: l.at, To: end, TextFrom: end - len(text), TextTo: end}, true
		}
	}
	return Lexeme{}, false
}

// stringLength returns the length of the string, character or regular expression that s starts with, or 0.
func (l *lexer) stringLength(s string) int {
	if l.prefixed != nil {
		if n := l.prefixed(s); n > 0 {
			return n
		}
	}
	quote := s[:1]
	if !strings.ContainsAny(quote, "\"'`/") {
		return 0
	}
	tripled := isTripled(s) && strings.Contains(l.triple, quote)
	switch {
	case tripled && l.rawTriples:
		return through(s, 3, s[:3])
	case tripled:
		return l.quoted(s, s[:3], true)
	case strings.Contains(l.raw, quote):
		return through(s, 1, quote)
	case strings.Contains(l.multiline, quote):
		return l.quoted(s, quote, true)
	case strings.Contains(l.oneLine, quote), quote == "'" && isCharacter(s), l.startsRegexp(s):
		return l.quoted(s, quote, false)
	}
	return 0
}

func (l *lexer) startsRegexp(s string) bool {
	if !l.regexps || s[0] != '/' || strings.HasPrefix(s, "/>") {
		return false
	}
	return text.Among(l.previous, "( , = : [ ! & | ? ; > ~ return")
}

// quoted returns the length of a string with backslash escapes, or 0 if it is not closed.
func (l *lexer) quoted(s, quote string, multiline bool) int {
	if len(quote) == 1 && l.at < l.unclosed[quote[0]] {
		return 0
	}
	inClass := false // in a regular expression, [/] closes nothing
	i := len(quote)
	for ; i < len(s); i++ {
		if s[i] == '\n' && !multiline {
			break
		}
		switch {
		case s[i] == '\\':
			i++
		case quote == "/" && s[i] == '[':
			inClass = true
		case quote == "/" && s[i] == ']':
			inClass = false
		case !inClass && strings.HasPrefix(s[i:], quote):
			return i + len(quote)
		}
	}
	if len(quote) == 1 {
		l.unclosed[quote[0]] = l.at + i
	}
	return 0
}

// through returns the length of s up to the end of the first closer after from, or else all of it.
func through(s string, from int, closer string) int {
	_, rest, _ := strings.Cut(s[from:], closer)
	return len(s) - len(rest)
}

func isTripled(s string) bool { return len(s) >= 3 && s[1] == s[0] && s[2] == s[0] }

// isCharacter tells 'a' and '\n' from Rust's lifetime 'a and Lisp's quoted 'name.
func isCharacter(s string) bool {
	r, size := utf8.DecodeRuneInString(s[1:])
	return r == '\\' || strings.HasPrefix(s[1+size:], "'")
}

// startsStatement reports whether a Python string that follows some source is a statement of its own.
func startsStatement(before string) bool {
	before = strings.TrimRight(strings.TrimSuffix(before, "r"), " \t")
	if before != "" && !strings.HasSuffix(before, "\n") {
		return false
	}
	before = strings.TrimSpace(before)
	return before == "" || !strings.ContainsAny(before[len(before)-1:], `(,=\[`)
}

func isWordRune(r rune) bool {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		return true
	}
	return r == '_' || r > '~'
}
