package claim

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// word is one spelling, with all that can be known of it out of context.
type word struct {
	entry
	written, lower string
	id             uint64 // the hash of its sense
}

func (w *word) is(t trait) bool { return w.traits&t != 0 }

// isContent reports whether w is a number or a word with a meaning of its own.
func (w *word) isContent() bool { return w.class == plain || w.class == number }

func (w *word) isHelpingVerb() bool { return w.class == auxiliary || w.class == modal }

func (w *word) joinsClauses() bool { return w.class == stop || w.class == conjunction }

// zone is a part of a clause.
type zone uint8

const (
	inPredicate zone = iota
	inSubject
	inScope
)

// role is what the preposition before a word makes of it.
type role uint8

const (
	direct role = iota // there is none
	origin
	target
	capacity // after "as"
	aim      // after "for"
	oblique  // any other
)

func roleAfter(w *word) role {
	if i := slices.Index([]string{"from", "to", "as", "for"}, w.same); i >= 0 {
		return origin + role(i)
	}
	return oblique
}

// token is a word at its place in a text.
type token struct {
	*word
	amount     *quantity // of a number that measures something
	start, end int32
	role       role
	zone       zone
	named      bool // it is an identifier, or has a capital that its place does not call for
}

// reader reads texts, and looks each spelling up once.
type reader struct {
	*lexicon
	words  map[string]*word
	places map[uint64]*place
}

func newReader() *reader { return &reader{english(), map[string]*word{}, map[uint64]*place{}} }

func (r *reader) word(spelling string) *word {
	if w := r.words[spelling]; w != nil {
		return w
	}
	bare := strings.Trim(spelling, "`")
	w := &word{written: bare, lower: strings.ToLower(bare)}
	key := stem(w.lower)
	e := r.entries[key]
	_, spelled := r.numbers[w.lower]
	backticked := bare != spelling
	switch {
	case spelled:
		w.class = number
		key = formatNumber(r.numbers[w.lower])
	case isNumeral(bare):
		w.class = number
	case e != nil && !backticked, e != nil && e.axis != nil:
		w.entry = *e
	case backticked || isIdentifier(bare):
		w.traits = code
		key = bare
	case len(bare) > 1 && bare == strings.ToUpper(bare):
		key = w.lower // the S of CORS makes no plural
	}
	if w.lower == "using" {
		w.sense = "use"
	}
	w.same = cmp.Or(w.same, key)
	w.sense = cmp.Or(w.sense, w.same)
	w.id = hash(w.sense)
	r.words[spelling] = w
	return w
}

func isIdentifier(s string) bool {
	if strings.ContainsAny(s, "_./=@") || strings.HasPrefix(s, "-") {
		return true
	}
	innerCapital := len(s) > 1 && strings.ContainsFunc(s[1:], unicode.IsUpper)
	return innerCapital && strings.ContainsFunc(strings.TrimSuffix(s, "s"), unicode.IsLower) && !strings.Contains(s, "-")
}

// tokens returns the words, phrases and marks of a sentence.
func (r *reader) tokens(s string) []token {
	ts := make([]token, 0, len(s)/5+2)
	for i := 0; i < len(s); {
		c, size := utf8.DecodeRuneInString(s[i:])
		end := i + size
		switch {
		case c == '`' && strings.Contains(s[end:], "`"):
			end += strings.Index(s[end:], "`") + 1
		case isWordRune(c), c == '-' && end < len(s) && s[end] != ' ', c == '.' && end < len(s) && isDigit(s[end]):
			end = wordEnd(s, end)
		case strings.ContainsRune("<>!=", c) && strings.HasPrefix(s[end:], "="):
			end++
		case unicode.IsSpace(c), strings.ContainsRune(".!\"'`“”‘’", c), c == '*' && !strings.Contains(s, " * "):
			i = end
			continue
		}
		ts = r.add(ts, s[i:end], i)
		i = end
	}
	return r.joinPhrases(ts)
}

func isWordRune(c rune) bool {
	return unicode.IsLetter(c) || unicode.IsNumber(c) || unicode.IsMark(c) || c == '_'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// wordEnd returns the end of the word that goes on at i. Marks within it stay, as in node.js, 10,000 and C++.
func wordEnd(s string, i int) int {
	for i < len(s) {
		c, size := utf8.DecodeRuneInString(s[i:])
		next, _ := utf8.DecodeRuneInString(s[i+size:])
		var within bool
		switch c {
		case '-', '.', '/', '\'', '’', '@':
			within = isWordRune(next)
		case ',', ':':
			within = isDigit(s[i-1]) && unicode.IsDigit(next)
		case '+', '#':
			within = true
		default:
			within = isWordRune(c)
		}
		if !within {
			break
		}
		i += size
	}
	return i
}

// add appends a spelling, in parts if it is a contraction or a number with its unit.
func (r *reader) add(ts []token, spelling string, at int) []token {
	first, _ := utf8.DecodeRuneInString(spelling)
	capital := unicode.IsUpper(first) && len(ts) > 0 && ts[len(ts)-1].lower != ":"
	put := func(parts ...string) []token {
		for _, part := range parts {
			w := r.word(part)
			looksLikeName := capital || w.is(code)
			ts = append(ts, token{word: w, start: int32(at), end: int32(at + len(spelling)), named: w.class == plain && looksLikeName})
		}
		return ts
	}
	if first == '`' {
		return put(spelling)
	}
	s := strings.ReplaceAll(spelling, "’", "'")
	switch lower := strings.ToLower(s); {
	case lower == "cannot" || lower == "can't":
		return put("can", "not")
	case lower == "won't":
		return put("will", "not")
	case strings.HasSuffix(lower, "n't"):
		return put(strings.TrimSuffix(lower, "n't"), "not")
	case strings.HasSuffix(s, "'ll"):
		return put(strings.TrimSuffix(s, "'ll"), "will")
	case strings.HasSuffix(s, "-based"):
		return put(strings.TrimSuffix(s, "-based"), "based")
	case s == "A" && capital:
		return put("`A`")
	case s == "Go" && capital:
		return put("golang")
	case isDigit(s[0]):
		digits := strings.TrimRightFunc(s, func(c rune) bool { return unicode.IsLetter(c) || c == '-' })
		name := strings.TrimPrefix(s[len(digits):], "-")
		if !isNumeral(digits) || name == "" {
			break
		}
		_, isUnit := r.units[strings.ToLower(name)]
		if isUnit || s[len(digits)] == '-' {
			return put(digits, name)
		}
	}
	return put(strings.TrimSuffix(s, "'s"))
}

// joinPhrases makes one token of each phrase in the lexicon, taking the longest.
func (r *reader) joinPhrases(ts []token) []token {
	const longest = 4
	out := ts[:0]
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		if r.openers[t.lower] {
			phrase := append(make([]byte, 0, 64), t.lower...)
			for j, from := i+1, i; j < min(len(ts), from+longest); j++ {
				phrase = append(append(phrase, '_'), ts[j].lower...)
				if r.entries[string(phrase)] != nil {
					t.word = r.word(string(phrase))
					t.end = ts[j].end
					i = j
				}
			}
		}
		out = append(out, t)
	}
	return out
}

// hash is FNV-1a with its bits spread, so that sums of hashes can stand for sets.
func hash(s string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 1099511628211
	}
	return mix(h)
}

func mix(h uint64) uint64 {
	h = (h ^ h>>32) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}
