package pdf

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// compose sets lines as text with a paragraph on each line, since where they wrapped means nothing off the page.
func compose(lines []line) string {
	// Word's bullets are in a symbol font's private range.
	plain := strings.NewReplacer("ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl", "\uf0b7", "•", "\uf0a7", "•")
	for i := range lines {
		words := strings.FieldsFunc(plain.Replace(string(lines[i].text)), func(r rune) bool { return r <= ' ' || unicode.IsSpace(r) })
		lines[i].text = []byte(strings.Join(words, " "))
	}
	lines = withoutMargins(lines)
	body, headings := sizes(lines)
	pitch := usualPitch(lines)
	var out []byte
	for i, l := range lines {
		if i > 0 && continues(lines, i, pitch) {
			out = join(out, l.text)
			continue
		}
		if i > 0 {
			out = append(out, "\n\n"...)
		}
		if size := math.Round(l.size); size > body {
			out = append(out, strings.Repeat("#", min(6, len(headings)-slices.Index(headings, size)))+" "...)
		}
		out = append(out, l.text...)
	}
	return string(out)
}

// withoutMargins drops page numbers, and the headers and footers that pages repeat.
func withoutMargins(lines []line) []line {
	type margin struct {
		words string
		y     float64
	}
	margins, count := make([]margin, len(lines)), map[margin]int{}
	var edges []int
	for i, l := range lines {
		if i == 0 || i == len(lines)-1 || lines[i-1].page != l.page || lines[i+1].page != l.page {
			margins[i] = margin{strings.Join(strings.FieldsFunc(string(l.text), unicode.IsDigit), ""), math.Round(l.y)}
			count[margins[i]]++
			edges = append(edges, i)
		}
	}
	pages := lines[len(lines)-1].page
	for _, i := range edges {
		m := margins[i]
		isPageNumber := m.words == ""
		isRepeated := count[m] > max(2, pages/2) && !isSentence(m.words)
		if isPageNumber || isRepeated {
			lines[i].text = nil
		}
	}
	return slices.DeleteFunc(lines, func(l line) bool { return len(l.text) == 0 })
}

// sizes returns the size of most of the text, and the larger ones in rising order.
func sizes(lines []line) (body float64, larger []float64) {
	amount := map[float64]int{}
	for _, l := range lines {
		amount[math.Round(l.size)] += len(l.text)
	}
	all := slices.Sorted(maps.Keys(amount))
	for _, size := range all {
		if amount[size] > amount[body] {
			body = size
		}
	}
	return body, slices.DeleteFunc(all, func(size float64) bool { return size <= body })
}

// usualPitch returns the distance, in ems, between the lines of a paragraph.
func usualPitch(lines []line) float64 {
	var pitches []float64
	for i := 1; i < len(lines); i++ {
		pitch := (lines[i-1].y - lines[i].y) / lines[i].size
		if pitch > 0 && startsLower(lines[i].text) && !isSentence(string(lines[i-1].text)) {
			pitches = append(pitches, pitch)
		}
	}
	if len(pitches) == 0 {
		return 1.3
	}
	slices.Sort(pitches)
	return pitches[len(pitches)/2]
}

// continues reports whether line i is of the same paragraph as the one before.
func continues(lines []line, i int, pitch float64) bool {
	before, l := lines[i-1], lines[i]
	word, _, _ := strings.Cut(string(l.text), " ")
	drop := (before.y - l.y) / l.size
	ended := isSentence(string(before.text))
	switch {
	case math.Abs(before.size-l.size) > 0.7 || strings.ContainsAny(word, "•◦▪‣●") || word == "–":
		return false
	case before.page != l.page || drop < 0:
		return !ended && startsLower(l.text)
	case drop > pitch*1.15:
		return false
	case !ended && startsLower(l.text):
		return true
	}
	// A paragraph's last line stops short of its neighbours by more than the next word needs.
	edge := before.left + 20*l.size
	for _, near := range lines[max(0, i-6):min(len(lines), i+6)] {
		if near.page == l.page && math.Abs(near.left-before.left) < 4*l.size {
			edge = max(edge, near.right)
		}
	}
	numbered := unicode.IsDigit(rune(word[0])) && strings.ContainsAny(word, ".)")
	isFull := before.right+float64(len(word)+2)*l.size*0.6 > edge
	if !ended {
		return isFull
	}
	isFlush := l.left < before.left+l.size/2
	return isFull && isFlush && !numbered
}

// join adds a line to a paragraph, and mends a word that a hyphen broke.
func join(paragraph, text []byte) []byte {
	last, size := utf8.DecodeLastRune(paragraph)
	stem := paragraph[:len(paragraph)-size]
	previous, _ := utf8.DecodeLastRune(stem)
	const softHyphen = '\u00ad'
	breaksWord := last == '-' && unicode.IsLower(previous) && startsLower(text)
	joinsWords := last == '-' && previous != ' '
	switch {
	case last == softHyphen || breaksWord:
		return append(stem, text...)
	case joinsWords || unicode.In(last, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return append(paragraph, text...)
	}
	return append(append(paragraph, ' '), text...)
}

func startsLower(text []byte) bool {
	r, _ := utf8.DecodeRune(text)
	return unicode.IsLower(r)
}

func isSentence(text string) bool { return text != strings.TrimRight(text, ".!?:。") }
