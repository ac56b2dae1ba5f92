package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// wordKind says how much is known of what a word becomes.
type wordKind int

const (
	literal wordKind = iota // itself
	pattern                 // names of files
	unknown                 // anything, options included
)

// word is one argument of a command.
type word struct {
	text  string // without its quotes; a variable or substitution stays as it was written
	raw   string // as it was written
	start int
	kind  wordKind
}

func (w word) isFlag() bool { return len(w.text) > 1 && w.text[0] == '-' }

// path returns the word as a file's name, in which a backslash that escapes nothing is Windows' separator.
func (w word) path() string {
	if strings.ContainsAny(w.raw, `'" ()[]$&`) {
		return w.text
	}
	return w.raw
}

// keyword returns the word that a node starts with.
func (s script) keyword(text string, node syntax.Node) word {
	return word{text: text, raw: text, start: s.offset(node.Pos())}
}

// written returns the source of a node.
func (s script) written(node syntax.Node) string {
	start := s.offset(node.Pos())
	return s.source[start:max(start, s.offset(node.End()))]
}

func (s script) words(assignments []*syntax.Assign, args []*syntax.Word) []word {
	words := make([]word, 0, len(assignments)+len(args))
	for _, a := range assignments {
		words = append(words, s.assignment(a))
	}
	for _, arg := range args {
		words = append(words, s.word(arg))
	}
	return words
}

func (s script) assignment(a *syntax.Assign) word {
	w := word{text: s.written(a), raw: s.written(a), start: s.offset(a.Pos())}
	if a.Array != nil {
		w.kind = unknown
	} else if a.Value != nil {
		value := s.word(a.Value)
		w.text, w.kind = strings.TrimSuffix(w.raw, value.raw)+value.text, value.kind
	}
	return w
}

func (s script) word(node *syntax.Word) word {
	w := word{raw: s.written(node), start: s.offset(node.Pos())}
	var text strings.Builder
	w.kind = s.unquote(&text, node.Parts, false)
	if strings.HasPrefix(w.raw, "~") {
		w.kind = max(w.kind, pattern)
	}
	w.text = text.String()
	return w
}

// unquote writes the text of a word's pieces, and returns how much is known of them.
func (s script) unquote(text *strings.Builder, pieces []syntax.WordPart, quoted bool) wordKind {
	kind := literal
	for _, piece := range pieces {
		switch piece := piece.(type) {
		case *syntax.Lit:
			kind = max(kind, unescape(text, piece.Value, quoted))
		case *syntax.DblQuoted:
			kind = max(kind, s.unquote(text, piece.Parts, true))
		case *syntax.SglQuoted:
			text.WriteString(piece.Value)
			if piece.Dollar {
				kind = unknown
			}
		default:
			text.WriteString(s.written(piece))
			kind = unknown
		}
	}
	return kind
}

// unescape writes plain text without the backslashes that escape, and says whether it is a pattern.
func unescape(text *strings.Builder, plain string, quoted bool) wordKind {
	kind := literal
	for i := 0; i < len(plain); i++ {
		escapes := plain[i] == '\\' && i+1 < len(plain)
		switch {
		case escapes && (!quoted || strings.IndexByte("\"\\$`", plain[i+1]) >= 0):
			i++
		case !quoted && strings.IndexByte("*?[{", plain[i]) >= 0:
			kind = pattern
		}
		text.WriteByte(plain[i])
	}
	return kind
}
