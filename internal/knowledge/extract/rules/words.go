package rules

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// words is a text as its words in lower case. A span of inline code is the one word "`".
type words []string

const codeWord = "`"

func wordsOf(s string) words {
	s = strings.ReplaceAll(strings.ToLower(s), "’", "'")
	s = strings.ReplaceAll(s, "i/o", "io") // or it would read as "I"
	all := make(words, 0, len(s)/5+1)
	for s != "" {
		n := strings.IndexFunc(s, func(r rune) bool { return !isWordRune(r) && r != '\'' && r != '-' })
		if n < 0 {
			n = len(s)
		}
		if w := strings.Trim(s[:n], "'-"); w != "" {
			all = append(all, w)
		}
		s = s[n:]
		if code, ok := strings.CutPrefix(s, "`"); ok {
			if _, after, closed := strings.Cut(strings.TrimLeft(code, "`"), "`"); closed {
				all = append(all, codeWord)
				s = strings.TrimLeft(after, "`")
				continue
			}
		}
		_, size := utf8.DecodeRuneInString(s)
		s = s[size:]
	}
	return all
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// at returns the word at i, or "" beyond either end.
func (w words) at(i int) string {
	if i < 0 || i >= len(w) {
		return ""
	}
	return w[i]
}

func (w words) last() string { return w.at(len(w) - 1) }

// head returns the first n words, or all if there are fewer.
func (w words) head(n int) words { return w[:max(min(len(w), n), 0)] }

func (w words) count(word string) int {
	n := 0
	for _, each := range w {
		if each == word {
			n++
		}
	}
	return n
}

// lexicon is a set of words and phrases, written with commas between them and indexed on first use.
type lexicon struct {
	list    string
	once    sync.Once
	byFirst map[string][]words
}

// match returns the length of the longest phrase that stands in w at i, or 0.
func (l *lexicon) match(w words, i int) int {
	l.once.Do(func() {
		l.byFirst = map[string][]words{}
		for phrase := range strings.SplitSeq(l.list, ",") {
			p := strings.Fields(phrase)
			l.byFirst[p[0]] = append(l.byFirst[p[0]], p)
		}
	})
	longest := 0
	for _, p := range l.byFirst[w.at(i)] {
		if len(p) > longest && i+len(p) <= len(w) && slices.Equal(p, w[i:i+len(p)]) {
			longest = len(p)
		}
	}
	return longest
}

// find returns the bounds of the first phrase in w, or -1 twice.
func (l *lexicon) find(w words) (start, end int) {
	for i := range w {
		if n := l.match(w, i); n > 0 {
			return i, i + n
		}
	}
	return -1, -1
}

func (l *lexicon) in(w words) bool {
	start, _ := l.find(w)
	return start >= 0
}

func (l *lexicon) opens(w words) bool   { return l.match(w, 0) > 0 }
func (l *lexicon) is(w words) bool      { return len(w) > 0 && l.match(w, 0) == len(w) }
func (l *lexicon) has(word string) bool { return l.is(words{word}) }

// Words that several rules need.
var (
	theReader = &lexicon{list: `you, your, you'll, you're, you've, you'd, yours, yourself, please, let's, lets make, i, i'm, i'd, i've, my, me`}
	theAuthor = &lexicon{list: `we, we'll, we're, we've, we'd, us`}
	negations = &lexicon{list: `not, never, cannot, can't, won't, mustn't, shouldn't, doesn't, don't, no longer`}
	auxiliary = &lexicon{list: `is, are, was, were, has, have, had, will, would, shall, must, should, can, cannot, could, may, might,
		does, do, isn't, aren't, doesn't, don't, won't, can't, needs, need`}
	subordinators = &lexicon{list: `if, when, whenever, whether, that, which, who, what, where, how, why, because, since, unless, while, although, once, until`}
	articles      = &lexicon{list: `the, a, an, each, every, all, any, our, its, their, this, these, no, only, both`}
	imperatives   = &lexicon{list: `add, adopt, allow, automate, avoid, build, cache, change, check, clean, combine, complete, convert, create, decide,
		define, delete, deploy, deprecate, design, detect, disable, display, document, drop, enable, enforce, ensure, expose, extend, extract, finish, fix,
		generate, handle, implement, improve, include, integrate, introduce, investigate, keep, limit, listen, log, make, merge, migrate, move, optimize, optimise,
		parse, port, prevent, provide, publish, reduce, refactor, reject, release, remove, rename, replace, report, require, retry, return, reuse, rewrite, run,
		send, set, show, simplify, split, stop, store, support, switch, test, track, unify, update, upgrade, use, validate, verify, write`}
)

func capitalised(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsUpper(r)
}

// opensSentence is capitalised, and also holds for a script that has no capitals.
func opensSentence(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsLetter(r) && !unicode.IsLower(r)
}

func hasDigit(s string) bool { return strings.ContainsFunc(s, unicode.IsDigit) }

// finished gives s a capital and a full stop. A first word that may be a name in code is left as it is.
func finished(s string) string {
	s = strings.TrimRight(strings.TrimSpace(s), ":;, ")
	if first, _, _ := strings.Cut(s, " "); isCommonOpener(first) {
		s = strings.ToUpper(s[:1]) + s[1:]
	}
	last, size := utf8.DecodeLastRuneInString(strings.TrimRight(s, `"”')`))
	if size > 0 && !strings.ContainsRune(".?!。？！", last) {
		s += "."
	}
	return s
}

// isCommonOpener reports whether word often opens a sentence, and so is no name.
func isCommonOpener(word string) bool {
	return articles.has(word) || imperatives.has(word) || subordinators.has(word) || openers.has(word)
}

var openers = &lexicon{list: `we, it, there, in, for, to, on, by, as, at, some, should, can, is, do, users`}
