package commitmsg

import (
	"strings"
)

// A scanner gives the cues of a text's words, in order, without allocating.
type scanner struct {
	lexicon map[string]cue
	rest    string
	// The last two words, in lower case. A longer word is in no cue's list.
	words [2][20]byte
	sizes [2]int
	turn  int
}

// next returns the next word's cues, or false at the end. Punctuation that
// parts clauses counts as a word.
func (s *scanner) next() (cue, bool) {
	for s.rest != "" {
		c := s.rest[0]
		if isWord(c) {
			return s.word(), true
		}
		s.rest = s.rest[1:]
		switch c {
		case '#':
			if n := span(s.rest, isDigit); n > 0 {
				s.rest = s.rest[n:]
				return citation, true
			}
		case '`':
			if code, after, closed := strings.Cut(s.rest, "`"); closed && !strings.Contains(code, " ") {
				s.rest = after
				return 0, true
			}
		case '.', ',', ';', ':':
			if s.rest == "" || s.rest[0] <= ' ' {
				return joint, true
			}
		case '(':
			return link | filler, true
		}
	}
	return 0, false
}

// said reports whether the last word read was word.
func (s *scanner) said(word string) bool { return string(s.words[s.turn][:s.sizes[s.turn]]) == word }

func (s *scanner) word() cue {
	last := s.words[s.turn][:s.sizes[s.turn]]
	s.turn ^= 1
	word := s.words[s.turn][:0]
	text := s.rest
	n := 0
	for {
		for ; n < len(text) && isWord(text[n]); n++ {
			if len(word) < cap(word) {
				word = append(word, text[n]|0x20)
			}
		}
		if !strings.HasPrefix(text[n:], "'t") && !strings.HasPrefix(text[n:], "’t") {
			break
		}
		n += strings.IndexByte(text[n:], 't') // "don't" is read as "dont".
	}
	s.rest = text[n:]
	s.sizes[s.turn] = len(word)
	switch {
	case strings.HasPrefix(s.rest, "://"):
		s.rest = s.rest[span(s.rest, func(c byte) bool { return c > ' ' }):]
		if isTrackerURL(text[:len(text)-len(s.rest)]) {
			return citation
		}
		return 0
	case strings.HasPrefix(s.rest, "()"):
		return 0
	case isThrowable(text[:n]):
		return wrong | trouble
	case string(word) == "bug" && opensNumber(s.rest):
		s.rest = strings.TrimLeft(s.rest, " #:=0123456789")
		return citation | report // Trackers call every request a bug.
	case string(word) == "fixed" && opensWith(s.rest, "-", " size", " width", " point", " length") && len(last) > 0 && !isUpper(text[0]):
		return 0
	case isTestName(text[:n]):
		return trial
	}
	return phrase(last, word, s.lexicon[string(word)])
}

// isThrowable reports whether a word is the name of an exception's class.
func isThrowable(word string) bool {
	if name, found := strings.CutSuffix(word, "Exception"); found {
		return name != ""
	}
	name, found := strings.CutSuffix(word, "Error")
	return found && name != "" && isUpper(name[0])
}

// isTestName reports whether a word is one such as TestParse or ParserTest.
func isTestName(word string) bool {
	if len(word) <= len("Test") {
		return false
	}
	goStyle := strings.HasPrefix(word, "Test") && isUpper(word[len("Test")])
	return goStyle || strings.HasSuffix(word, "Test")
}

func opensNumber(s string) bool {
	s = strings.TrimLeft(s, " #:=")
	return s != "" && isDigit(s[0])
}
