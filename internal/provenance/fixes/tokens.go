package fixes

import (
	"iter"
	"path"
	"slices"
	"strings"

	"annals/internal/code"
)

const (
	// gramLength is how many tokens in a row make an n-gram.
	gramLength = 4
	// contextTokens is how many tokens on each side of a change tell its place.
	contextTokens = 14

	fnvOffset, fnvPrime = 2166136261, 16777619
)

// token is a piece of code, less what formatters change.
type token struct {
	hash uint32
	// term says that it is a name, a literal or an operator, and not mere punctuation.
	term bool
}

// source is one version of a file.
type source struct {
	text   string
	syntax *code.Syntax
	// indented says that indentation is part of the language.
	indented bool
}

func newSource(file, text string) source {
	return source{text: text, syntax: code.SyntaxOf(file), indented: path.Ext(file) == ".py"}
}

// tokens returns the code between two offsets, and some context on each side. Comments, commas and semicolons are left out.
func (s source) tokens(from, to int) (above, within, below []token) {
	start := s.declarationBefore(from - contextTokens*8)
	text := s.text[start:]
	var tokens []token
	var blocks indentation
	pastEnd := false
	first, end := 0, 0 // of those within
	for lexeme, continues := range s.lexemes(text) {
		word := text[lexeme.From:lexeme.To]
		if lexeme.Kind == code.Comment || lexeme.Kind == code.Docstring || word == "," || word == ";" {
			continue
		}
		if s.indented && !continues {
			tokens = blocks.appendEnds(tokens, text, lexeme)
			if !pastEnd { // the blocks that close after the last line are the change's too
				end = len(tokens)
			}
			pastEnd = start+lexeme.From >= to
		}
		tokens = append(tokens, tokenOf(word, lexeme.Kind))
		if start+lexeme.To <= from {
			first = len(tokens)
		}
		if start+lexeme.From < to {
			end = len(tokens)
		}
		if len(tokens) >= end+contextTokens {
			break
		}
	}
	return tokens[max(first-contextTokens, 0):first], tokens[first:end], tokens[end:]
}

// lexemes lexes a text, and gives each line of a string on its own, saying whether it continues one.
// A long string is often a script or a query, whose fix must still be known when its other lines have changed.
func (s source) lexemes(text string) iter.Seq2[code.Lexeme, bool] {
	return func(yield func(code.Lexeme, bool) bool) {
		for lexeme := range s.syntax.Lex(text) {
			if lexeme.Kind != code.String {
				if !yield(lexeme, false) {
					return
				}
				continue
			}
			at := lexeme.From
			for line := range strings.Lines(text[lexeme.From:lexeme.To]) {
				said := strings.TrimSpace(line)
				from := at + strings.Index(line, said)
				if said != "" && !yield(code.Lexeme{Kind: code.String, From: from, To: from + len(said)}, at > lexeme.From) {
					return
				}
				at += len(line)
			}
		}
	}
}

// declarationBefore returns the start of the last line before an offset that opens a
// top-level block. That is outside any comment or string, so lexing can begin there.
func (s source) declarationBefore(offset int) int {
	for end := strings.LastIndexByte(s.text[:max(offset, 0)], '\n'); end > 0; {
		start := strings.LastIndexByte(s.text[:end], '\n') + 1
		line := strings.TrimRight(s.text[start:end], "\r")
		startsWithKeyword := line != "" && 'a' <= line[0] && line[0] <= 'z'
		if startsWithKeyword && strings.ContainsAny(line[len(line)-1:], "{(:") {
			return start
		}
		end = start - 1
	}
	return 0
}

// declaredName returns the name that the lines between two offsets open by declaring, or "". A local variable counts only if nothing follows it.
func (s source) declaredName(from, to int) string {
	opensFunction := []string{"func", "def", "class", "function", "fn", "export", "pub", "async", "private", "protected", "public", "static"}
	opensOther := []string{"type", "interface", "struct", "enum", "const", "var", "let"}
	text := s.text[s.skipPreamble(from, to):to]
	declares, inReceiver := false, false
	for lexeme := range s.syntax.Lex(text) {
		word := text[lexeme.From:lexeme.To]
		isTopLevel := lexeme.From == 0 || text[lexeme.From-1] == '\n'
		isLastLine := !strings.Contains(strings.TrimSpace(text[lexeme.From:]), "\n")
		switch {
		case lexeme.Kind == code.Comment:
		case slices.Contains(opensFunction, word):
			declares = true
		case slices.Contains(opensOther, word) && (declares || isTopLevel || isLastLine):
			declares = true
		case !declares:
			names, _, isShort := strings.Cut(text[lexeme.From:], " := ")
			if isShort && isLastLine && strings.Count(names, " ") == strings.Count(names, ",") {
				return word
			}
			return ""
		case word == "(" || inReceiver:
			inReceiver = word != ")"
		default:
			return word
		}
	}
	return ""
}

// skipPreamble returns the first line between two offsets that is no import, decorator or end of an earlier block.
func (s source) skipPreamble(from, to int) int {
	for line := range strings.Lines(s.text[from:to]) {
		rest := strings.Trim(line, " \t\r\n)}")
		if rest != "" && rest[0] != '@' && !s.inImport(from) {
			break
		}
		from += len(line)
	}
	return from
}

// uses reports whether a name is in the code, and not only in comments and strings.
func (s source) uses(name string) bool {
	for lexeme := range s.syntax.Lex(s.text) {
		if lexeme.Kind == code.Word && s.text[lexeme.From:lexeme.To] == name {
			return true
		}
	}
	return false
}

// inImport reports whether the line at an offset is part of an import.
func (s source) inImport(offset int) bool {
	start := strings.LastIndexByte(s.text[:offset], '\n') + 1
	for start > 0 && (start == len(s.text) || s.text[start] <= ' ') {
		start = strings.LastIndexByte(s.text[:start-1], '\n') + 1
	}
	opensLine := func(prefix string) bool { return strings.HasPrefix(s.text[start:], prefix) }
	return slices.ContainsFunc([]string{"import ", "from ", "} from ", "use ", "using ", "#include", "require "}, opensLine)
}

func tokenOf(word string, kind code.Kind) token {
	hash := uint32(fnvOffset)
	for _, b := range []byte(word) {
		switch b {
		case '\r':
			continue
		case '\'', '`':
			b = '"'
		}
		hash = (hash ^ uint32(b)) * fnvPrime
	}
	isPunctuation := kind == code.Symbol && strings.ContainsAny(word, "()[]{}.:")
	return token{hash: hash, term: !isPunctuation}
}

// indentation follows the blocks of a language that marks them by indenting.
type indentation struct {
	widths   []int // of the blocks that are open
	brackets int
}

// appendEnds appends a token for each block that closes before a lexeme.
func (in *indentation) appendEnds(tokens []token, text string, lexeme code.Lexeme) []token {
	lineStart := len(strings.TrimRight(text[:lexeme.From], " \t"))
	startsLine := lineStart == 0 || text[lineStart-1] == '\n'
	continued := in.brackets > 0 || strings.HasSuffix(text[:lineStart], "\\\n")
	if startsLine && !continued {
		width := lexeme.From - lineStart
		for len(in.widths) > 1 && width < in.widths[len(in.widths)-1] {
			in.widths = in.widths[:len(in.widths)-1]
			tokens = append(tokens, tokenOf("}", code.Symbol))
		}
		if len(in.widths) == 0 || width > in.widths[len(in.widths)-1] {
			in.widths = append(in.widths, width)
		}
	}
	switch text[lexeme.From:lexeme.To] {
	case "(", "[", "{":
		in.brackets++
	case ")", "]", "}":
		in.brackets = max(in.brackets-1, 0)
	}
	return tokens
}

func gramsOf(tokens []token) Hashes {
	var grams []uint32
	for end := min(gramLength, len(tokens)); 0 < end && end <= len(tokens); end++ {
		hash := uint32(fnvOffset)
		for _, t := range tokens[max(end-gramLength, 0):end] {
			hash = (hash ^ t.hash) * fnvPrime
			hash ^= hash >> 15
		}
		grams = append(grams, hash)
	}
	return sorted(grams)
}

func termsOf(tokens []token) Hashes {
	var terms []uint32
	for _, t := range tokens {
		if t.term {
			terms = append(terms, t.hash)
		}
	}
	return sorted(terms)
}
