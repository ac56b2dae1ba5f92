package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words collects a block's Text, with single spaces, and notes where each byte came from.
type words struct {
	text  []byte
	runs  []run
	links []string
	// gap says that a space is due before the next word, and wrap that only a line end made it so.
	gap, wrap bool
	// opened says that markup began at lead since the last word.
	opened bool
	lead   int
}

// copy adds s, which stands at an offset of the source.
func (w *words) copy(s string, offset int) {
	start := 0
	for i, r := range s {
		if i < start || isVisibleASCII(r) {
			continue
		}
		// A single space within s need not part two runs.
		if r == ' ' && i > start && isVisibleASCII(rune(byteAt(s, i+1))) {
			continue
		}
		colour := colourCode(s[i:])
		isSpaceOrControl := r <= ' ' || unicode.IsSpace(r) // A colour code opens with a control.
		if isSpaceOrControl || isInvisible(r) {
			w.put(s[start:i], offset+start, offset+start, offset+i)
			start = i + max(colour, utf8.RuneLen(r))
			if isSpaceOrControl && colour == 0 {
				w.gap = true
				w.wrap = w.wrap || r == '\n'
			}
		}
	}
	w.put(s[start:], offset+start, offset+start, offset+len(s))
}

func isVisibleASCII(r rune) bool { return ' ' < r && r < utf8.RuneSelf }

// colourCode returns the length of the terminal's colour code that s starts with, or 0.
func colourCode(s string) int {
	if rest, ok := strings.CutPrefix(s, "\x1b["); ok && byteAt(rest, span(rest, "0123456789;")) == 'm' {
		return strings.IndexByte(s, 'm') + 1
	}
	return 0
}

// replace adds s, which the source spells otherwise at [from, to).
func (w *words) replace(s string, from, to int) {
	for i, word := range strings.Fields(s) {
		w.gap = w.gap || i > 0
		w.put(word, -1, from, to)
	}
	if s != "" && isBlank(s) {
		w.gap = true
	}
}

func (w *words) put(s string, from, lead, trail int) {
	if s == "" {
		return
	}
	if w.gap && len(w.text) > 0 && w.text[len(w.text)-1] != ' ' {
		last, _ := utf8.DecodeLastRune(w.text)
		next, _ := utf8.DecodeRuneInString(s)
		wrapsUnspacedText := w.wrap && isUnspaced(last) && isUnspaced(next)
		if !wrapsUnspacedText {
			w.text = append(w.text, ' ')
		}
	}
	if w.opened {
		lead = w.lead
	}
	w.runs = append(w.runs, run{len(w.text), len(s), from, lead, trail})
	w.text = append(w.text, s...)
	w.gap, w.wrap, w.opened = false, false, false
}

// opens notes markup at an offset that belongs with the next word.
func (w *words) opens(offset int) {
	if !w.opened {
		w.opened, w.lead = true, offset
	}
}

// closes notes markup up to an offset that belongs with the last word.
func (w *words) closes(offset int) {
	w.opened = false
	if len(w.runs) > 0 && !w.gap {
		w.runs[len(w.runs)-1].trail = offset
	}
}

// bar parts two cells. An empty cell keeps its place.
func (w *words) bar() {
	if n := len(w.text); n > 0 && w.text[n-1] != ' ' {
		w.text = append(w.text, ' ')
	}
	w.text = append(w.text, "| "...)
	w.gap, w.opened = false, false
}

func (w *words) take() (text string, runs []run, links []string) {
	text, runs, links = strings.TrimSuffix(string(w.text), " "), slices.Clone(w.runs), w.links
	*w = words{text: w.text[:0], runs: w.runs[:0]}
	return text, runs, links
}
