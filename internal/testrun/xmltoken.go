package testrun

import "bytes"

// maxXMLToken is how much of one text or one attribute's value is read, in bytes.
const maxXMLToken = 64 << 10

type xmlKind int

const (
	xmlText xmlKind = iota
	xmlTag          // without its angle brackets
	xmlCData
	xmlComment
)

// xmlTokenizer divides XML that is written to it in pieces. The standard decoder
// must be given a whole stream to read, and holds each text whole however long it is.
type xmlTokenizer struct {
	kind   xmlKind
	token  []byte
	quote  byte    // that opened the attribute's value that is being read, or 0
	length int     // of that value, or of the text
	recent [2]byte // the last bytes, which the token lacks if it is full
}

func (t *xmlTokenizer) inMarkup() bool { return t.kind != xmlText }

func (t *xmlTokenizer) write(text string, take func(xmlKind, string)) {
	for i := range len(text) {
		c := text[i]
		switch {
		case t.kind == xmlText && c == '<':
			t.emit(take, xmlTag)
		case t.kind == xmlTag && t.quote == 0 && c == '>',
			t.kind == xmlComment && c == '>' && t.recent == [2]byte{'-', '-'}:
			t.emit(take, xmlText)
		case t.kind == xmlCData && c == '>' && t.recent == [2]byte{']', ']'}:
			t.token = bytes.TrimSuffix(t.token, []byte("]]"))
			t.emit(take, xmlText)
		default:
			t.add(c)
		}
		t.recent = [2]byte{t.recent[1], c}
	}
}

func (t *xmlTokenizer) add(c byte) {
	if t.kind == xmlTag {
		t.followQuotes(c)
	}
	t.length++
	if t.length > maxXMLToken || len(t.token) > 4*maxXMLToken {
		return
	}
	t.token = append(t.token, c)
	if t.kind != xmlTag {
		return
	}
	switch string(t.token) {
	case "![CDATA[":
		t.kind, t.token = xmlCData, t.token[:0]
	case "!--":
		t.kind = xmlComment
	}
}

// followQuotes notes where an attribute's value opens and closes.
func (t *xmlTokenizer) followQuotes(c byte) {
	isQuote := c == '"' || c == '\''
	switch {
	case c == t.quote:
		t.quote, t.length = 0, 0
	case t.quote == 0 && isQuote:
		t.quote, t.length = c, 0
	}
}

func (t *xmlTokenizer) emit(take func(xmlKind, string), next xmlKind) {
	take(t.kind, string(t.token))
	t.kind, t.token, t.length = next, t.token[:0], 0
}

// flush hands over the token that the output ended in.
func (t *xmlTokenizer) flush(take func(xmlKind, string)) {
	if t.quote != 0 {
		t.token, t.quote = append(t.token, t.quote), 0
	}
	t.emit(take, xmlText)
}
