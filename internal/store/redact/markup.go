package redact

import (
	"html"
	"slices"
	"sort"
	"strings"
)

// Colour codes, Markdown and HTML can stand between a name and its value, or inside a token, without
// hiding either from a reader. So text is searched without its colours, and lines that hold other
// markup are searched twice: as written, and as shown.

// A rendering is text without its markup.
type rendering struct {
	text []byte
	// edits are the places where markup was replaced, in order.
	edits []edit
}

// An edit says that raw[rawStart:rawEnd] is shown as text[start:end].
type edit struct{ start, end, rawStart, rawEnd int }

// replace appends s[from:at], and then shown in place of the next length bytes.
func (r *rendering) replace(s string, from, at, length int, shown string) {
	r.text = append(append(r.text, s[from:at]...), shown...)
	r.edits = append(r.edits, edit{len(r.text) - len(shown), len(r.text), at, at + length})
}

// search appends to found what find sees in the text, as spans of what it was rendered from.
func (r *rendering) search(found []span, find func([]span, string) []span) []span {
	first := len(found)
	found = find(found, string(r.text))
	for i := first; i < len(found); i++ {
		found[i].start, found[i].end = r.rawStart(found[i].start), r.rawEnd(found[i].end)
	}
	return found
}

// findUncoloured appends to found what find sees in s without a terminal's control sequences.
func findUncoloured(found []span, s string, find func([]span, string) []span) []span {
	var r rendering
	copied := 0
	for at := 0; ; at++ {
		i := strings.IndexByte(s[at:], '\x1b')
		if i < 0 {
			break
		}
		at += i
		length := controlSequenceEnd(s[at:], 1)
		if length == 0 {
			continue
		}
		if r.text == nil {
			r.text, r.edits = make([]byte, 0, len(s)), make([]edit, 0, strings.Count(s, "\x1b"))
		}
		r.replace(s, copied, at, length, "")
		copied = at + length
	}
	if len(r.edits) == 0 {
		return find(found, s)
	}
	r.text = append(r.text, s[copied:]...)
	return r.search(found, find)
}

// findRendered appends to found what find sees in the lines of s that hold markup, once that is taken away.
func findRendered(found []span, s string, find func([]span, string) []span) []span {
	if !slices.ContainsFunc([]byte(markupStarts), func(b byte) bool { return strings.IndexByte(s, b) >= 0 }) {
		return found
	}
	var r rendering
	for at := 0; ; {
		at = r.render(s, at)
		if len(r.edits) == 0 {
			return found
		}
		found = r.search(found, find)
	}
}

// render renders the next run of lines with markup at or after s[from], and returns where it ends.
// One more line on either side is taken along, since a name and its value may be on two.
func (r *rendering) render(s string, from int) (end int) {
	r.text, r.edits = r.text[:0], r.edits[:0]
	copied, end := from, len(s)
	linesLeft := -1 // until the run ends; negative before it has begun
	for at := from; at < len(s); at++ {
		if !mayEndText[s[at]] {
			continue
		}
		if s[at] == '\n' {
			linesLeft--
			if linesLeft == 0 {
				end = at + 1
				break
			}
			continue
		}
		length, shown := markupAt(s[at:])
		if length == 0 {
			continue
		}
		if len(r.edits) == 0 {
			thisLine := max(strings.LastIndexByte(s[from:at], '\n'), 0)
			copied = from + strings.LastIndexByte(s[from:from+thisLine], '\n') + 1
		}
		r.replace(s, copied, at, length, shown)
		copied, linesLeft = at+length, 2
		at = copied - 1
	}
	if len(r.edits) > 0 {
		r.text = append(r.text, s[copied:end]...)
	}
	return end
}

// markupStarts are the bytes that markup may begin with.
const markupStarts = "\x00\\<&*\xc2\xe2"

// mayEndText holds those, and the end of a line.
var mayEndText = func() (set [256]bool) {
	for _, b := range []byte(markupStarts + "\n") {
		set[b] = true
	}
	return set
}()

// rawStart returns where the byte at an offset of the text came from.
func (r *rendering) rawStart(offset int) int {
	i := sort.Search(len(r.edits), func(i int) bool { return r.edits[i].end > offset })
	if i == len(r.edits) {
		return r.edits[i-1].rawEnd + offset - r.edits[i-1].end
	}
	return r.edits[i].rawStart - max(r.edits[i].start-offset, 0)
}

// rawEnd returns the end of what the byte before an offset of the text came from.
func (r *rendering) rawEnd(offset int) int {
	i := sort.Search(len(r.edits), func(i int) bool { return r.edits[i].end >= offset })
	if i < len(r.edits) && r.edits[i].start < offset {
		return r.edits[i].rawEnd
	}
	return r.rawStart(offset-1) + 1
}

// markupAt returns the length of the markup that s begins with, or 0, and what a reader sees in its place.
func markupAt(s string) (length int, shown string) {
	switch s[0] {
	case 0:
		return 1, ""
	case '\\':
		return escapeAt(s)
	case '<':
		return tagAt(s)
	case '&':
		return entityAt(s)
	case '*':
		return emphasisAt(s), ""
	}
	for _, invisible := range [...]string{"\u00ad", "\u200b", "\u200c", "\u200d", "\u2060"} {
		if strings.HasPrefix(s, invisible) {
			return len(invisible), ""
		}
	}
	for _, typeset := range [...][2]string{{"\u00a0", " "}, {"“", `"`}, {"”", `"`}, {"‘", "'"}, {"’", "'"}} {
		if strings.HasPrefix(s, typeset[0]) {
			return len(typeset[0]), typeset[1]
		}
	}
	return 0, ""
}

// controlSequenceEnd returns the end of a terminal's control sequence whose escape character ends at s[at], or 0.
func controlSequenceEnd(s string, at int) int {
	if strings.HasPrefix(s[at:], "(B") { // as tput ends a colour
		return at + len("(B")
	}
	if byteAt(s, at) != '[' {
		return 0
	}
	end := at + 1
	for '0' <= byteAt(s, end) && byteAt(s, end) <= '?' {
		end++
	}
	if !letter.has(byteAt(s, end)) {
		return 0
	}
	return end + 1
}

// escapeAt reads a colour code as it is written in a string, or a character that Markdown or JSON has escaped.
func escapeAt(s string) (length int, shown string) {
	if oneOf(byteAt(s, 1), "_*-.=/#!+|") {
		return 2, s[1:2]
	}
	for _, escape := range [...]string{`\u001b`, `\x1b`, `\033`, `\e`} {
		if hasPrefixFold(s, escape) {
			return controlSequenceEnd(s, len(escape)), ""
		}
	}
	for _, escape := range [...][2]string{{`\u0026`, "&"}, {`\u003c`, "<"}, {`\u003d`, "="}, {`\u003e`, ">"}, {`\u0022`, `"`}, {`\u0027`, "'"}} {
		if hasPrefixFold(s, escape[0]) {
			return len(escape[0]), escape[1]
		}
	}
	return 0, ""
}

var (
	inlineTags = wordList{"a", "b", "code", "em", "font", "i", "kbd", "label", "mark", "p", "pre", "samp", "span", "strong", "tt", "u", "var", "wbr"}
	cellTags   = wordList{"dd", "dt", "td", "th"}
)

// tagAt reads an HTML tag that only styles text, or that bounds a table's cell.
func tagAt(s string) (length int, shown string) {
	const longestTag = 200
	closing := strings.HasPrefix(s, "</")
	rest := strings.TrimLeft(upTo(s, longestTag)[1:], "/")
	name := rest[:letter.skip(rest, 0)]
	isCell := cellTags.has(name)
	isKnown := isCell || inlineTags.has(name)
	if !isKnown || !oneOf(byteAt(rest, len(name)), " />") {
		return 0, ""
	}
	end := strings.IndexAny(upTo(s, longestTag)[1:], "<>\n") + 1
	if s[end] != '>' {
		return 0, ""
	}
	if isCell && closing {
		return end + 1, " | "
	}
	return end + 1, ""
}

// entityAt reads a character reference, such as &quot; or &#61;.
func entityAt(s string) (length int, shown string) {
	named := [...]string{"&amp;", "&apos;", "&gt;", "&lt;", "&nbsp;", "&quot;"}
	reference := s[:strings.IndexByte(upTo(s, len("&#x00000;")), ';')+1]
	isNumber := strings.HasPrefix(reference, "&#")
	switch {
	case reference == "&nbsp;":
		return len(reference), " "
	case isNumber, slices.Contains(named[:], reference):
		return len(reference), html.UnescapeString(reference)
	}
	return 0, ""
}

// emphasisAt returns the length of Markdown's * or **. Longer runs mask a value or draw a line.
func emphasisAt(s string) int {
	stars := len(upTo(s, 3)) - len(strings.TrimLeft(upTo(s, 3), "*"))
	if stars == 3 {
		return 0
	}
	return stars
}
